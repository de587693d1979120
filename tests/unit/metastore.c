/* metastore.c - what the metastore's catalog does without a server: its forms of definitions, and
 * messages that are damaged. tests/peers has the rest. */
#include "catalog/metastore/metastore.h"

#include "catalog/documents.h"
#include "parser/parser.h"
#include "unit/suites.h"

#define SEED 20270104
#define N_TRIALS 3000

static SkepSettings *settings;
static SkepContext *context;

static void set_up(void)
{
    settings = skep_settings_new(NULL);
    context = skep_context_new(settings);
}

static void tear_down(void)
{
    skep_context_free(context);
    skep_settings_free(settings);
}

static SkepTable make_table(const char *provider, const char *columns)
{
    static const SkepOption options[] = { { "header", "true" } };
    static const SkepOption properties[] = { { "team", "bees" } };
    static const char *const buckets[] = { "Id" };
    return (SkepTable){
        .id = 77,
        .database = "d",
        .name = "t",
        .kind = SKEP_TABLE_EXTERNAL,
        .schema = skep_parse_schema(context, columns, strlen(columns), NULL),
        .n_partition_columns = 1,
        .comment = "hives",
        .owner = "keepers",
        .owner_is_role = true,
        .created = (int64_t) 5 * G_USEC_PER_SEC,
        .properties = { properties, 1 },
        .provider = provider,
        .location = "/data/a b",
        .options = { options, 1 },
        .n_buckets = 4,
        .bucket_columns = { buckets, 1 },
    };
}

static GByteArray *encode(const SkepTable *table)
{
    SkepWireValue stored;
    ck_assert(skep_table_to_metastore(context->arena, table, (SkepWireValue){ 0 }, &stored, NULL));
    struct evbuffer *message = evbuffer_new();
    skep_wire_write_message(message, T_REPLY, "table", stored);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), evbuffer_pullup(message, -1),
                                            evbuffer_get_length(message));
    evbuffer_free(message);
    return bytes;
}

static SkepTable *decode(const GByteArray *bytes)
{
    SkepEnvelope envelope;
    SkepWireValue stored;
    if (!skep_wire_read_message(context->arena, bytes->data, bytes->len, &envelope, &stored, NULL))
        return NULL;
    return skep_table_from_metastore(context, stored);
}

static void assert_comes_back(const SkepTable *table)
{
    g_autoptr(GByteArray) bytes = encode(table);
    const SkepTable *read = decode(bytes);
    g_autofree char *expected = skep_table_to_document(table);
    g_autofree char *found = skep_table_to_document(read);
    ck_assert(read->unsupported == NULL);
    ck_assert_msg(strcmp(found, expected) == 0, "%.1500s", found);
    ck_assert_int_eq(read->id, table->id);
    ck_assert_str_eq(read->location, table->location);
}

START_TEST(tables_come_back_as_they_were_stored)
{
    static const char *const schemas[] = {
        "Id INT NOT NULL COMMENT 'the \"key\"', Day DATE",
        "Id BIGINT, c CHAR(2), n ARRAY<STRUCT<`a b`: VARCHAR(3), m: MAP<INT, BINARY>>>, p STRING",
        "Id INT, s STRING COLLATE UTF8_LCASE, m MAP<INT, ARRAY<STRING COLLATE UNICODE_CI>>, p INT",
        "Id DECIMAL(38,9), v VARIANT, i INTERVAL HOUR TO SECOND, t TIME(3), p TIMESTAMP_NTZ",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(schemas); i++) {
        SkepTable table = make_table(i % 2 == 0 ? "parquet" : "csv", schemas[i]);
        assert_comes_back(&table);
    }
}
END_TEST

START_TEST(long_schemas_are_cut_between_characters)
{
    g_autoptr(GString) columns = g_string_new("Id INT");
    for (int i = 0; i < 500; i++)
        g_string_append_printf(columns, ", `蜂蜂蜂蜂蜂蜂蜂蜂%d` STRING", i);
    SkepTable table = make_table("orc", columns->str);
    assert_comes_back(&table);
    SkepName pieces = skep_text_split(context->arena, columns->str, 100);
    for (size_t i = 0; i < pieces.n; i++)
        ck_assert(strlen(pieces.parts[i]) <= 100 && g_utf8_validate(pieces.parts[i], -1, NULL));
}
END_TEST

START_TEST(a_damaged_table_is_refused_or_usable)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    SkepTable table = make_table("parquet", "Id INT, n MAP<INT, STRUCT<a: CHAR(1)>>, p STRING");
    g_autoptr(GByteArray) sound = encode(&table);
    size_t n_read = 0;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        g_autoptr(GByteArray) bytes =
            g_byte_array_append(g_byte_array_new(), sound->data, sound->len);
        for (int i = 0; i < 2; i++)
            bytes->data[g_rand_int_range(random, 0, (int) bytes->len)] =
                (uint8_t) g_rand_int_range(random, 0, trial % 2 == 0 ? 16 : 128);
        const SkepTable *read = decode(bytes);
        if (read == NULL)
            continue;
        n_read++;
        ck_assert(read->location != NULL && read->n_partition_columns <= read->schema->n_fields);
    }
    ck_assert_uint_gt(n_read, 0);
}
END_TEST

Suite *skep_metastore_suite(void)
{
    TCase *forms = tcase_create("forms");
    tcase_set_timeout(forms, 120);
    tcase_add_checked_fixture(forms, set_up, tear_down);
    tcase_add_test(forms, tables_come_back_as_they_were_stored);
    tcase_add_test(forms, long_schemas_are_cut_between_characters);
    tcase_add_test(forms, a_damaged_table_is_refused_or_usable);
    Suite *suite = suite_create("metastore");
    suite_add_tcase(suite, forms);
    return suite;
}
