/* regex.c - compiles patterns, and finds their matches. */
#include "functions/regexp/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Steps of backtracking for one search: a fraction of a second. */
#define MATCH_LIMIT 50000000
#define MAX_STACK_BYTES (64 << 20)
#define MAX_PATTERN_ARGUMENTS 3

struct SkepMatcher {
    GString *pattern;
    bool ignores_case;
    bool is_plain; /* then `plain` is found without PCRE2 */
    SkepSlice plain;
    pcre2_code *code;
    bool is_native;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
    const SkepContext *context;

    SkepSlice text;
    size_t next_start;
    size_t *bounds; /* two for each group */
    size_t n_set;
};

static pcre2_code *compile(SkepSlice pattern, bool ignores_case, GError **error)
{
    g_autoptr(GString) translated = g_string_new(ignores_case ? "(?i)" : "");
    if (!skep_translate_pattern(translated, pattern, error))
        return NULL;
    int code;
    size_t offset;
    pcre2_compile_context *options = pcre2_compile_context_create(NULL);
    pcre2_set_newline(options, PCRE2_NEWLINE_ANY);
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR) translated->str, translated->len,
                      PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, options);
    pcre2_compile_context_free(options);
    if (compiled != NULL)
        return compiled;
    char reason[200];
    pcre2_get_error_message(code, (PCRE2_UCHAR *) reason, sizeof reason);
    skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__PATTERN,
              "The regular expression '%.*s' is not valid: %s.", skep_slice_shown(pattern),
              pattern.bytes, reason);
    return NULL;
}

void skep_bind_pattern(SkepBinding *binding, size_t index)
{
    const SkepVector *pattern = skep_binding_constant(binding, index);
    pcre2_code *code = NULL;
    if (pattern != NULL && !skep_vector_is_null(pattern, 0))
        code = compile(skep_slice_of(skep_vector_string(pattern, 0)), false, NULL);
    if (code == NULL)
        binding->implementation.flags |= SKEP_FAILS;
    pcre2_code_free(code);
}

static void free_matcher(void *data)
{
    SkepMatcher *matcher = data;
    g_string_free(matcher->pattern, true);
    pcre2_code_free(matcher->code);
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->limits);
    pcre2_jit_stack_free(matcher->stack);
}

static SkepMatcher *new_matcher(const SkepCall *call)
{
    SkepMatcher *matcher = skep_new(call->lasting_arena, SkepMatcher);
    matcher->context = call->context;
    matcher->ignores_case = skep_collation_traits(skep_call_collation(call)).lower_case;
    matcher->pattern = g_string_new(NULL);
    matcher->limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(matcher->limits, MATCH_LIMIT);
    pcre2_set_heap_limit(matcher->limits, MAX_STACK_BYTES >> 10);
    return skep_arena_own(call->lasting_arena, matcher, free_matcher);
}

/* Text without special characters, or one escaped mark such as \| */
static bool find_plain_text(SkepSlice pattern, SkepSlice *plain)
{
    bool is_escaped_mark =
        pattern.length == 2 && pattern.bytes[0] == '\\' && g_ascii_ispunct(pattern.bytes[1]);
    *plain = skep_slice_from(pattern, is_escaped_mark);
    return is_escaped_mark || strcspn(pattern.bytes, "\\^$.|?*+()[]{}") == pattern.length;
}

static bool load(SkepMatcher *matcher, SkepSlice pattern, bool reused, GError **error)
{
    pcre2_code_free(matcher->code);
    g_clear_pointer(&matcher->match, pcre2_match_data_free);
    matcher->code = compile(pattern, matcher->ignores_case, error);
    if (matcher->code == NULL)
        return false;
    skep_append_slice(g_string_truncate(matcher->pattern, 0), pattern);
    pattern.bytes = matcher->pattern->str;
    matcher->is_plain = matcher->context->fast_paths && !matcher->ignores_case &&
                        find_plain_text(pattern, &matcher->plain);
    matcher->is_native =
        reused && !matcher->is_plain && pcre2_jit_compile(matcher->code, PCRE2_JIT_COMPLETE) == 0;
    matcher->match = pcre2_match_data_create_from_pattern(matcher->code, NULL);
    matcher->bounds = pcre2_get_ovector_pointer(matcher->match);
    return true;
}

SkepMatcher *skep_matcher_for(SkepCall *call, size_t index, size_t row, GError **error)
{
    if (call->local == NULL)
        call->local = skep_new_array(call->lasting_arena, SkepMatcher *, MAX_PATTERN_ARGUMENTS);
    SkepMatcher **slot = (SkepMatcher **) call->local + index;
    if (*slot == NULL)
        *slot = new_matcher(call);
    SkepMatcher *matcher = *slot;
    SkepSlice pattern = skep_make_valid_utf8(call->arena, skep_text_arg(call, index, row));
    if (matcher->code != NULL &&
        skep_slice_equal(pattern, (SkepSlice){ matcher->pattern->str, matcher->pattern->len }))
        return matcher;
    return load(matcher, pattern, call->args[index].constant, error) ? matcher : NULL;
}

SkepSlice skep_matcher_start(SkepMatcher *matcher, SkepArena *arena, SkepSlice text)
{
    matcher->text = skep_make_valid_utf8(arena, text);
    matcher->next_start = 0;
    return matcher->text;
}

static int search(SkepMatcher *matcher)
{
    SkepSlice text = matcher->text;
    if (matcher->is_plain) {
        matcher->bounds[0] = skep_find_text(text, matcher->next_start, matcher->plain);
        matcher->bounds[1] = matcher->bounds[0] + matcher->plain.length;
        return matcher->bounds[0] == SKEP_NOT_FOUND ? PCRE2_ERROR_NOMATCH : 1;
    }
    return (matcher->is_native ? pcre2_jit_match : pcre2_match)(
        matcher->code, (PCRE2_SPTR) text.bytes, text.length, matcher->next_start,
        PCRE2_NO_UTF_CHECK, matcher->match, matcher->limits);
}

bool skep_matcher_find(SkepMatcher *matcher, GError **error)
{
    if (matcher->next_start > matcher->text.length)
        return false;
    int status = search(matcher);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT && matcher->stack == NULL) {
        matcher->stack = pcre2_jit_stack_create(1 << 20, MAX_STACK_BYTES, NULL);
        pcre2_jit_stack_assign(matcher->limits, NULL, matcher->stack);
        status = search(matcher);
    }
    if (matcher->context->canceled)
        return skep_context_check(matcher->context, error);
    if (status == PCRE2_ERROR_NOMATCH)
        return false;
    if (status < 0)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The regular expression '%.200s' backtracks too much on this text. Avoid "
                         "a repetition inside a repetition.",
                         matcher->pattern->str);
    matcher->n_set = (size_t) status;
    size_t end = matcher->next_start = matcher->bounds[1];
    if (matcher->bounds[0] >= end)
        matcher->next_start =
            end < matcher->text.length ? skep_character_end(matcher->text, end) : end + 1;
    return true;
}

SkepSlice skep_matcher_group(const SkepMatcher *matcher, size_t number)
{
    if (number >= matcher->n_set || matcher->bounds[2 * number] == PCRE2_UNSET)
        return (SkepSlice){ 0 };
    return skep_slice_between(matcher->text, matcher->bounds[2 * number],
                              matcher->bounds[2 * number + 1]);
}

size_t skep_matcher_count_groups(const SkepMatcher *matcher)
{
    return pcre2_get_ovector_count(matcher->match) - 1;
}

int skep_matcher_group_number(const SkepMatcher *matcher, const char *name)
{
    return pcre2_substring_number_from_name(matcher->code, (PCRE2_SPTR) name);
}
