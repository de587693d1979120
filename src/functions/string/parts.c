/* parts.c - the length of a string, and parts of it. The parts share the string's bytes. */
#include "functions/string/characters.h"

static bool character_length(SkepCall *call, SkepVector *out, GError **error)
{
    bool by_bytes = skep_counts_bytes(&call->args[0]);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        ((int32_t *) out->data)[row] = by_bytes ? text.length : skep_count_characters(text);
    }
    return true;
}

static bool size_in_units(SkepCall *call, SkepVector *out, GError **error)
{
    int units_per_byte = skep_call_choice(call);
    for (size_t row = 0; row < call->n_rows; row++)
        ((int32_t *) out->data)[row] =
            (int32_t) skep_text_arg(call, 0, row).length * units_per_byte;
    return true;
}

/* Positions count from 1, or back from the end. What lies before the start counts to the length. */
static inline SkepSlice substring_of(SkepSlice text, int64_t position, int64_t length,
                                     bool by_bytes)
{
    int64_t start = MAX(position - 1, 0);
    if (position < 0)
        start = (int64_t) (by_bytes ? text.length : skep_count_characters(text)) + position;
    int64_t end = start + length;
    start = MAX(start, 0);
    if (end <= start)
        return skep_slice_between(text, 0, 0);
    if (by_bytes)
        return skep_slice_between(text, MIN((size_t) start, text.length),
                                  MIN((size_t) end, text.length));
    text = skep_slice_from(text, skep_skip_characters(text, start));
    return skep_slice_between(text, 0, skep_skip_characters(text, end - start));
}

static bool substring(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepString *texts = call->args[0].data;
    const int32_t *positions = call->args[1].data;
    const int32_t *lengths = call->args[2].data;
    bool by_bytes = skep_counts_bytes(&call->args[0]);
    for (size_t row = 0, n_rows = call->n_rows; row < n_rows; row++)
        skep_set_text(
            out, row,
            substring_of(skep_slice_of(&texts[row]), positions[row], lengths[row], by_bytes));
    skep_share_bytes(out, &call->args[0]);
    return true;
}

static bool one_end(SkepCall *call, SkepVector *out, GError **error)
{
    bool from_right = skep_call_choice(call);
    bool by_bytes = skep_counts_bytes(&call->args[0]);
    for (size_t row = 0; row < call->n_rows; row++) {
        int64_t length = skep_int_arg(call, 1, row);
        skep_set_text(
            out, row,
            substring_of(skep_text_arg(call, 0, row), from_right ? -length : 1, length, by_bytes));
    }
    skep_share_bytes(out, &call->args[0]);
    return true;
}

static bool overlay(SkepCall *call, SkepVector *out, GError **error)
{
    bool by_bytes = out->type->id == SKEP_TYPE_BINARY;
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        SkepSlice patch = skep_text_arg(call, 1, row);
        int32_t position = skep_int_arg(call, 2, row);
        int32_t length = skep_int_arg(call, 3, row);
        if (length < 0)
            length = (int32_t) (by_bytes ? patch.length : skep_count_characters(patch));
        SkepSlice head = substring_of(text, 1, position - 1, by_bytes);
        SkepSlice tail = substring_of(text, position + length, INT32_MAX, by_bytes);
        skep_append_slice(buffer, head);
        skep_append_slice(buffer, patch);
        skep_append_slice(buffer, tail);
        if (!skep_set_buffer(call, out, row, buffer, error))
            return false;
    }
    return true;
}

/* The count-th delimiter from the left. Delimiters may overlap, as in Spark. */
static SkepMatch find_forwards(const char *collation, SkepSlice text, SkepSlice delimiter,
                               int64_t count)
{
    SkepMatch match = skep_find_part(collation, text, 0, delimiter);
    while (--count > 0 && match.start != SKEP_NOT_FOUND)
        match = skep_find_part(collation, text, skep_character_end(text, match.start), delimiter);
    return match;
}

static SkepMatch find_backwards(const char *collation, SkepSlice text, SkepSlice delimiter,
                                int64_t count)
{
    for (size_t start = text.length; start-- > 0;) {
        bool may_start = collation == NULL ? text.bytes[start] == delimiter.bytes[0]
                                           : (text.bytes[start] & 0xc0) != 0x80;
        size_t end = may_start ? skep_part_end(collation, text, start, delimiter) : SKEP_NOT_FOUND;
        if (end != SKEP_NOT_FOUND && --count == 0)
            return (SkepMatch){ start, end };
    }
    return (SkepMatch){ SKEP_NOT_FOUND, SKEP_NOT_FOUND };
}

static bool substring_index(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    if (!skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        SkepSlice delimiter = skep_text_arg(call, 1, row);
        int64_t count = skep_int_arg(call, 2, row);
        if (collation != NULL)
            delimiter = skep_collation_trim(collation, delimiter);
        if (count == 0 || delimiter.length == 0)
            continue;
        SkepMatch match = count > 0 ? find_forwards(collation, text, delimiter, count)
                                    : find_backwards(collation, text, delimiter, -count);
        if (match.start != SKEP_NOT_FOUND)
            text = count > 0 ? skep_slice_between(text, 0, match.start)
                             : skep_slice_from(text, match.end);
        skep_set_text(out, row, text);
    }
    skep_share_bytes(out, &call->args[0]);
    return true;
}

static SkepSlice field_of(const char *collation, SkepSlice text, SkepSlice delimiter,
                          int64_t number)
{
    if (collation != NULL)
        delimiter = skep_collation_trim(collation, delimiter);
    if (delimiter.length == 0)
        return skep_slice_between(text, 0, ABS(number) == 1 ? text.length : 0);
    if (number < 0)
        number += (int64_t) skep_count_parts(collation, text, delimiter) + 2;
    for (size_t start = 0; number > 0 && start != SKEP_NOT_FOUND; number--) {
        SkepMatch next = skep_find_part(collation, text, start, delimiter);
        if (number == 1)
            return skep_slice_between(text, start, MIN(next.start, text.length));
        start = next.end;
    }
    return skep_slice_between(text, 0, 0);
}

static bool split_part(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    if (collation != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        int32_t number = skep_int_arg(call, 2, row);
        if (number == 0)
            return skep_fail(error, SKEP_ERROR_INVALID_INDEX_OF_ZERO,
                             "There is no part 0. The first is 1, and the last is -1.");
        skep_set_text(
            out, row,
            field_of(collation, skep_text_arg(call, 0, row), skep_text_arg(call, 1, row), number));
    }
    skep_share_bytes(out, &call->args[0]);
    return true;
}

const SkepFunction skep_string_part_functions[] = {
    {
        .name = "length",
        .aliases = SKEP_ALIASES("len", "char_length", "character_length"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of characters in a STRING, or of bytes in a BINARY.",
        .examples = SKEP_EXAMPLES({ "length('miél ')", "5" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING|BINARY) -> INT", .kernel = character_length }),
    },
    {
        .name = "octet_length",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of bytes in str.",
        .examples = SKEP_EXAMPLES({ "octet_length('miél')", "5" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING|BINARY) -> INT",
                                      .kernel = size_in_units,
                                      .prepared = SKEP_CHOICE(1) }),
    },
    {
        .name = "bit_length",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The number of bits in str.",
        .examples = SKEP_EXAMPLES({ "bit_length('bee')", "24" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING|BINARY) -> INT",
                                      .kernel = size_in_units,
                                      .prepared = SKEP_CHOICE(8) }),
    },
    {
        .name = "substring",
        .aliases = SKEP_ALIASES("substr"),
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "At most len characters of str, or bytes of a BINARY, from position pos on. The "
               "first is at 1, and a negative position counts from the end.",
        .examples = SKEP_EXAMPLES({ "substring('honeycomb', 6, 3)", "com" },
                                  { "substring('honeycomb' FROM -4)", "comb" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING|BINARY, pos INT, len INT = 2147483647) -> str",
              .kernel = substring }),
    },
    {
        .name = "left",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The first len characters of str.",
        .examples = SKEP_EXAMPLES({ "left('honeycomb', 5)", "honey" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING|BINARY, len INT) -> str",
                                      .kernel = one_end,
                                      .prepared = SKEP_CHOICE(false) }),
    },
    {
        .name = "right",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "The last len characters of str.",
        .examples = SKEP_EXAMPLES({ "right('honeycomb', 4)", "comb" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING, len INT) -> str",
                                      .kernel = one_end,
                                      .prepared = SKEP_CHOICE(true) }),
    },
    {
        .name = "overlay",
        .doc = "input with len characters from pos on replaced; by default as many as the "
               "replacement has.",
        .examples =
            SKEP_EXAMPLES({ "overlay('honeycomb' PLACING 'bee' FROM 6 FOR 4)", "honeybee" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(input STRING, replace STRING, pos INT, len INT = -1) -> input",
              .kernel = overlay },
            { .signature = "(input BINARY, replace BINARY, pos INT, len INT = -1) -> input",
              .kernel = overlay }),
    },
    {
        .name = "substring_index",
        .doc = "What stands before the count-th delimiter, or for a negative count, after that "
               "one from the end. All of str if there are fewer.",
        .examples = SKEP_EXAMPLES({ "substring_index('a/b/c', '/', -2)", "b/c" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING, delim STRING, count INT) -> str",
                                      .kernel = substring_index }),
    },
    {
        .name = "split_part",
        .flags = SKEP_FAILS,
        .doc = "One of the parts between delimiters, counted from 1 or back from -1; empty if "
               "there is no such part.",
        .examples = SKEP_EXAMPLES({ "split_part('a/b/c', '/', -1)", "c" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING, delimiter STRING, partNum INT) -> str",
                             .kernel = split_part }),
    },
    { 0 },
};
