/* json_inference.c - the schema of some JSON records. */
#include "codecs/json.h"
#include "codecs/json_scanner.h"
#include "codecs/shape.h"
#include "types/decimal.h"
#include "types/string_view.h"
#include "types/text.h"

#define EXPECTED_KEYS 256

/* The nth key of the last record, at whatever depth. */
typedef struct {
    SkepJsonSpelling spelling;
    const SkepShape *object;
    SkepShape *field;
    SkepJsonKind seen; /* `field` has nothing to learn from another plain value of this kind */
} ExpectedKey;

struct SkepJsonInference {
    SkepArena *arena;
    SkepArena *scratch; /* for one record */
    SkepJsonOptions options;
    SkepShape *shape;
    SkepJsonScanner scanner;
    bool saw_malformed;
    ExpectedKey *expected;
    size_t n_expected, n_keys_seen;
};

SkepJsonInference *skep_json_inference_new(SkepArena *arena, const SkepJsonOptions *options)
{
    SkepJsonInference *inference = skep_new(arena, SkepJsonInference);
    inference->arena = arena;
    inference->scratch =
        skep_arena_own(arena, skep_arena_new(arena->memory), (GDestroyNotify) skep_arena_free);
    inference->options = *options;
    /* A bad pattern is the reader's to report. */
    skep_value_formats_prepare(&inference->options.formats, arena, SKEP_PATTERN_READS, NULL);
    inference->shape = skep_shape_new(arena, skep_type(SKEP_TYPE_STRING));
    if (options->for_files)
        skep_shape_see_object(inference->shape);
    return inference;
}

static const SkepType *type_of_string(const SkepJsonInference *inference, SkepJsonToken token)
{
    if (token.length == 0)
        return skep_type(SKEP_TYPE_NULL);
    if (!inference->options.infer_timestamp)
        return skep_type(SKEP_TYPE_STRING);
    int64_t instant;
    SkepVector probe = { skep_type(SKEP_TYPE_TIMESTAMP), &instant,
                         .physical = SKEP_PHYSICAL_INT64 };
    if (skep_value_formats_read(&inference->options.formats, &probe, 0, token.text, token.length))
        return probe.type;
    return skep_type(SKEP_TYPE_STRING);
}

static inline const SkepType *type_of_flat(const SkepJsonInference *inference, SkepJsonToken token)
{
    const SkepJsonOptions *options = &inference->options;
    if (token.kind == SKEP_JSON_STRING)
        return type_of_string(inference, token);
    if (token.kind == SKEP_JSON_NULL)
        return skep_type(SKEP_TYPE_NULL);
    if (options->primitives_as_string)
        return skep_type(SKEP_TYPE_STRING);
    if (token.kind == SKEP_JSON_BOOLEAN)
        return skep_type(SKEP_TYPE_BOOLEAN);
    bool whole = token.kind == SKEP_JSON_INTEGER;
    int64_t unused;
    if (whole && (token.length <= 18 ||
                  skep_read_integer(token.text, token.length, false, &unused) == SKEP_READ_OK))
        return skep_type(SKEP_TYPE_BIGINT);
    const SkepType *decimal = whole || options->prefer_decimal
                                  ? skep_decimal_type_of_text(token.text, token.length)
                                  : NULL;
    return decimal != NULL ? decimal : skep_type(SKEP_TYPE_DOUBLE);
}

static ExpectedKey *take_key(SkepJsonInference *inference, SkepShape *object)
{
    size_t index = inference->n_keys_seen++ % EXPECTED_KEYS;
    if (G_UNLIKELY(index == inference->n_expected)) {
        inference->expected = skep_arena_grow_array(inference->arena, inference->expected, index,
                                                    sizeof(ExpectedKey));
        inference->expected[inference->n_expected++].object = NULL;
    }
    ExpectedKey *expected = &inference->expected[index];
    if (expected->object == object && skep_json_take_key(&inference->scanner, &expected->spelling))
        return expected;
    SkepJsonToken key = skep_json_unescape(
        inference->scratch, skep_json_next_spelt_key(&inference->scanner, &expected->spelling));
    expected->object = object;
    expected->seen = SKEP_JSON_INVALID;
    expected->field = skep_shape_field(object, key.text, key.length);
    return expected;
}

/* Whether the kind alone tells the type. */
static inline bool is_plain(const SkepJsonOptions *options, SkepJsonToken token)
{
    if (token.kind == SKEP_JSON_STRING)
        return token.length > 0 && !options->infer_timestamp;
    if (token.kind == SKEP_JSON_INTEGER)
        return token.length <= 18;
    return token.kind < SKEP_JSON_ARRAY && !options->prefer_decimal;
}

static void learn(SkepJsonInference *inference, SkepShape *shape, SkepJsonToken token);

static inline void learn_field(SkepJsonInference *inference, SkepShape *object)
{
    ExpectedKey *key = take_key(inference, object);
    SkepJsonToken value = skep_json_next_value(&inference->scanner);
    if (is_plain(&inference->options, value)) {
        if (value.kind == key->seen)
            return;
        key->seen = value.kind;
    }
    learn(inference, key->field, value);
}

static void learn(SkepJsonInference *inference, SkepShape *shape, SkepJsonToken token)
{
    SkepJsonScanner *scanner = &inference->scanner;
    SkepShape *element = token.kind == SKEP_JSON_ARRAY ? skep_shape_see_array(shape) : NULL;
    if (token.kind < SKEP_JSON_ARRAY) {
        skep_shape_see(shape, type_of_flat(inference, token));
    } else if (element != NULL) {
        for (size_t i = 0; skep_json_has_item(scanner, token.kind, i); i++)
            learn(inference, element, skep_json_next_value(scanner));
    } else if (token.kind == SKEP_JSON_OBJECT && skep_shape_see_object(shape)) {
        for (size_t i = 0; skep_json_has_item(scanner, token.kind, i); i++)
            learn_field(inference, shape);
    } else {
        skep_json_skip(scanner, token);
    }
}

static void visit_row(SkepJsonInference *inference, SkepJsonToken token, bool learns)
{
    if (inference->options.for_files && token.kind != SKEP_JSON_OBJECT)
        skep_json_fail(&inference->scanner, "a row is not an object");
    else if (learns)
        learn(inference, inference->shape, token);
    else
        skep_json_skip(&inference->scanner, token);
}

static bool visit_record(SkepJsonInference *inference, const char *text, size_t length, bool learns)
{
    SkepJsonScanner *scanner = &inference->scanner;
    *scanner = skep_json_scanner(text, length, inference->options.syntax);
    inference->n_keys_seen = 0;
    while (scanner->problem == NULL && !skep_json_is_blank(scanner)) {
        SkepJsonToken token = skep_json_next_value(scanner);
        bool holds_rows = token.kind == SKEP_JSON_ARRAY && inference->options.for_files;
        if (!holds_rows)
            visit_row(inference, token, learns);
        for (size_t i = 0; holds_rows && skep_json_has_item(scanner, token.kind, i); i++)
            visit_row(inference, skep_json_next_value(scanner), learns);
        if (!inference->options.for_files)
            break;
    }
    return scanner->problem == NULL;
}

bool skep_json_inference_add(SkepJsonInference *inference, const char *text, size_t length)
{
    bool checks_first = inference->options.mode != SKEP_PARSE_FAILFAST;
    bool valid = length <= SKEP_STRING_MAX_LENGTH &&
                 (!checks_first || visit_record(inference, text, length, false)) &&
                 visit_record(inference, text, length, true);
    inference->saw_malformed |= !valid;
    skep_arena_reset(inference->scratch);
    return valid;
}

void skep_json_inference_merge(SkepJsonInference *inference, const SkepJsonInference *other)
{
    skep_shape_see(inference->shape, skep_shape_type(other->shape, inference->arena));
    inference->saw_malformed |= other->saw_malformed;
}

/* Without what says nothing, which objects of no fields do; NULL if nothing is left. */
static const SkepType *settle(const SkepJsonInference *inference, const SkepType *type)
{
    if (type->id == SKEP_TYPE_NULL)
        return inference->options.drop_all_null ? NULL : skep_type(SKEP_TYPE_STRING);
    if (type->id == SKEP_TYPE_ARRAY) {
        const SkepType *element = settle(inference, type->element);
        return element != NULL ? skep_type_array(inference->arena, element, true) : NULL;
    }
    if (type->id != SKEP_TYPE_STRUCT)
        return type;
    SkepField *fields = skep_new_array(inference->arena, SkepField, type->n_fields);
    size_t n_kept = 0;
    for (size_t i = 0; i < type->n_fields; i++) {
        fields[n_kept] = type->fields[i];
        fields[n_kept].type = settle(inference, type->fields[i].type);
        n_kept += fields[n_kept].type != NULL && fields[n_kept].name[0] != '\0';
    }
    return n_kept > 0 ? skep_type_struct(inference->arena, fields, n_kept) : NULL;
}

const SkepType *skep_json_inference_type(SkepJsonInference *inference)
{
    const SkepJsonOptions *options = &inference->options;
    if (inference->saw_malformed && options->for_files && options->mode == SKEP_PARSE_PERMISSIVE)
        skep_shape_see(skep_shape_field(inference->shape, options->corrupt_column,
                                        strlen(options->corrupt_column)),
                       skep_type(SKEP_TYPE_STRING));
    const SkepType *seen = skep_shape_type(inference->shape, inference->arena);
    const SkepType *type = settle(inference, seen);
    if (type != NULL)
        return type;
    if (seen->id == SKEP_TYPE_NULL)
        return skep_type(SKEP_TYPE_STRING);
    const SkepType *empty = skep_type_struct(inference->arena, NULL, 0);
    return seen->id == SKEP_TYPE_ARRAY ? skep_type_array(inference->arena, empty, true) : empty;
}
