/* like.c - LIKE and its kin.
 *
 * A pattern is cut at each % into segments. The first and the last are held against the ends of the
 * text, and each one between is found at its leftmost place, so nothing is ever tried twice. */
#include "functions/string/bulk_search.h"

typedef struct {
    SkepSlice text;
    const bool *wild; /* for each byte, whether it is an unescaped _; NULL if none is */
    size_t n_characters;
} Segment;

typedef struct {
    Segment *segments;
    size_t n_segments;
} Pattern;

static void add_segment(SkepArena *arena, Pattern *pattern, SkepSlice text, const bool *wild)
{
    pattern->segments =
        skep_arena_grow_array(arena, pattern->segments, pattern->n_segments, sizeof(Segment));
    pattern->segments[pattern->n_segments++] = (Segment){
        .text = text,
        .wild = memchr(wild, true, text.length) != NULL ? wild : NULL,
        .n_characters = skep_count_characters(text),
    };
}

static bool check_escaped(SkepSlice source, SkepSlice rest, SkepSlice escape, GError **error)
{
    if (rest.length == 0)
        return skep_fail(error, SKEP_ERROR_INVALID_FORMAT__ESC_AT_THE_END,
                         "The pattern '%.*s' ends with its escape character.",
                         skep_slice_shown(source), source.bytes);
    SkepSlice next = skep_slice_between(rest, 0, skep_character_end(rest, 0));
    return *next.bytes == '_' || *next.bytes == '%' || skep_slice_equal(next, escape) ||
           skep_fail(error, SKEP_ERROR_INVALID_FORMAT__ESC_IN_THE_MIDDLE,
                     "In the pattern '%.*s', the escape character may precede only _, %% and "
                     "itself, not '%.*s'.",
                     skep_slice_shown(source), source.bytes, (int) next.length, next.bytes);
}

static bool compile(SkepArena *arena, SkepSlice source, SkepSlice escape, Pattern *pattern,
                    GError **error)
{
    SkepSlice bytes = { skep_arena_alloc(arena, source.length), source.length };
    bool *wild = skep_new_array(arena, bool, source.length);
    size_t first = 0;
    size_t length = 0;
    *pattern = (Pattern){ 0 };
    for (size_t start = 0, end; start < source.length; start = end) {
        end = skep_character_end(source, start);
        if (skep_slice_equal(skep_slice_between(source, start, end), escape)) {
            if (!check_escaped(source, skep_slice_from(source, end), escape, error))
                return false;
            start = end;
            end = skep_character_end(source, start);
        } else if (source.bytes[start] == '%') {
            add_segment(arena, pattern, skep_slice_between(bytes, first, length), wild + first);
            first = length;
            continue;
        } else {
            wild[length] = source.bytes[start] == '_';
        }
        memcpy((char *) bytes.bytes + length, source.bytes + start, end - start);
        length += end - start;
    }
    add_segment(arena, pattern, skep_slice_between(bytes, first, length), wild + first);
    return true;
}

/* Where the segment ends if it starts at `offset`. */
static inline size_t match_at(const Segment *segment, SkepSlice text, size_t offset)
{
    size_t length = segment->text.length;
    if (length > text.length - offset)
        return SKEP_NOT_FOUND;
    if (segment->wild == NULL) {
        bool equal = length == 0 || (text.bytes[offset] == segment->text.bytes[0] &&
                                     memcmp(text.bytes + offset, segment->text.bytes, length) == 0);
        return equal ? offset + length : SKEP_NOT_FOUND;
    }
    for (size_t i = 0; i < length; i++) {
        if (offset == text.length ||
            (!segment->wild[i] && text.bytes[offset] != segment->text.bytes[i]))
            return SKEP_NOT_FOUND;
        offset = segment->wild[i] ? skep_character_end(text, offset) : offset + 1;
    }
    return offset;
}

/* Where the segment's first match from `offset` on ends. */
static inline size_t match_from(const Segment *segment, SkepSlice text, size_t offset)
{
    if (segment->wild == NULL) {
        size_t start = skep_find_text(text, offset, segment->text);
        return start == SKEP_NOT_FOUND ? start : start + segment->text.length;
    }
    for (; offset < text.length; offset = skep_character_end(text, offset)) {
        size_t end = match_at(segment, text, offset);
        if (end != SKEP_NOT_FOUND)
            return end;
    }
    return SKEP_NOT_FOUND;
}

static inline bool ends_with(const Segment *segment, SkepSlice text)
{
    if (segment->text.length > text.length)
        return false;
    size_t start = text.length - segment->text.length;
    if (segment->wild != NULL) {
        size_t n_characters = skep_count_characters(text);
        start = skep_skip_characters(text, n_characters - MIN(n_characters, segment->n_characters));
    }
    return match_at(segment, text, start) == text.length;
}

static inline bool matches(const Pattern *pattern, SkepSlice text)
{
    const Segment *last = &pattern->segments[pattern->n_segments - 1];
    size_t offset = match_at(pattern->segments, text, 0);
    if (pattern->n_segments == 1)
        return offset == text.length;
    for (const Segment *next = pattern->segments + 1; next < last && offset != SKEP_NOT_FOUND;
         next++)
        offset = match_from(next, text, offset);
    return offset != SKEP_NOT_FOUND && ends_with(last, skep_slice_from(text, offset));
}

static SkepSlice escape_of(const SkepVector *escape)
{
    return escape == NULL ? (SkepSlice){ "\\", 1 } : skep_slice_of(skep_vector_string(escape, 0));
}

/* The longest plain text that a match holds somewhere in its middle; empty if there is none. */
static SkepSlice longest_inner_text(const Pattern *pattern)
{
    SkepSlice longest = { "", 0 };
    for (size_t i = 1; i + 1 < pattern->n_segments; i++) {
        const Segment *segment = &pattern->segments[i];
        if (segment->wild == NULL && segment->text.length > longest.length)
            longest = segment->text;
    }
    return longest;
}

static bool like_constant(SkepCall *call, SkepVector *out, GError **error)
{
    const Pattern pattern = *(const Pattern *) call->prepared;
    const SkepString *texts = call->args[0].data;
    uint8_t *results = out->data;
    SkepSlice inner = longest_inner_text(&pattern);
    if (inner.length > 1 && call->context->fast_paths) {
        uint32_t *rows = skep_new_unset(call->arena, uint32_t, call->n_rows);
        size_t n_rows = skep_find_in_strings(texts, call->n_rows, inner, rows);
        memset(results, 0, call->n_rows);
        for (size_t i = 0; i < n_rows; i++)
            results[rows[i]] = matches(&pattern, skep_slice_of(&texts[rows[i]]));
        return true;
    }
    /* A prefix is first tried on the bytes that lie in the view itself. */
    const Segment *first = pattern.segments;
    uint32_t prefix = 0;
    uint32_t mask = 0;
    size_t n_inline = first->wild == NULL ? MIN(first->text.length, sizeof prefix) : 0;
    memcpy(&prefix, first->text.bytes, n_inline);
    memset(&mask, 0xff, n_inline);
    if (!skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0, n_rows = call->n_rows; row < n_rows; row++)
        results[row] = ((texts[row].words[0] >> 32) & mask) == prefix &&
                       matches(&pattern, skep_slice_of(&texts[row]));
    return true;
}

static bool like_varying(SkepCall *call, SkepVector *out, GError **error)
{
    SkepSlice escape = escape_of(call->n_args > 2 ? &call->args[2] : NULL);
    if (!skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        Pattern pattern;
        if (!compile(call->arena, skep_text_arg(call, 1, row), escape, &pattern, error))
            return false;
        ((uint8_t *) out->data)[row] = matches(&pattern, skep_text_arg(call, 0, row));
    }
    return true;
}

static const SkepExpr *expand_ilike(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepExprList args = skep_exprs_copy(context->arena, call->children);
    for (size_t i = 0; i < args.n; i++) {
        args.items[i] = skep_cast_new(context, args.items[i], skep_type(SKEP_TYPE_STRING), error);
        if (args.items[i] != NULL && i < 2)
            args.items[i] = skep_call_new(context, error, "lower", args.items[i], NULL);
        if (args.items[i] == NULL)
            return NULL;
    }
    return skep_call_instead(context, call, "like", args, error);
}

static bool bind_like(SkepBinding *binding, GError **error)
{
    if (skep_collation_traits(binding->args.items[0]->type->collation).lower_case) {
        binding->implementation.expand = expand_ilike;
        return true;
    }
    const SkepVector *escape = binding->args.n > 2 ? binding->args.items[2]->value : NULL;
    if (escape != NULL &&
        (skep_vector_is_null(escape, 0) || skep_count_characters(escape_of(escape)) != 1))
        return skep_fail(error, SKEP_ERROR_INVALID_ESCAPE_CHAR,
                         "The escape of LIKE must be exactly one character.");
    const SkepVector *source = skep_binding_constant(binding, 1);
    Pattern *pattern = skep_new(binding->arena, Pattern);
    if (source != NULL && !skep_vector_is_null(source, 0) &&
        compile(binding->arena, skep_slice_of(skep_vector_string(source, 0)), escape_of(escape),
                pattern, NULL)) {
        binding->implementation.kernel = like_constant;
        binding->implementation.prepared = pattern;
        binding->implementation.flags |= SKEP_RUNS_OVER_NULLS;
    } else {
        binding->implementation.kernel = like_varying;
        binding->implementation.flags |= SKEP_FAILS;
    }
    return true;
}

static const SkepExpr *expand_quantified(SkepContext *context, const SkepExpr *call, GError **error)
{
    SkepExprList tests = { 0 };
    for (size_t i = 1; i < call->children.n; i++) {
        const SkepExpr *test = skep_call_new(context, error, "like", skep_expr_child(call, 0),
                                             skep_expr_child(call, i), NULL);
        if (test != NULL && g_str_has_prefix(call->name, "not"))
            test = skep_call_new(context, error, "not", test, NULL);
        if (test == NULL)
            return NULL;
        skep_exprs_add(context->arena, &tests, test);
    }
    return g_str_has_suffix(call->name, "any") ? skep_or_new(context->arena, tests)
                                               : skep_and_new(context->arena, tests);
}

const SkepFunction skep_like_functions[] = {
    {
        .name = "like",
        .doc = "Whether the whole text fits the pattern, in which _ is any character and % any "
               "number of them. The escape, a backslash unless given, takes their meaning away.",
        .examples = SKEP_EXAMPLES({ "'beehive' LIKE 'b__%ve'", "true" },
                                  { "'50%' LIKE '%!%' ESCAPE '!'", "true" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(text STRING, pattern STRING, escape const STRING?) -> BOOLEAN",
              .bind = bind_like }),
    },
    {
        .name = "ilike",
        .doc = "LIKE, ignoring letter case.",
        .examples = SKEP_EXAMPLES({ "'Beehive' ILIKE 'BEE%'", "true" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(text STRING, pattern STRING, escape const STRING?) -> BOOLEAN",
              .expand = expand_ilike }),
    },
    {
        .name = "likeany",
        .aliases = SKEP_ALIASES("likeall", "notlikeany", "notlikeall"),
        .doc = "What [NOT] LIKE ANY and [NOT] LIKE ALL call, to try several patterns.",
        .examples = SKEP_EXAMPLES({ "'wax' LIKE ANY ('h%', 'w%')", "true" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(text STRING, patterns STRING...) -> BOOLEAN",
                                      .expand = expand_quantified }),
    },
    { 0 },
};
