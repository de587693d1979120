/* regexp.c - the functions that take a regular expression as their second argument. */
#include "functions/regexp/regex.h"
#include "vector/builder.h"

/* One row, whose search has been started. */
typedef struct {
    SkepCall *call;
    SkepVector *out;
    size_t row;
    SkepMatcher *matcher;
    SkepSlice text;
    SkepBuilder *arrays; /* for a result of that type */
    GString *buffer;
} Search;

/* A function's work on one row. It fails by setting *error. */
typedef struct {
    void (*run)(Search *search, GError **error);
} RowFunction;

static bool search_rows(SkepCall *call, SkepVector *out, GError **error)
{
    const RowFunction *function = call->prepared;
    g_autoptr(GString) buffer = g_string_new(NULL);
    Search search = { .call = call, .out = out, .buffer = buffer };
    if (out->type->id == SKEP_TYPE_ARRAY)
        search.arrays = skep_builder_new(call->arena, out->type);
    GError *failure = NULL;
    for (; search.row < call->n_rows && failure == NULL; search.row++) {
        if (search.row == 0 || !call->args[1].constant)
            search.matcher = skep_matcher_for(call, 1, search.row, error);
        if (search.matcher == NULL)
            return false;
        search.text =
            skep_matcher_start(search.matcher, call->arena, skep_text_arg(call, 0, search.row));
        function->run(&search, &failure);
    }
    if (search.arrays != NULL)
        *out = *search.arrays->vector;
    if (failure == NULL)
        return true;
    g_propagate_error(error, failure);
    return false;
}

static void test(Search *search, GError **error)
{
    ((uint8_t *) search->out->data)[search->row] = skep_matcher_find(search->matcher, error);
}

static void count(Search *search, GError **error)
{
    int32_t n_matches = 0;
    while (skep_matcher_find(search->matcher, error))
        n_matches++;
    ((int32_t *) search->out->data)[search->row] = n_matches;
}

static size_t match_start(const Search *search)
{
    return (size_t) (skep_matcher_group(search->matcher, 0).bytes - search->text.bytes);
}

static size_t match_end(const Search *search)
{
    return match_start(search) + skep_matcher_group(search->matcher, 0).length;
}

/* Spark counts as Java does here, so a character past U+FFFF counts twice. */
static void first_position(Search *search, GError **error)
{
    int32_t position = skep_matcher_find(search->matcher, error);
    for (size_t offset = 0, end = position ? match_start(search) : 0; offset < end;)
        position += skep_next_character(search->text, &offset) > 0xffff ? 2 : 1;
    ((int32_t *) search->out->data)[search->row] = position;
}

static void first_match(Search *search, GError **error)
{
    if (skep_matcher_find(search->matcher, error) && match_end(search) > match_start(search))
        skep_set_text(search->out, search->row, skep_matcher_group(search->matcher, 0));
    else
        skep_call_set_null(search->call, search->out, search->row);
}

/* The chosen group of the next match. */
static bool find_group(Search *search, SkepSlice *group, GError **error)
{
    if (!skep_matcher_find(search->matcher, error))
        return false;
    int32_t number = skep_int_arg(search->call, 2, search->row);
    size_t n_groups = skep_matcher_count_groups(search->matcher);
    if (number < 0 || (size_t) number > n_groups)
        return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__REGEX_GROUP_INDEX,
                         "The regular expression has groups 0 to %zu, and no group %d.", n_groups,
                         number);
    *group = skep_matcher_group(search->matcher, number);
    group->bytes = group->bytes == NULL ? "" : group->bytes;
    return true;
}

static void extract(Search *search, GError **error)
{
    SkepSlice group;
    if (find_group(search, &group, error))
        skep_set_text(search->out, search->row, group);
}

static void add_element(Search *search, SkepSlice element)
{
    skep_builder_append_bytes(search->arrays->children, element.bytes, element.length);
}

static void extract_all(Search *search, GError **error)
{
    for (SkepSlice group; find_group(search, &group, error);)
        add_element(search, group);
    skep_builder_end_nested(search->arrays);
}

/* An empty match at the start makes no part, and nor does one of the empty pattern at the end. */
static void split(Search *search, GError **error)
{
    int32_t limit = skep_int_arg(search->call, 2, search->row);
    bool by_character = skep_text_arg(search->call, 1, search->row).length == 0;
    size_t start = 0;
    for (int64_t n_parts = 1; n_parts != limit && skep_matcher_find(search->matcher, error);) {
        if (match_end(search) == 0 || (by_character && match_end(search) == search->text.length))
            continue;
        add_element(search, skep_slice_between(search->text, start, match_start(search)));
        start = match_end(search);
        n_parts++;
    }
    add_element(search, skep_slice_from(search->text, start));
    skep_builder_end_nested(search->arrays);
}

/* After a $, the group that a name in braces, or as many digits as make sense, stand for. */
static int read_group_reference(const Search *search, SkepSlice replacement, size_t *offset)
{
    SkepSlice rest = skep_slice_from(replacement, *offset);
    const char *brace =
        rest.length > 0 && *rest.bytes == '{' ? memchr(rest.bytes, '}', rest.length) : NULL;
    if (brace != NULL) {
        g_autofree char *name = g_strndup(rest.bytes + 1, brace - rest.bytes - 1);
        *offset += brace - rest.bytes + 1;
        return skep_matcher_group_number(search->matcher, name);
    }
    int number = -1;
    for (; *offset < replacement.length && g_ascii_isdigit(replacement.bytes[*offset]); ++*offset) {
        int longer = MAX(number, 0) * 10 + (replacement.bytes[*offset] - '0');
        if ((size_t) longer > skep_matcher_count_groups(search->matcher))
            break;
        number = longer;
    }
    return number;
}

static bool append_replacement(Search *search, SkepSlice replacement, GError **error)
{
    for (size_t offset = 0; offset < replacement.length;) {
        char byte = replacement.bytes[offset++];
        int number = byte == '$' ? read_group_reference(search, replacement, &offset) : 0;
        if (number < 0 || (byte == '\\' && offset == replacement.length))
            return skep_fail(error, SKEP_ERROR_INVALID_REGEXP_REPLACE,
                             "In the replacement '%.*s', a $ names no group, or a backslash comes "
                             "last. Write \\$ for a dollar sign.",
                             skep_slice_shown(replacement), replacement.bytes);
        if (byte != '$')
            g_string_append_c(search->buffer, byte == '\\' ? replacement.bytes[offset++] : byte);
        else
            skep_append_slice(search->buffer, skep_matcher_group(search->matcher, number));
        if (!skep_check_buffer(search->call, search->buffer, error))
            return false;
    }
    return true;
}

static void replace(Search *search, GError **error)
{
    SkepCall *call = search->call;
    int32_t position = skep_int_arg(call, 3, search->row);
    size_t n_skipped = skep_skip_characters(search->text, position - 1);
    if (position > 1) {
        if (n_skipped == search->text.length) {
            skep_set_text(search->out, search->row, search->text);
            return;
        }
        skep_append_slice(search->buffer, skep_slice_between(search->text, 0, n_skipped));
        search->text = skep_matcher_start(search->matcher, call->arena,
                                          skep_slice_from(search->text, n_skipped));
    }
    size_t start = 0;
    for (; skep_matcher_find(search->matcher, error); start = match_end(search)) {
        skep_append_slice(search->buffer,
                          skep_slice_between(search->text, start, match_start(search)));
        if (!append_replacement(search, skep_text_arg(call, 2, search->row), error))
            return;
    }
    skep_append_slice(search->buffer, skep_slice_from(search->text, start));
    if (*error == NULL)
        skep_set_buffer(call, search->out, search->row, search->buffer, error);
}

static bool bind_search(SkepBinding *binding, GError **error)
{
    skep_bind_pattern(binding, 1);
    return true;
}

static bool bind_replace(SkepBinding *binding, GError **error)
{
    const SkepVector *position = binding->args.items[3]->value;
    if (!skep_vector_is_null(position, 0) && skep_vector_integer(position, 0) <= 0)
        return skep_binding_fail(binding, error, SKEP_ERROR_DATATYPE_MISMATCH__VALUE_OUT_OF_RANGE,
                                 "the position must be at least 1.");
    return true;
}

#define SEARCHES(parameters, function, binder)                                                     \
    SKEP_OVERLOADS({ .signature = "(str STRING, regexp STRING" parameters,                         \
                     .kernel = search_rows,                                                        \
                     .bind = binder,                                                               \
                     .prepared = &(const RowFunction){ function } })

const SkepFunction skep_regexp_functions[] = {
    {
        .name = "rlike",
        .aliases = SKEP_ALIASES("regexp", "regexp_like"),
        .doc = "Whether the Java regular expression matches anywhere in str.",
        .examples = SKEP_EXAMPLES({ "'hive 12' RLIKE r'\\d+$'", "true" }),
        .overloads = SEARCHES(") -> BOOLEAN", test, bind_search),
    },
    {
        .name = "regexp_count",
        .doc = "How often the regular expression matches in str.",
        .examples = SKEP_EXAMPLES({ "regexp_count('beekeeper', 'e+')", "3" }),
        .overloads = SEARCHES(") -> INT", count, bind_search),
    },
    {
        .name = "regexp_instr",
        .doc = "The position, from 1, of the first match; 0 if there is none. As in Spark, idx "
               "has no effect.",
        .examples = SKEP_EXAMPLES({ "regexp_instr('hive 12', '[0-9]')", "6" }),
        .overloads = SEARCHES(", idx INT = 0) -> INT", first_position, bind_search),
    },
    {
        .name = "regexp_substr",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The first match; NULL if there is none, or it is empty.",
        .examples = SKEP_EXAMPLES({ "regexp_substr('hive 12', '[0-9]+')", "12" }),
        .overloads = SEARCHES(") -> STRING", first_match, bind_search),
    },
    {
        .name = "regexp_extract",
        .flags = SKEP_FAILS,
        .doc = "Group idx of the first match, where 0 is all of it; empty if there is no match.",
        .examples = SKEP_EXAMPLES({ "regexp_extract('hive=12', '([a-z]+)=(.*)', 2)", "12" }),
        .overloads = SEARCHES(", idx INT = 1) -> STRING", extract, NULL),
    },
    {
        .name = "regexp_extract_all",
        .flags = SKEP_FAILS,
        .doc = "Group idx of every match.",
        .examples = SKEP_EXAMPLES({ "regexp_extract_all('a=1, b=2', '(.)=')", "[\"a\",\"b\"]" }),
        .overloads = SEARCHES(", idx INT = 1) -> ARRAY<STRING>", extract_all, NULL),
    },
    {
        .name = "regexp_replace",
        .flags = SKEP_FAILS,
        .doc = "str with every match from a position on replaced. In the replacement, $1 and "
               "${name} stand for groups.",
        .examples = SKEP_EXAMPLES({ "regexp_replace('a=1 b=2', '(.)=(.)', '$2$1')", "1a 2b" }),
        .overloads = SEARCHES(", replacement STRING, position const INT = 1) -> STRING", replace,
                              bind_replace),
    },
    {
        .name = "split",
        .doc = "The parts of str between matches. With a positive limit there are at most so many, "
               "and the last holds the rest.",
        .examples = SKEP_EXAMPLES({ "split('a, b,c', ', *')", "[\"a\",\"b\",\"c\"]" }),
        .overloads = SEARCHES(", limit INT = -1) -> ARRAY<STRING>", split, bind_search),
    },
    { 0 },
};
