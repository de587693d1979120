/* extract.c - parts of JSON text, without a schema: get_json_object, json_tuple and their kin. */
#include "codecs/json_scanner.h"
#include "functions/json/path.h"
#include "vector/builder.h"

/* As Hive's functions have it. */
#define SYNTAX (SKEP_JSON_SINGLE_QUOTES | SKEP_JSON_CONTROL_CHARACTERS)

static SkepJsonScanner scanner_of_row(const SkepCall *call, size_t row)
{
    SkepSlice text = skep_text_arg(call, 0, row);
    return skep_json_scanner(text.bytes, text.length, SYNTAX);
}

static bool is_key(SkepJsonToken key, const SkepString *wanted)
{
    return key.length == wanted->length &&
           memcmp(key.text, skep_string_bytes(wanted), key.length) == 0;
}

/* get_json_object. */

typedef enum {
    STYLE_BARE,   /* a string loses its quotes */
    STYLE_QUOTED, /* inside an array that [*] makes */
    STYLE_FLAT,   /* under [*][*]: an array gives its elements */
} Style;

typedef struct {
    SkepJsonScanner scanner;
    SkepArena *arena;
    GString *text;
} Search;

static bool follow(Search *search, SkepJsonToken token, const SkepPathStep *step, Style style);

static void start_value(GString *text)
{
    if (text->len > 0 && text->str[text->len - 1] != '[')
        g_string_append_c(text, ',');
}

/* Says for how many elements the path led somewhere. */
static size_t follow_each(Search *search, const SkepPathStep *step, Style style)
{
    size_t n_found = 0;
    for (size_t i = 0; skep_json_has_item(&search->scanner, SKEP_JSON_ARRAY, i); i++)
        n_found += follow(search, skep_json_next_value(&search->scanner), step, style);
    return n_found;
}

static bool follow_wildcard(Search *search, const SkepPathStep *rest, Style style)
{
    GString *text = search->text;
    bool twice = rest->kind == SKEP_STEP_EACH;
    size_t before = text->len;
    start_value(text);
    size_t bracket = text->len;
    g_string_append_c(text, '[');
    size_t n_found =
        follow_each(search, rest + twice, twice || style == STYLE_FLAT ? STYLE_FLAT : STYLE_QUOTED);
    if (twice || style == STYLE_QUOTED || n_found > 1)
        g_string_append_c(text, ']');
    else if (n_found == 1) /* a single match stands without brackets */
        g_string_erase(text, (gssize) bracket, 1);
    else
        g_string_truncate(text, before);
    return n_found > 0;
}

static bool follow_one(Search *search, SkepJsonKind kind, const SkepPathStep *step, Style style)
{
    SkepJsonScanner *scanner = &search->scanner;
    if (kind == SKEP_JSON_ARRAY && step[1].kind == SKEP_STEP_EACH)
        style = STYLE_QUOTED;
    bool found = false;
    for (size_t i = 0; skep_json_has_item(scanner, kind, i); i++) {
        bool wanted = kind == SKEP_JSON_ARRAY
                          ? i == step->index
                          : is_key(skep_json_unescape(search->arena, skep_json_next_key(scanner)),
                                   &step->key);
        SkepJsonToken token = skep_json_next_value(scanner);
        if (wanted && !found && (kind == SKEP_JSON_ARRAY || token.kind != SKEP_JSON_NULL))
            found = follow(search, token, step + 1, style);
        else
            skep_json_skip(scanner, token);
    }
    return found;
}

static bool give(Search *search, SkepJsonToken token, Style style)
{
    if (token.kind == SKEP_JSON_STRING && style == STYLE_BARE) {
        token = skep_json_unescape(search->arena, token);
        g_string_append_len(search->text, token.text, token.length);
    } else {
        start_value(search->text);
        skep_json_copy(&search->scanner, token, search->arena, search->text);
    }
    return true;
}

static bool follow(Search *search, SkepJsonToken token, const SkepPathStep *step, Style style)
{
    bool is_array = token.kind == SKEP_JSON_ARRAY;
    if (step->kind == SKEP_STEP_END)
        return is_array && style == STYLE_FLAT ? follow_each(search, step, style) > 0
                                               : give(search, token, style);
    if (is_array && step->kind == SKEP_STEP_EACH)
        return follow_wildcard(search, step + 1, style);
    if (step->kind == SKEP_STEP_KEY ? token.kind == SKEP_JSON_OBJECT : is_array)
        return follow_one(search, token.kind, step, style);
    skep_json_skip(&search->scanner, token);
    return false;
}

static bool get_object(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepPathStep *path = skep_path_of_row(call, row, SKEP_PATH_FOR_JSON);
        Search search = { scanner_of_row(call, row), call->arena, g_string_truncate(text, 0) };
        if (path != NULL &&
            follow(&search, skep_json_next_value(&search.scanner), path, STYLE_BARE) &&
            search.scanner.problem == NULL)
            skep_copy_text(call, out, row, text->str, text->len);
        else
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool bind_get_object(SkepBinding *binding, GError **error)
{
    skep_path_prepare(binding, SKEP_PATH_FOR_JSON);
    return true;
}

/* json_tuple. */

static void take_member(SkepCall *call, Search *search, size_t row, SkepVector *fields)
{
    SkepJsonToken key = skep_json_unescape(call->arena, skep_json_next_key(&search->scanner));
    SkepJsonToken token = skep_json_next_value(&search->scanner);
    bool taken = false;
    for (size_t i = 1; i < call->n_args && token.kind > SKEP_JSON_NULL; i++) {
        if (!is_key(key, skep_vector_string(&call->args[i], row)) ||
            skep_vector_is_null(&call->args[i], row))
            continue;
        if (!taken) {
            g_string_truncate(search->text, 0);
            taken = give(search, token, STYLE_BARE);
        }
        skep_copy_text(call, &fields[i - 1], row, search->text->str, search->text->len);
        skep_bit_set(fields[i - 1].valid, row);
    }
    if (!taken)
        skep_json_skip(&search->scanner, token);
}

static void clear_fields(const SkepCall *call, SkepVector *fields, size_t row)
{
    for (size_t i = 0; i < call->n_args - 1; i++)
        skep_vector_set_null(&fields[i], call->arena, call->n_rows, row);
}

static bool tuple(SkepCall *call, SkepVector *out, GError **error)
{
    skep_vector_init(out->children, call->arena, out->type->element, call->n_rows);
    SkepVector *fields = out->children->children;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        ((SkepRange *) out->data)[row] = (SkepRange){ (uint32_t) row, 1 };
        clear_fields(call, fields, row);
        Search search = { scanner_of_row(call, row), call->arena, text };
        if (skep_vector_is_null(&call->args[0], row) ||
            skep_json_next_value(&search.scanner).kind != SKEP_JSON_OBJECT)
            continue;
        for (size_t i = 0; skep_json_has_item(&search.scanner, SKEP_JSON_OBJECT, i); i++)
            take_member(call, &search, row, fields);
        if (search.scanner.problem != NULL)
            clear_fields(call, fields, row);
    }
    return true;
}

static bool bind_tuple(SkepBinding *binding, GError **error)
{
    SkepArena *arena = binding->arena;
    SkepField *fields = skep_new_array(arena, SkepField, binding->args.n);
    for (size_t i = 0; i < binding->args.n; i++) {
        const SkepType *type = binding->args.items[i]->type;
        if (type->id != SKEP_TYPE_STRING)
            return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__NON_STRING_TYPE,
                                     "all its arguments must be strings.");
        fields[i] =
            (SkepField){ skep_arena_printf(arena, "c%zu", i), skep_type(SKEP_TYPE_STRING), true };
    }
    binding->result_type =
        skep_type_array(arena, skep_type_struct(arena, fields, binding->args.n - 1), false);
    return true;
}

/* The outermost array or object. */

static bool array_length(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepJsonScanner scanner = scanner_of_row(call, row);
        bool is_array = skep_json_next_value(&scanner).kind == SKEP_JSON_ARRAY;
        size_t length = 0;
        for (; is_array && skep_json_has_item(&scanner, SKEP_JSON_ARRAY, length); length++)
            skep_json_skip(&scanner, skep_json_next_value(&scanner));
        ((int32_t *) out->data)[row] = (int32_t) length;
        if (!is_array || scanner.problem != NULL)
            skep_call_set_null(call, out, row);
    }
    return true;
}

static bool object_keys(SkepCall *call, SkepVector *out, GError **error)
{
    SkepBuilder *keys = skep_builder_new(call->arena, out->type->element);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepJsonScanner scanner = scanner_of_row(call, row);
        bool is_object = skep_json_next_value(&scanner).kind == SKEP_JSON_OBJECT;
        SkepRange range = { (uint32_t) keys->n_rows, 0 };
        for (; is_object && skep_json_has_item(&scanner, SKEP_JSON_OBJECT, range.length);
             range.length++) {
            SkepJsonToken key = skep_json_unescape(call->arena, skep_json_next_key(&scanner));
            skep_builder_append_bytes(keys, key.text, key.length);
            skep_json_skip(&scanner, skep_json_next_value(&scanner));
        }
        ((SkepRange *) out->data)[row] = range;
        if (!is_object || scanner.problem != NULL)
            skep_call_set_null(call, out, row);
    }
    out->children = keys->vector;
    return true;
}

const SkepFunction skep_json_extract_functions[] = {
    {
        .name = "get_json_object",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The part of a JSON text that a path leads to, or NULL. After $ a path has steps: "
               ".key, ['key'], [index] and [*].",
        .examples = SKEP_EXAMPLES(
            { "get_json_object('{\"items\": [{\"name\": \"pen\"}]}', '$.items[0].name')", "pen" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(json STRING!, path STRING!) -> STRING",
                                      .kernel = get_object,
                                      .bind = bind_get_object }),
    },
    {
        .name = "json_tuple",
        .flags = SKEP_GENERATOR | SKEP_TAKES_NULLS,
        .doc = "One row, with a string column for each of these keys of a JSON object.",
        .examples =
            SKEP_EXAMPLES({ "json_tuple('{\"id\": 7, \"name\": \"pen\"}', 'name')", "pen" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(json ANY, key ANY, keys ANY...) -> ANY",
                                      .kernel = tuple,
                                      .bind = bind_tuple }),
    },
    {
        .name = "json_array_length",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The number of elements of a JSON array; NULL for any other text.",
        .examples = SKEP_EXAMPLES({ "json_array_length('[1, [2, 3]]')", "2" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(json STRING!) -> INT", .kernel = array_length }),
    },
    {
        .name = "json_object_keys",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The keys of a JSON object; NULL for any other text.",
        .examples = SKEP_EXAMPLES(
            { "json_object_keys('{\"id\": 7, \"size\": {\"w\": 1}}')", "[\"id\",\"size\"]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(json STRING!) -> ARRAY<STRING>", .kernel = object_keys }),
    },
    { 0 },
};
