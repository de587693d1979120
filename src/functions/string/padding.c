/* padding.c - adding characters to the ends of a string, and taking them away. */
#include "functions/string/characters.h"

typedef enum {
    LEFT = 1 << 0,
    RIGHT = 1 << 1,
} Side;

static const SkepSlice one_space = { " ", 1 };

static inline bool is_among(const char *collation, SkepSlice character, SkepSlice set)
{
    if (collation == NULL && character.length == 1 && set.length == 1)
        return *character.bytes == *set.bytes;
    if (collation == NULL)
        return skep_find_text(set, 0, character) != SKEP_NOT_FOUND;
    for (size_t start = 0, end; start < set.length; start = end) {
        end = skep_character_end(set, start);
        if (skep_collation_match(collation, skep_slice_between(set, start, end), character) ==
            end - start)
            return true;
    }
    return false;
}

/* An i with a combining dot, which equals the one character İ where case does not count. */
#define DOTTED_I_LENGTH 3

static bool is_dotted_i_among(const char *collation, SkepSlice text, size_t start, SkepSlice set)
{
    return collation != NULL && text.length >= DOTTED_I_LENGTH &&
           g_ascii_tolower(text.bytes[start]) == 'i' &&
           memcmp(text.bytes + start + 1, "\u0307", DOTTED_I_LENGTH - 1) == 0 &&
           is_among(collation, skep_slice_between(text, start, start + DOTTED_I_LENGTH), set);
}

static inline SkepSlice trimmed_left(const char *collation, SkepSlice text, SkepSlice set)
{
    while (text.length > 0) {
        size_t end = skep_character_end(text, 0);
        if (is_dotted_i_among(collation, text, 0, set))
            end = DOTTED_I_LENGTH;
        else if (!is_among(collation, skep_slice_between(text, 0, end), set))
            break;
        text = skep_slice_from(text, end);
    }
    return text;
}

static inline SkepSlice trimmed_right(const char *collation, SkepSlice text, SkepSlice set)
{
    while (text.length > 0) {
        size_t start = text.length - 1;
        while (start > 0 && text.length - start < 4 && (text.bytes[start] & 0xc0) == 0x80)
            start--;
        if (skep_character_end(text, start) != text.length) /* a stray byte stands alone */
            start = text.length - 1;
        if (is_dotted_i_among(collation, text, text.length - DOTTED_I_LENGTH, set))
            start = text.length - DOTTED_I_LENGTH;
        else if (!is_among(collation, skep_slice_from(text, start), set))
            break;
        text.length = start;
    }
    return text;
}

/* Trailing spaces that the collation ignores stay, and what is before them is trimmed. */
static SkepSlice trimmed_before_spaces(SkepArena *arena, const char *collation, SkepSlice text,
                                       SkepSlice set)
{
    SkepSlice spaces = skep_slice_from(text, skep_collation_trim(collation, text).length);
    if (spaces.length == 0 || is_among(collation, one_space, set))
        return trimmed_right(collation, text, set);
    text = trimmed_right(collation, skep_collation_trim(collation, text), set);
    char *bytes = skep_arena_alloc(arena, text.length + spaces.length);
    memcpy(mempcpy(bytes, text.bytes, text.length), spaces.bytes, spaces.length);
    return (SkepSlice){ bytes, text.length + spaces.length };
}

/* The characters come first, but for btrim, whose choice is 0. */
static bool trim(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    unsigned sides = skep_call_choice(call);
    size_t subject = sides == 0 ? 0 : call->n_args - 1;
    if (!skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice set = call->n_args == 1 ? one_space : skep_text_arg(call, 1 - subject, row);
        SkepSlice text = skep_text_arg(call, subject, row);
        if (sides != RIGHT)
            text = trimmed_left(collation, text, set);
        if (sides != LEFT)
            text = collation == NULL ? trimmed_right(NULL, text, set)
                                     : trimmed_before_spaces(call->arena, collation, text, set);
        skep_set_text(out, row, text);
    }
    skep_share_bytes(out, &call->args[subject]);
    out->lasting &= collation == NULL;
    return true;
}

/* `length` bytes of the unit again and again. */
static void fill(char *bytes, size_t length, SkepSlice unit)
{
    size_t filled = MIN(unit.length, length);
    memcpy(bytes, unit.bytes, filled);
    for (; filled < length; filled *= 2)
        memcpy(bytes + filled, bytes, MIN(filled, length - filled));
}

static size_t count_units(SkepSlice text, bool by_bytes)
{
    return by_bytes ? text.length : skep_count_characters(text);
}

static size_t skip_units(SkepSlice text, size_t n_units, bool by_bytes)
{
    return by_bytes ? MIN(n_units, text.length) : skep_skip_characters(text, n_units);
}

static bool pad(SkepCall *call, SkepVector *out, GError **error)
{
    bool by_bytes = out->type->id == SKEP_TYPE_BINARY;
    bool on_left = skep_call_choice(call) == LEFT;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        size_t wanted = MAX(skep_int_arg(call, 1, row), 0);
        SkepSlice unit = skep_text_arg(call, 2, row);
        size_t present = count_units(text, by_bytes);
        size_t unit_size = count_units(unit, by_bytes);
        if (wanted <= present || unit_size == 0) {
            skep_set_text(out, row,
                          skep_slice_between(text, 0, skip_units(text, wanted, by_bytes)));
            continue;
        }
        size_t missing = wanted - present;
        size_t added =
            missing / unit_size * unit.length + skip_units(unit, missing % unit_size, by_bytes);
        char *bytes = skep_reserve_text(call, text.length + added, error);
        if (bytes == NULL)
            return false;
        fill(bytes + (on_left ? 0 : text.length), added, unit);
        memcpy(bytes + (on_left ? added : 0), text.bytes, text.length);
        skep_set_text(out, row, (SkepSlice){ bytes, text.length + added });
    }
    return true;
}

static bool bind_binary_pad(SkepBinding *binding, GError **error)
{
    if (binding->args.n == 2)
        skep_exprs_add(binding->arena, &binding->args,
                       skep_literal_bytes(binding->arena, binding->result_type, "\0", 1));
    return true;
}

static bool repeat(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice unit = call->n_args == 1 ? one_space : skep_text_arg(call, 0, row);
        size_t length = unit.length * MAX(skep_int_arg(call, call->n_args - 1, row), 0);
        char *bytes = skep_reserve_text(call, length, error);
        if (bytes == NULL)
            return false;
        fill(bytes, length, unit);
        skep_set_text(out, row, (SkepSlice){ bytes, length });
    }
    return true;
}

#define TRIMS(sides)                                                                               \
    SKEP_OVERLOADS({ .signature = "(characters STRING?, str STRING) -> str",                       \
                     .kernel = trim,                                                               \
                     .prepared = SKEP_CHOICE(sides) })
#define PADS(side)                                                                                 \
    SKEP_OVERLOADS({ .signature = "(str STRING, len INT, pad STRING = ' ') -> str",                \
                     .kernel = pad,                                                                \
                     .prepared = SKEP_CHOICE(side) },                                              \
                   { .signature = "(str BINARY!, len INT, pad BINARY!?) -> str",                   \
                     .kernel = pad,                                                                \
                     .bind = bind_binary_pad,                                                      \
                     .prepared = SKEP_CHOICE(side) })

const SkepFunction skep_padding_functions[] = {
    {
        .name = "trim",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str without spaces, or any of the given characters, at either end.",
        .examples =
            SKEP_EXAMPLES({ "trim(' bee ')", "bee" }, { "trim(BOTH '*-' FROM '*-bee*')", "bee" }),
        .overloads = TRIMS(LEFT | RIGHT),
    },
    {
        .name = "ltrim",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str without spaces, or any of the given characters, at its start.",
        .examples = SKEP_EXAMPLES({ "ltrim('0', '00700')", "700" }),
        .overloads = TRIMS(LEFT),
    },
    {
        .name = "rtrim",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "str without spaces, or any of the given characters, at its end.",
        .examples = SKEP_EXAMPLES({ "rtrim('0', '00700')", "007" }),
        .overloads = TRIMS(RIGHT),
    },
    {
        .name = "btrim",
        .flags = SKEP_RUNS_OVER_NULLS,
        .doc = "trim, with the characters given last.",
        .examples = SKEP_EXAMPLES({ "btrim('00700', '0')", "7" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING, characters STRING?) -> str",
                                      .kernel = trim,
                                      .prepared = SKEP_CHOICE(0) }),
    },
    {
        .name = "lpad",
        .doc = "str filled up on the left, or cut on the right, to len characters. A BINARY is "
               "filled with zero bytes by default.",
        .examples = SKEP_EXAMPLES({ "lpad('7', 3, '0')", "007" }),
        .overloads = PADS(LEFT),
    },
    {
        .name = "rpad",
        .doc = "Like lpad, but it fills up on the right.",
        .examples = SKEP_EXAMPLES({ "rpad('bu', 5, 'z!')", "buz!z" }),
        .overloads = PADS(RIGHT),
    },
    {
        .name = "repeat",
        .doc = "str, n times over.",
        .examples = SKEP_EXAMPLES({ "repeat('bz', 3)", "bzbzbz" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING, n INT) -> str", .kernel = repeat }),
    },
    {
        .name = "space",
        .doc = "n spaces.",
        .examples = SKEP_EXAMPLES({ "'a' || space(2) || 'b'", "a  b" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(n INT) -> STRING", .kernel = repeat }),
    },
    { 0 },
};
