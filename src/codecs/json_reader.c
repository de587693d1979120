/* json_reader.c - reads JSON records straight into vectors of a given type.
 *
 * A value of the wrong kind makes its record malformed. In PERMISSIVE mode only the nearest field
 * around it becomes NULL, whereas a syntax error takes all the record's fields. */
#include "base/names.h"
#include "codecs/json.h"
#include "codecs/json_scanner.h"
#include "codecs/json_variant.h"
#include "codecs/slots.h"
#include "types/calendar.h"
#include "types/text.h"

#define NO_FIELD (-1)
#define EXPECTED_KEYS 256

typedef struct {
    int32_t field;
    bool loose; /* the key has another letter case, and yields to one that has not */
} Match;

/* The nth key of the last object, and its meaning. */
typedef struct {
    SkepJsonSpelling spelling;
    Match match;
} ExpectedKey;

/* What is known about the objects at one place in the type. */
typedef struct Keys Keys;

struct Keys {
    const SkepType *type;
    GHashTable *fields; /* a STRUCT's, by name, counted from 1 */
    ExpectedKey *expected;
    size_t n_expected;
    Keys *children;
};

struct SkepJsonReader {
    SkepJsonOptions options;
    SkepArena *lasting_arena;
    SkepArena *arena;
    SkepSlots root;
    Keys keys;
    bool ignores_case;
    int corrupt_field;
    GString *scratch;
    SkepVariantBuilder *variants;

    /* Of the record at hand. */
    SkepJsonScanner scanner;
    SkepJsonToken misfit; /* the first value of a wrong kind */
    const SkepType *misfit_type;
};

/* Keys. */

static void init_keys(SkepJsonReader *reader, Keys *keys, const SkepType *type)
{
    SkepArena *arena = reader->lasting_arena;
    keys->children = skep_new_array(arena, Keys, type->element != NULL ? 1 : type->n_fields);
    if (type->element != NULL)
        init_keys(reader, keys->children, type->element);
    if (type->id != SKEP_TYPE_STRUCT)
        return;
    keys->type = type;
    keys->fields = reader->ignores_case
                       ? g_hash_table_new(skep_identifier_hash, skep_identifier_equal)
                       : g_hash_table_new(g_str_hash, g_str_equal);
    skep_arena_own(arena, keys->fields, (GDestroyNotify) g_hash_table_unref);
    for (size_t i = 0; i < type->n_fields; i++) {
        g_hash_table_insert(keys->fields, (char *) type->fields[i].name, GSIZE_TO_POINTER(i + 1));
        init_keys(reader, &keys->children[i], type->fields[i].type);
    }
}

static Match look_up_key(SkepJsonReader *reader, Keys *keys, size_t index)
{
    if (index == keys->n_expected && index < EXPECTED_KEYS)
        keys->expected = skep_arena_grow_array(reader->lasting_arena, keys->expected,
                                               keys->n_expected++, sizeof(ExpectedKey));
    ExpectedKey unkept;
    ExpectedKey *expected = index < keys->n_expected ? &keys->expected[index] : &unkept;
    SkepJsonToken key = skep_json_unescape(
        reader->arena, skep_json_next_spelt_key(&reader->scanner, &expected->spelling));
    g_string_append_len(g_string_truncate(reader->scratch, 0), key.text, key.length);
    int field = GPOINTER_TO_INT(g_hash_table_lookup(keys->fields, reader->scratch->str)) - 1;
    bool loose =
        field != NO_FIELD && !g_str_equal(keys->type->fields[field].name, reader->scratch->str);
    expected->match = (Match){ field, loose };
    return expected->match;
}

static inline Match take_key(SkepJsonReader *reader, Keys *keys, size_t index)
{
    if (G_LIKELY(index < keys->n_expected &&
                 skep_json_take_key(&reader->scanner, &keys->expected[index].spelling)))
        return keys->expected[index].match;
    return look_up_key(reader, keys, index);
}

/* Flat values. Each is false if the token does not suit the type. */

static inline bool read_integer(SkepVector *vector, size_t slot, SkepJsonToken token)
{
    if (token.kind != SKEP_JSON_INTEGER)
        return false;
    bool negative = token.text[0] == '-';
    int64_t value = 0;
    if (token.length <= 18) {
        for (uint32_t i = negative; i < token.length; i++)
            value = value * 10 + (token.text[i] - '0');
        value = negative ? -value : value;
    } else if (skep_read_integer(token.text, token.length, false, &value) != SKEP_READ_OK) {
        return false;
    }
    if (vector->physical == SKEP_PHYSICAL_INT64) {
        ((int64_t *) vector->data)[slot] = value;
        return true;
    }
    skep_vector_set_integer(vector, slot, value);
    return skep_vector_integer(vector, slot) == value;
}

static bool read_floating(SkepVector *vector, size_t slot, SkepJsonToken token)
{
    if (vector->physical == SKEP_PHYSICAL_DOUBLE)
        return skep_json_double(token, (double *) vector->data + slot);
    double value;
    if (!skep_json_double(token, &value))
        return false;
    float *result = (float *) vector->data + slot;
    if (skep_read_float(token.text, token.length, result) != SKEP_READ_OK)
        *result = (float) value;
    return true;
}

/* Any other value becomes its JSON text. */
static SkepString text_of_value(SkepJsonReader *reader, SkepJsonToken token)
{
    if (reader->options.for_files) {
        skep_json_skip(&reader->scanner, token);
        return skep_string(token.text, (size_t) (reader->scanner.next - token.text));
    }
    skep_json_copy(&reader->scanner, token, reader->arena, g_string_truncate(reader->scratch, 0));
    return skep_string_copy(reader->arena, reader->scratch->str, reader->scratch->len);
}

static bool read_base64(SkepJsonReader *reader, SkepVector *vector, size_t slot,
                        SkepJsonToken token)
{
    for (uint32_t i = 0; i < token.length; i++) {
        if (!g_ascii_isalnum(token.text[i]) && memchr("+/= \r\n", token.text[i], 6) == NULL)
            return false;
    }
    guchar *bytes = skep_arena_alloc(reader->arena, token.length + 3);
    int state = 0;
    guint saved = 0;
    size_t length = g_base64_decode_step(token.text, token.length, bytes, &state, &saved);
    ((SkepString *) vector->data)[slot] = skep_string((const char *) bytes, length);
    return state == 0;
}

static SkepJsonToken without_commas(SkepJsonReader *reader, SkepJsonToken token)
{
    g_string_append_len(g_string_truncate(reader->scratch, 0), token.text, token.length);
    g_string_replace(reader->scratch, ",", "", 0);
    return (SkepJsonToken){ reader->scratch->str, (uint32_t) reader->scratch->len };
}

static bool read_rarer_value(SkepJsonReader *reader, SkepVector *vector, size_t slot,
                             SkepJsonToken token)
{
    SkepTypeId id = vector->type->id;
    bool is_number = token.kind == SKEP_JSON_INTEGER || token.kind == SKEP_JSON_FRACTION;
    if (id == SKEP_TYPE_TIMESTAMP && is_number) {
        int64_t *instant = (int64_t *) vector->data + slot;
        return read_integer(vector, slot, token) &&
               !__builtin_mul_overflow(*instant, SKEP_MICROS_PER_SECOND, instant);
    }
    if (token.kind != SKEP_JSON_STRING && !(is_number && id == SKEP_TYPE_DECIMAL))
        return false;
    token = skep_json_unescape(reader->arena, token);
    if (id == SKEP_TYPE_BINARY)
        return read_base64(reader, vector, slot, token);
    if (id == SKEP_TYPE_DECIMAL && !is_number)
        token = without_commas(reader, token);
    return skep_value_formats_read(&reader->options.formats, vector, slot, token.text,
                                   token.length);
}

/* Values of any type. */

static bool read_any_value(SkepJsonReader *reader, SkepSlots *slots, Keys *keys, size_t slot,
                           SkepJsonToken token);

/* The types that inference gives to most values. */
static SKEP_ALWAYS_INLINE bool read_usual_value(SkepVector *vector, size_t slot,
                                                SkepJsonToken token)
{
    SkepTypeId id = vector->type->id;
    if (id == SKEP_TYPE_BIGINT)
        return read_integer(vector, slot, token);
    if (id == SKEP_TYPE_DOUBLE)
        return read_floating(vector, slot, token);
    if (id != SKEP_TYPE_STRING || token.kind != SKEP_JSON_STRING || token.escaped)
        return false;
    ((SkepString *) vector->data)[slot] = skep_string(token.text, token.length);
    return true;
}

/* Passes the whole value. False, leaving the slot NULL, if it does not suit the type. */
static SKEP_ALWAYS_INLINE bool read_value(SkepJsonReader *reader, SkepSlots *slots, Keys *keys,
                                          size_t slot, SkepJsonToken token)
{
    if (!read_usual_value(&slots->vector, slot, token))
        return read_any_value(reader, slots, keys, slot, token);
    skep_slots_set_valid(slots, slot);
    return true;
}

static void read_struct(SkepJsonReader *reader, SkepSlots *slots, Keys *keys, size_t slot)
{
    SkepJsonScanner *scanner = &reader->scanner;
    for (size_t i = 0; skep_json_has_item(scanner, SKEP_JSON_OBJECT, i); i++) {
        Match match = take_key(reader, keys, i);
        SkepJsonToken token = skep_json_next_value(scanner);
        SkepSlots *child = match.field != NO_FIELD ? &slots->children[match.field] : NULL;
        bool repeated = child != NULL && skep_bit_is_set(child->vector.valid, slot);
        if (child == NULL || (repeated && match.loose)) {
            skep_json_skip(scanner, token);
            continue;
        }
        if (G_UNLIKELY(repeated)) /* the last of equal keys wins */
            skep_slots_clear(child, slot);
        read_value(reader, child, &keys->children[match.field], slot, token);
    }
}

static bool read_list(SkepJsonReader *reader, SkepSlots *slots, Keys *keys, size_t slot,
                      SkepJsonKind kind)
{
    SkepJsonScanner *scanner = &reader->scanner;
    SkepSlots *items = slots->children;
    SkepRange range = { (uint32_t) items->n_claimed, 0 };
    bool fits = true;
    for (; skep_json_has_item(scanner, kind, range.length); range.length++) {
        size_t item = skep_slots_claim(items, reader->arena);
        if (kind == SKEP_JSON_ARRAY) {
            fits &= read_value(reader, items, keys->children, item, skep_json_next_value(scanner));
            continue;
        }
        SkepJsonToken key = skep_json_unescape(reader->arena, skep_json_next_key(scanner));
        skep_slots_set_valid(items, item);
        skep_slots_set_string(&items->children[0], item, skep_string(key.text, key.length));
        fits &= read_value(reader, &items->children[1], &keys->children->children[1], item,
                           skep_json_next_value(scanner));
    }
    ((SkepRange *) slots->vector.data)[slot] = range;
    return fits;
}

static bool note_misfit(SkepJsonReader *reader, const SkepType *type, SkepJsonToken token)
{
    if (reader->misfit_type == NULL) {
        reader->misfit = token;
        reader->misfit_type = type;
    }
    return false;
}

static bool read_nested(SkepJsonReader *reader, SkepSlots *slots, Keys *keys, size_t slot,
                        SkepJsonToken token)
{
    SkepTypeId id = slots->vector.type->id;
    if (token.kind != (id == SKEP_TYPE_ARRAY ? SKEP_JSON_ARRAY : SKEP_JSON_OBJECT)) {
        skep_json_skip(&reader->scanner, token);
        return false;
    }
    if (id != SKEP_TYPE_STRUCT)
        return read_list(reader, slots, keys, slot, token.kind);
    read_struct(reader, slots, keys, slot);
    return true;
}

static bool read_variant(SkepJsonReader *reader, SkepVector *vector, size_t slot,
                         SkepJsonToken token)
{
    skep_json_build_variant(&reader->scanner, token, reader->arena, reader->variants);
    return skep_variant_builder_finish(reader->variants, reader->arena,
                                       (SkepString *) vector->data + slot, NULL);
}

static inline bool read_flat(SkepJsonReader *reader, SkepVector *vector, size_t slot,
                             SkepJsonToken token)
{
    switch (vector->type->id) {
    case SKEP_TYPE_BOOLEAN:
        ((int8_t *) vector->data)[slot] = token.text[0] == 't';
        return token.kind == SKEP_JSON_BOOLEAN;
    case SKEP_TYPE_TINYINT:
    case SKEP_TYPE_SMALLINT:
    case SKEP_TYPE_INT:
    case SKEP_TYPE_BIGINT:
        return read_integer(vector, slot, token);
    case SKEP_TYPE_FLOAT:
    case SKEP_TYPE_DOUBLE:
        return read_floating(vector, slot, token);
    default:
        return read_rarer_value(reader, vector, slot, token);
    }
}

static bool read_any_value(SkepJsonReader *reader, SkepSlots *slots, Keys *keys, size_t slot,
                           SkepJsonToken token)
{
    SkepVector *vector = &slots->vector;
    SkepTypeId id = vector->type->id;
    bool fits = true;
    if (id == SKEP_TYPE_VARIANT) {
        fits = read_variant(reader, vector, slot, token);
    } else if (token.kind <= SKEP_JSON_NULL) {
        return true;
    } else if (id == SKEP_TYPE_STRING) {
        token = skep_json_unescape(reader->arena, token);
        ((SkepString *) vector->data)[slot] = token.kind == SKEP_JSON_STRING
                                                  ? skep_string(token.text, token.length)
                                                  : text_of_value(reader, token);
    } else if (token.length == 0 && id != SKEP_TYPE_BINARY && reader->options.for_files) {
        return true; /* an empty string is NULL, as an empty field is in other text files */
    } else if (id >= SKEP_TYPE_ARRAY) {
        fits = read_nested(reader, slots, keys, slot, token);
    } else {
        skep_json_skip(&reader->scanner, token);
        fits = read_flat(reader, vector, slot, token);
    }
    if (!fits)
        return note_misfit(reader, vector->type, token);
    skep_slots_set_valid(slots, slot);
    return true;
}

/* Records. */

static void read_row(SkepJsonReader *reader, SkepJsonToken token)
{
    SkepSlots *root = &reader->root;
    const SkepType *type = root->vector.type;
    size_t slot = skep_slots_claim(root, reader->arena);
    if (type->id == SKEP_TYPE_ARRAY && type->element->id == SKEP_TYPE_STRUCT &&
        token.kind == SKEP_JSON_OBJECT) { /* one object stands for an array of one */
        size_t item = skep_slots_claim(root->children, reader->arena);
        read_value(reader, root->children, reader->keys.children, item, token);
        ((SkepRange *) root->vector.data)[slot] = (SkepRange){ (uint32_t) item, 1 };
        skep_slots_set_valid(root, slot);
        return;
    }
    if (token.kind == SKEP_JSON_NULL && type->id != SKEP_TYPE_VARIANT)
        note_misfit(reader, type, token);
    read_value(reader, root, &reader->keys, slot, token);
}

static void read_rows(SkepJsonReader *reader)
{
    SkepJsonScanner *scanner = &reader->scanner;
    bool for_files = reader->options.for_files;
    do {
        SkepJsonToken token = skep_json_next_value(scanner);
        if (token.kind != SKEP_JSON_ARRAY || !for_files) {
            read_row(reader, token);
            continue;
        }
        for (size_t i = 0; skep_json_has_item(scanner, SKEP_JSON_ARRAY, i); i++)
            read_row(reader, skep_json_next_value(scanner));
        /* Spark drops whatever follows the first value; in a file that would lose rows. */
    } while (for_files && scanner->problem == NULL && !skep_json_is_blank(scanner));
}

static bool fail_record(const SkepJsonReader *reader, const char *text, size_t length,
                        GError **error)
{
    const char *problem = reader->scanner.problem;
    const char *place = reader->scanner.problem_place;
    if (problem == NULL) {
        place = reader->misfit.text;
        problem = skep_arena_printf(reader->arena, "the value there is no %s",
                                    skep_type_sql(reader->arena, reader->misfit_type));
    }
    const char *shown = place - MIN(place - text, 40);
    return skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                     "A JSON record is malformed at byte %td: %s (near '%.*s').", place - text + 1,
                     problem, (int) MIN(text + length - shown, 80), shown);
}

static void drop_rows(SkepSlots *root, size_t first_row)
{
    while (root->n_claimed > first_row)
        skep_slots_clear(root, --root->n_claimed);
}

static void keep_malformed(SkepJsonReader *reader, size_t first_row, SkepString text)
{
    SkepSlots *root = &reader->root;
    if (reader->scanner.problem != NULL) {
        drop_rows(root, first_row);
        skep_slots_claim(root, reader->arena);
    }
    if (root->vector.type->id != SKEP_TYPE_STRUCT)
        return;
    for (size_t row = first_row; row < root->n_claimed; row++) {
        skep_slots_set_valid(root, row);
        if (reader->corrupt_field != NO_FIELD)
            skep_slots_set_string(&root->children[reader->corrupt_field], row, text);
    }
}

bool skep_json_reader_read(SkepJsonReader *reader, const char *text, size_t length, GError **error)
{
    if (length > SKEP_STRING_MAX_LENGTH)
        return skep_fail(error, SKEP_ERROR_EXCEED_LIMIT_LENGTH,
                         "A JSON record may have at most 2 GB.");
    reader->scanner = skep_json_scanner(text, length, reader->options.syntax);
    reader->misfit_type = NULL;
    if (skep_json_is_blank(&reader->scanner))
        return true;
    size_t first_row = reader->root.n_claimed;
    read_rows(reader);
    if (G_LIKELY(reader->scanner.problem == NULL && reader->misfit_type == NULL))
        return true;
    if (reader->options.mode == SKEP_PARSE_FAILFAST)
        return fail_record(reader, text, length, error);
    if (reader->options.mode == SKEP_PARSE_DROPMALFORMED)
        drop_rows(&reader->root, first_row);
    else
        keep_malformed(reader, first_row, skep_string(text, length));
    return true;
}

/* The reader. */

static bool check_type(SkepArena *arena, const SkepType *type, GError **error)
{
    if (type->id == SKEP_TYPE_MAP && skep_map_key_type(type)->id != SKEP_TYPE_STRING)
        return skep_fail(error, SKEP_ERROR_DATATYPE_MISMATCH__INVALID_JSON_MAP_KEY_TYPE,
                         "JSON cannot be read as %s, because its keys are strings.",
                         skep_type_sql(arena, type));
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!check_type(arena, type->fields[i].type, error))
            return false;
    }
    return type->element == NULL || check_type(arena, type->element, error);
}

static void free_text(void *text)
{
    g_string_free(text, true);
}

SkepJsonReader *skep_json_reader_new(SkepArena *lasting_arena, const SkepType *type,
                                     const SkepJsonOptions *options, GError **error)
{
    SkepJsonReader *reader = skep_new(lasting_arena, SkepJsonReader);
    reader->options = *options;
    reader->lasting_arena = lasting_arena;
    reader->ignores_case =
        options->for_files &&
        !skep_settings_boolean(options->formats.settings, &skep_setting_case_sensitive);
    if (!check_type(lasting_arena, type, error) ||
        !skep_value_formats_prepare(&reader->options.formats, lasting_arena, SKEP_PATTERN_READS,
                                    error))
        return NULL;
    reader->scratch = skep_arena_own(lasting_arena, g_string_new(NULL), free_text);
    reader->variants = skep_variant_builder_new(lasting_arena);
    skep_slots_init(&reader->root, lasting_arena, type);
    init_keys(reader, &reader->keys, type);
    reader->corrupt_field = NO_FIELD;
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].type->id == SKEP_TYPE_STRING &&
            g_str_equal(type->fields[i].name, options->corrupt_column))
            reader->corrupt_field = (int) i;
    }
    return reader;
}

void skep_json_reader_start(SkepJsonReader *reader, SkepArena *batch_arena)
{
    reader->arena = batch_arena;
    skep_slots_start(&reader->root, batch_arena);
}

void skep_json_reader_add_null(SkepJsonReader *reader)
{
    skep_slots_claim(&reader->root, reader->arena);
}

size_t skep_json_reader_count(const SkepJsonReader *reader)
{
    return reader->root.n_claimed;
}

SkepVector skep_json_reader_finish(SkepJsonReader *reader)
{
    return skep_slots_finish(&reader->root, reader->arena);
}
