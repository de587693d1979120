/* letter_case.c - upper, lower and initcap. Text beyond ASCII goes to ICU, as it does in Spark. */
#include <unicode/ucasemap.h>

#include "functions/string/characters.h"

typedef enum {
    TO_LOWER,
    TO_UPPER,
    TO_TITLE,
} Mapping;

/* No character's mapping takes more than this many times its bytes. */
#define MAX_GROWTH 3

static SKEP_SIMD void flip_letters(const char *restrict in, char first_letter, char *restrict out,
                                   size_t length)
{
    for (size_t i = 0; i < length; i++)
        out[i] = (char) (in[i] ^ ((unsigned char) (in[i] - first_letter) < 26 ? 0x20 : 0));
}

static void map_ascii(Mapping mapping, SkepSlice text, char *bytes)
{
    flip_letters(text.bytes, mapping == TO_UPPER ? 'a' : 'A', bytes, text.length);
    for (size_t i = 0; mapping == TO_TITLE && i < text.length; i++) {
        if (i == 0 || bytes[i - 1] == ' ')
            bytes[i] = g_ascii_toupper(bytes[i]);
    }
}

static const char *locale_of(const SkepCall *call)
{
    const char *locale = skep_collation_traits(skep_call_collation(call)).locale;
    return locale != NULL ? locale : "";
}

static UCaseMap *case_map(SkepCall *call)
{
    UErrorCode status = U_ZERO_ERROR;
    if (call->local == NULL)
        call->local = skep_arena_own(
            call->lasting_arena,
            ucasemap_open(locale_of(call),
                          U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, &status),
            (GDestroyNotify) ucasemap_close);
    return call->local;
}

/* Only a space ends a word. */
static size_t map_words(UCaseMap *map, SkepSlice text, char *bytes, size_t size, UErrorCode *status)
{
    size_t length = 0;
    for (size_t start = 0, end; start < text.length; start = end) {
        const char *space = memchr(text.bytes + start, ' ', text.length - start);
        end = space == NULL ? text.length : (size_t) (space - text.bytes) + 1;
        length += ucasemap_utf8ToTitle(map, bytes + length, size - length, text.bytes + start,
                                       end - start, status);
    }
    return length;
}

static bool map_unicode(SkepCall *call, SkepSlice *text, GError **error)
{
    SkepSlice valid = skep_make_valid_utf8(call->arena, *text);
    size_t size = MAX_GROWTH * valid.length;
    char *bytes = skep_reserve_text(call, size, error);
    if (bytes == NULL)
        return false;
    UErrorCode status = U_ZERO_ERROR;
    UCaseMap *map = case_map(call);
    text->bytes = bytes;
    if (skep_call_choice(call) == TO_TITLE)
        text->length = map_words(map, valid, bytes, size, &status);
    else if (skep_call_choice(call) == TO_UPPER)
        text->length = ucasemap_utf8ToUpper(map, bytes, size, valid.bytes, valid.length, &status);
    else
        text->length = ucasemap_utf8ToLower(map, bytes, size, valid.bytes, valid.length, &status);
    return U_SUCCESS(status) || skep_fail(error, SKEP_ERROR_INTERNAL_ERROR,
                                          "Cannot change letter case: %s.", u_errorName(status));
}

static bool map_case(SkepCall *call, SkepVector *out, GError **error)
{
    out->ascii = true;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (call->args[0].ascii || skep_is_ascii(text)) {
            char *bytes = skep_arena_alloc(call->arena, text.length);
            map_ascii(skep_call_choice(call), text, bytes);
            text.bytes = bytes;
        } else if (map_unicode(call, &text, error)) {
            out->ascii = false;
        } else {
            return false;
        }
        skep_set_text(out, row, text);
    }
    return true;
}

#define MAPS(mapping)                                                                              \
    SKEP_OVERLOADS({ .signature = "(str STRING) -> str",                                           \
                     .kernel = map_case,                                                           \
                     .prepared = SKEP_CHOICE(mapping) })

const SkepFunction skep_letter_case_functions[] = {
    {
        .name = "lower",
        .aliases = SKEP_ALIASES("lcase"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str in lower case.",
        .examples = SKEP_EXAMPLES({ "lower('MIÉL')", "miél" }),
        .overloads = MAPS(TO_LOWER),
    },
    {
        .name = "upper",
        .aliases = SKEP_ALIASES("ucase"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str in upper case.",
        .examples = SKEP_EXAMPLES({ "upper('süß')", "SÜSS" }),
        .overloads = MAPS(TO_UPPER),
    },
    {
        .name = "initcap",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str in lower case, but with a capital at its start and after each space.",
        .examples = SKEP_EXAMPLES({ "initcap('the BUSY honey-bee')", "The Busy Honey-bee" }),
        .overloads = MAPS(TO_TITLE),
    },
    { 0 },
};
