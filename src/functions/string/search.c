/* search.c - finding one string in another, and measuring how alike two are. */
#include "functions/string/characters.h"

typedef enum {
    ANYWHERE,
    AT_START,
    AT_END,
} Place;

static bool ends_with(const char *collation, SkepSlice text, SkepSlice part)
{
    if (collation == NULL)
        return part.length <= text.length &&
               skep_part_end(NULL, text, text.length - part.length, part) == text.length;
    for (size_t start = 0; start < text.length; start = skep_character_end(text, start)) {
        if (skep_part_end(collation, text, start, part) == text.length)
            return true;
    }
    return part.length == 0;
}

static bool has_part(SkepCall *call, SkepVector *out, GError **error)
{
    Place place = skep_call_choice(call);
    const char *collation = skep_call_collation(call);
    uint8_t *found = out->data;
    if (collation != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        SkepSlice part = skep_text_arg(call, 1, row);
        if (collation != NULL) {
            text = skep_collation_trim(collation, text);
            part = skep_collation_trim(collation, part);
        }
        if (place == ANYWHERE)
            found[row] = skep_find_part(collation, text, 0, part).start != SKEP_NOT_FOUND;
        else if (place == AT_START)
            found[row] = skep_part_end(collation, text, 0, part) != SKEP_NOT_FOUND;
        else
            found[row] = ends_with(collation, text, part);
    }
    return true;
}

static int32_t position_of(const char *collation, SkepSlice part, SkepSlice text, int32_t start)
{
    if (collation != NULL)
        part = skep_collation_trim(collation, part);
    if (start < 1 || part.length == 0)
        return start >= 1;
    size_t offset =
        skep_find_part(collation, text, skep_skip_characters(text, start - 1), part).start;
    if (offset == SKEP_NOT_FOUND)
        return 0;
    return (int32_t) skep_count_characters(skep_slice_between(text, 0, offset)) + 1;
}

static bool instr(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    if (collation != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++)
        ((int32_t *) out->data)[row] =
            position_of(collation, skep_text_arg(call, 1, row), skep_text_arg(call, 0, row), 1);
    return true;
}

/* A NULL start gives 0, as in Hive. */
static bool locate(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    if (collation != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t *position = (int32_t *) out->data + row;
        if (skep_vector_is_null(&call->args[2], row))
            *position = 0;
        else if (skep_vector_is_null(&call->args[0], row) ||
                 skep_vector_is_null(&call->args[1], row))
            skep_call_set_null(call, out, row);
        else
            *position = position_of(collation, skep_text_arg(call, 0, row),
                                    skep_text_arg(call, 1, row), skep_int_arg(call, 2, row));
    }
    return true;
}

static int32_t place_in_set(const char *collation, SkepSlice item, SkepSlice set)
{
    for (int32_t place = 1;; place++) {
        const char *comma = memchr(set.bytes, ',', set.length);
        size_t end = comma == NULL ? set.length : (size_t) (comma - set.bytes);
        SkepSlice member = skep_slice_between(set, 0, end);
        if (collation == NULL ? skep_slice_equal(item, member)
                              : skep_collation_compare(collation, item, member) == 0)
            return place;
        if (comma == NULL)
            return 0;
        set = skep_slice_from(set, end + 1);
    }
}

static bool find_in_set(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    for (size_t row = 0; row < call->n_rows; row++)
        ((int32_t *) out->data)[row] =
            place_in_set(collation, skep_text_arg(call, 0, row), skep_text_arg(call, 1, row));
    return true;
}

/* One row of the usual table at a time. `scratch` has room for 2 * b.length + 1 numbers. */
static int32_t edit_distance(const SkepContext *context, SkepSlice a, SkepSlice b, int32_t *scratch)
{
    int32_t *characters = scratch;
    size_t n = 0;
    for (size_t offset = 0; offset < b.length;)
        characters[n++] = (int32_t) skep_next_character(b, &offset);
    int32_t *costs = scratch + n;
    for (size_t i = 0; i <= n; i++)
        costs[i] = (int32_t) i;
    for (size_t offset = 0; offset < a.length && !context->canceled;) {
        int32_t character = (int32_t) skep_next_character(a, &offset);
        int32_t diagonal = costs[0]++;
        for (size_t i = 0; i < n; i++) {
            int32_t replaced = diagonal + (characters[i] != character);
            diagonal = costs[i + 1];
            costs[i + 1] = MIN(replaced, MIN(costs[i], diagonal) + 1);
        }
    }
    return costs[n];
}

static bool levenshtein(SkepCall *call, SkepVector *out, GError **error)
{
    size_t longest = 0;
    for (size_t row = 0; row < call->n_rows; row++)
        longest = MAX(longest, skep_text_arg(call, 1, row).length);
    int32_t *scratch =
        skep_arena_try_alloc(call->arena, (2 * longest + 1) * sizeof *scratch, error);
    if (scratch == NULL)
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t distance = edit_distance(call->context, skep_text_arg(call, 0, row),
                                         skep_text_arg(call, 1, row), scratch);
        bool too_far = call->n_args > 2 && distance > skep_int_arg(call, 2, row);
        ((int32_t *) out->data)[row] = too_far ? -1 : distance;
    }
    return skep_context_check(call->context, error);
}

/* 0 parts consonants of the same code, and 7, for H and W, does not. */
static char sound_of(char letter)
{
    return g_ascii_isalpha(letter) ? "01230127022455012623017202"[g_ascii_toupper(letter) - 'A']
                                   : '0';
}

static bool soundex(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (text.length == 0 || !g_ascii_isalpha(text.bytes[0])) {
            skep_set_text(out, row, text);
            continue;
        }
        char code[] = { g_ascii_toupper(text.bytes[0]), '0', '0', '0' };
        char last = sound_of(code[0]);
        for (size_t i = 1, length = 1; i < text.length && length < sizeof code; i++) {
            char sound = sound_of(text.bytes[i]);
            if (sound != '7' && sound != '0' && sound != last)
                code[length++] = sound;
            last = sound == '7' ? last : sound;
        }
        skep_copy_text(call, out, row, code, sizeof code);
    }
    return true;
}

static bool passes_luhn(SkepSlice number)
{
    unsigned total = 0;
    for (size_t i = 0; i < number.length; i++) {
        int digit = g_ascii_digit_value(number.bytes[number.length - 1 - i]);
        if (digit < 0)
            return false;
        total = (total + (i % 2 == 0 ? digit : 2 * digit % 10 + digit / 5)) % 10;
    }
    return number.length > 0 && total == 0;
}

static bool luhn_check(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((uint8_t *) out->data)[row] = passes_luhn(skep_text_arg(call, 0, row));
    return true;
}

#define HAS_PART(place)                                                                            \
    SKEP_OVERLOADS({ .signature = "(str STRING|BINARY, part STRING|BINARY) -> BOOLEAN",            \
                     .kernel = has_part,                                                           \
                     .prepared = SKEP_CHOICE(place) })

const SkepFunction skep_search_functions[] = {
    {
        .name = "contains",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "Whether the part occurs in str.",
        .examples = SKEP_EXAMPLES({ "contains('beeswax', 'sw')", "true" }),
        .overloads = HAS_PART(ANYWHERE),
    },
    {
        .name = "startswith",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "Whether str starts with the part.",
        .examples = SKEP_EXAMPLES({ "startswith('beeswax', 'wax')", "false" }),
        .overloads = HAS_PART(AT_START),
    },
    {
        .name = "endswith",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "Whether str ends with the part.",
        .examples = SKEP_EXAMPLES({ "endswith('beeswax', 'wax')", "true" }),
        .overloads = HAS_PART(AT_END),
    },
    {
        .name = "instr",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The position, from 1, at which substr first occurs in str; 0 if it does not.",
        .examples = SKEP_EXAMPLES({ "instr('beeswax', 'wax')", "5" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING, substr STRING) -> INT", .kernel = instr }),
    },
    {
        .name = "locate",
        .aliases = SKEP_ALIASES("position"),
        .flags = SKEP_TAKES_NULLS,
        .doc = "The position at which substr first occurs in str from pos on; 0 if it does not.",
        .examples = SKEP_EXAMPLES({ "locate('e', 'beekeeper', 4)", "5" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(substr STRING, str STRING, pos INT = 1) -> INT", .kernel = locate }),
    },
    {
        .name = "find_in_set",
        .doc = "The place, from 1, of the item in a list with commas; 0 if it is not there.",
        .examples = SKEP_EXAMPLES({ "find_in_set('wax', 'honey,wax,pollen')", "2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(item STRING, list STRING) -> INT", .kernel = find_in_set }),
    },
    {
        .name = "levenshtein",
        .doc = "How many characters must be added, removed or replaced to turn a into b; -1 if "
               "that is more than the threshold.",
        .examples = SKEP_EXAMPLES({ "levenshtein('honey', 'money!')", "2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(a STRING, b STRING, threshold INT?) -> INT", .kernel = levenshtein }),
    },
    {
        .name = "soundex",
        .doc = "The Soundex code of an English name; str itself unless it starts with a letter.",
        .examples = SKEP_EXAMPLES({ "soundex('Ashcraft')", "A261" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .kernel = soundex }),
    },
    {
        .name = "luhn_check",
        .doc = "Whether a string of digits ends with the right Luhn check digit.",
        .examples = SKEP_EXAMPLES({ "luhn_check('4242424242424242')", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(digits STRING) -> BOOLEAN", .kernel = luhn_check }),
    },
    { 0 },
};
