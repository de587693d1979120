/* json_codec.c - seeded properties of the JSON codec, on sound documents and on damaged ones. */
#include <yajl/yajl_parse.h>

#include "codecs/json.h"
#include "codecs/json_variant.h"
#include "unit/suites.h"

#define SEED 20240209
#define N_TRIALS 5000

/* Compact, with sorted keys, and spelled as the codec writes. */
static void append_value(GRand *random, GString *text, int depth)
{
    static const char *const flat[] = {
        "null",
        "true",
        "0",
        "-7",
        "70000",
        "9000000000",
        "1.5",
        "-0.25",
        "\"\"",
        "\"a\\\"\\n\u00e9\"",
        "\"a string that is too long to be a short one, by the rules of the encoding\"",
    };
    int kind = depth == 0 ? 0 : g_rand_int_range(random, 0, 3);
    if (kind == 0) {
        g_string_append(text, flat[g_rand_int_range(random, 0, G_N_ELEMENTS(flat))]);
        return;
    }
    g_string_append_c(text, kind == 1 ? '[' : '{');
    for (int i = 0, key = 0, count = g_rand_int_range(random, 0, 5); i < count; i++) {
        g_string_append(text, i > 0 ? "," : "");
        key += g_rand_int_range(random, 1, 3);
        if (kind == 2)
            g_string_append_printf(text, "\"key%d\":", key);
        append_value(random, text, depth - 1);
    }
    g_string_append_c(text, kind == 1 ? ']' : '}');
}

static GString *random_record(GRand *random)
{
    GString *text = g_string_new("{\"v\":");
    append_value(random, text, 4);
    return g_string_append_c(text, '}');
}

static void damage(GRand *random, GString *text)
{
    static const char bytes[] = "{}[],:\"\\0-.e t";
    size_t place = (size_t) g_rand_int_range(random, 1, (int) text->len);
    if (g_rand_boolean(random))
        text->str[place] = bytes[g_rand_int_range(random, 0, sizeof bytes - 1)];
    else
        g_string_erase(text, (gssize) place, g_rand_boolean(random) ? 1 : -1);
}

static bool library_accepts(const GString *text)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool valid =
        yajl_parse(parser, (const unsigned char *) text->str, text->len) == yajl_status_ok &&
        yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return valid;
}

START_TEST(variants_keep_their_json)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepVariantBuilder *builder = skep_variant_builder_new(arena);
    for (int trial = 0; trial < N_TRIALS; trial++) {
        g_autoptr(GString) text = random_record(random);
        g_autoptr(GString) again = g_string_new(NULL);
        SkepJsonScanner scanner = skep_json_scanner(text->str, text->len, 0);
        skep_json_build_variant(&scanner, skep_json_next_value(&scanner), arena, builder);
        SkepString stored;
        if (skep_variant_builder_finish(builder, arena, &stored, NULL))
            skep_variant_append_json(again, skep_variant(&stored), skep_time_zone_utc());
        if (!g_string_equal(text, again))
            ck_abort_msg("%.400s became %.400s", text->str, again->str);
    }
}
END_TEST

/* With one byte changed, a value is refused or else can be read, which ASan watches. */
START_TEST(damaged_variants_are_refused_or_readable)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepVariantBuilder *builder = skep_variant_builder_new(arena);
    int n_refused = 0;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        g_autoptr(GString) text = random_record(random);
        SkepJsonScanner scanner = skep_json_scanner(text->str, text->len, 0);
        skep_json_build_variant(&scanner, skep_json_next_value(&scanner), arena, builder);
        SkepString stored = { 0 };
        skep_variant_builder_finish(builder, arena, &stored, NULL);
        SkepVariant whole = skep_variant(&stored);
        size_t split = (size_t) (whole.value - whole.metadata);
        g_autofree char *bytes = g_memdup2(whole.metadata, stored.length);
        bool damaged = trial % 4 != 0;
        if (damaged)
            bytes[g_rand_int_range(random, 0, (int) stored.length)] = (char) g_rand_int(random);
        SkepString metadata = skep_string(bytes, split);
        SkepString value = skep_string(bytes + split, stored.length - split);
        stored = skep_string(bytes, stored.length);
        if (skep_variant_is_sound(&metadata, &value))
            skep_variant_append_json(text, skep_variant(&stored), skep_time_zone_utc());
        else if (damaged)
            n_refused++;
        else
            ck_abort_msg("%.800s is refused", text->str);
    }
    ck_assert_int_gt(n_refused, N_TRIALS / 10);
}
END_TEST

/* Under the schema of the sound record, a damaged one is read without harm, too. */
START_TEST(only_sound_records_are_accepted)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    g_autoptr(SkepContext) context = skep_context_new(settings);
    SkepJsonOptions *options = skep_json_options_new(context->arena, context);
    options->for_files = true;
    options->mode = SKEP_PARSE_FAILFAST;
    for (int trial = 0; trial < N_TRIALS; trial++) {
        g_autoptr(SkepArena) arena = skep_arena_new(NULL);
        g_autoptr(GString) text = random_record(random);
        SkepJsonInference *inference = skep_json_inference_new(arena, options);
        bool fine = skep_json_inference_add(inference, text->str, text->len);
        SkepJsonReader *reader =
            skep_json_reader_new(arena, skep_json_inference_type(inference), options, NULL);
        skep_json_reader_start(reader, arena);
        fine &= skep_json_reader_read(reader, text->str, text->len, NULL);

        damage(random, text);
        g_autofree char *exact = g_memdup2(text->str, text->len); /* so that ASan sees its end */
        bool sound = library_accepts(text);
        fine &= skep_json_inference_add(inference, exact, text->len) == sound;
        fine &= !skep_json_reader_read(reader, exact, text->len, NULL) || sound;
        if (!fine)
            ck_abort_msg("trial %d: %.800s", trial, text->str);
    }
}
END_TEST

Suite *skep_json_codec_suite(void)
{
    TCase *properties = tcase_create("properties");
    tcase_set_timeout(properties, 60);
    tcase_add_test(properties, variants_keep_their_json);
    tcase_add_test(properties, damaged_variants_are_refused_or_readable);
    tcase_add_test(properties, only_sound_records_are_accepted);
    Suite *suite = suite_create("json_codec");
    suite_add_tcase(suite, properties);
    return suite;
}
