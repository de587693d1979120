/* replace.c - putting other text or characters in the place of some. */
#include "functions/string/characters.h"

static bool replace_part(SkepCall *call, SkepSlice *text, SkepSlice old, SkepSlice new,
                         GError **error)
{
    const char *collation = skep_call_collation(call);
    size_t count = old.length == 0 ? 0 : skep_count_parts(collation, *text, old);
    if (count == 0)
        return true;
    char *bytes = skep_reserve_text(call, text->length + count * new.length, error);
    if (bytes == NULL)
        return false;
    char *end = bytes;
    for (; count > 0; count--) {
        SkepMatch match = skep_find_part(collation, *text, 0, old);
        if (match.start > text->length)
            break;
        end = mempcpy(mempcpy(end, text->bytes, match.start), new.bytes, new.length);
        *text = skep_slice_from(*text, match.end);
    }
    end = mempcpy(end, text->bytes, text->length);
    *text = (SkepSlice){ bytes, end - bytes };
    return true;
}

static bool replace(SkepCall *call, SkepVector *out, GError **error)
{
    if (skep_call_collation(call) != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (!replace_part(call, &text, skep_text_arg(call, 1, row), skep_text_arg(call, 2, row),
                          error))
            return false;
        skep_set_text(out, row, text);
    }
    return true;
}

static bool quote(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (!replace_part(call, &text, (SkepSlice){ "'", 1 }, (SkepSlice){ "\\'", 2 }, error))
            return false;
        g_string_append_c(buffer, '\'');
        skep_append_slice(buffer, text);
        g_string_append_c(buffer, '\'');
        if (!skep_set_buffer(call, out, row, buffer, error))
            return false;
    }
    return true;
}

static inline void append_character(GString *buffer, gunichar character)
{
    if (character < 0x80)
        g_string_append_c(buffer, (char) character);
    else
        g_string_append_unichar(buffer, character);
}

enum {
    UNCHANGED = 0, /* other entries are a character plus 1 */
    REMOVED = UINT32_MAX,
};

typedef struct {
    uint32_t ascii[0x80];
    GHashTable *others;
} Translation;

static uint32_t look_up(const Translation *translation, gunichar character)
{
    if (character < 0x80)
        return translation->ascii[character];
    return GPOINTER_TO_UINT(g_hash_table_lookup(translation->others, GUINT_TO_POINTER(character)));
}

static void learn(Translation *translation, SkepSlice from, SkepSlice to)
{
    memset(translation->ascii, 0, sizeof translation->ascii);
    g_hash_table_remove_all(translation->others);
    for (size_t from_offset = 0, to_offset = 0; from_offset < from.length;) {
        gunichar old = skep_next_character(from, &from_offset);
        uint32_t entry = to_offset < to.length ? skep_next_character(to, &to_offset) + 1 : REMOVED;
        if (look_up(translation, old) != UNCHANGED)
            continue;
        if (old < 0x80)
            translation->ascii[old] = entry;
        else
            g_hash_table_insert(translation->others, GUINT_TO_POINTER(old),
                                GUINT_TO_POINTER(entry));
    }
}

/* The character of `from` that the collation takes for the same; or else the character. */
static gunichar find_equivalent(const char *collation, gunichar character, SkepSlice from)
{
    char bytes[SKEP_STRING_INLINE];
    SkepSlice wanted = { bytes, g_unichar_to_utf8(character, bytes) };
    size_t start = skep_find_collated(collation, from, 0, wanted).start;
    return start == SKEP_NOT_FOUND ? character : skep_next_character(from, &start);
}

static bool translate(SkepCall *call, SkepVector *out, GError **error)
{
    const char *collation = skep_call_collation(call);
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_autoptr(GHashTable) others = g_hash_table_new(NULL, NULL);
    Translation translation = { .others = others };
    if (collation != NULL && !skep_check_search_cost(call, error))
        return false;
    for (size_t row = 0; row < call->n_rows; row++) {
        if (row == 0 || !call->args[1].constant || !call->args[2].constant)
            learn(&translation, skep_text_arg(call, 1, row), skep_text_arg(call, 2, row));
        SkepSlice text = skep_text_arg(call, 0, row);
        for (size_t offset = 0; offset < text.length;) {
            gunichar character = skep_next_character(text, &offset);
            gunichar key = collation == NULL
                               ? character
                               : find_equivalent(collation, character, skep_text_arg(call, 1, row));
            uint32_t entry = look_up(&translation, key);
            if (entry != REMOVED)
                append_character(buffer, entry == UNCHANGED ? character : entry - 1);
        }
        if (!skep_set_buffer(call, out, row, buffer, error))
            return false;
    }
    return true;
}

/* Which of mask's arguments stands for the character. */
static size_t mask_argument(gunichar character)
{
    switch (g_unichar_type(character)) {
    case G_UNICODE_UPPERCASE_LETTER:
        return 1;
    case G_UNICODE_LOWERCASE_LETTER:
        return 2;
    case G_UNICODE_DECIMAL_NUMBER:
        return 3;
    default:
        return 4;
    }
}

static bool mask(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    gunichar masks[5] = { 0 };
    for (size_t i = 1; i < call->n_args; i++) {
        if (!skep_vector_is_null(&call->args[i], 0))
            masks[i] = skep_next_character(skep_text_arg(call, i, 0), &(size_t){ 0 }) + 1;
    }
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (skep_vector_is_null(&call->args[0], row))
            skep_call_set_null(call, out, row);
        for (size_t offset = 0; offset < text.length;) {
            gunichar character = skep_next_character(text, &offset);
            uint32_t entry = masks[mask_argument(character)];
            append_character(buffer, entry == UNCHANGED ? character : entry - 1);
        }
        if (!skep_set_buffer(call, out, row, buffer, error))
            return false;
    }
    return true;
}

static bool bind_mask(SkepBinding *binding, GError **error)
{
    for (size_t i = 1; i < binding->args.n; i++) {
        const SkepVector *value = binding->args.items[i]->value;
        if (!skep_vector_is_null(value, 0) &&
            skep_count_characters(skep_slice_of(skep_vector_string(value, 0))) != 1)
            return skep_binding_fail(binding, error,
                                     SKEP_ERROR_DATATYPE_MISMATCH__INPUT_SIZE_NOT_ONE,
                                     "argument %zu must be one character.", i + 1);
    }
    return true;
}

const SkepFunction skep_replace_functions[] = {
    {
        .name = "replace",
        .doc = "str with each occurrence of `search` replaced, or removed.",
        .examples = SKEP_EXAMPLES({ "replace('bee-line', '-', ' ')", "bee line" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING, search STRING, replace STRING = '') -> str",
                             .kernel = replace }),
    },
    {
        .name = "translate",
        .doc = "str with each character of `from` replaced by the one at its place in `to`, or "
               "removed if `to` is too short.",
        .examples = SKEP_EXAMPLES({ "translate('1.234,5 €', ',. €', '.')", "1234.5" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING, from STRING, to STRING) -> str", .kernel = translate }),
    },
    {
        .name = "mask",
        .flags = SKEP_TAKES_NULLS,
        .doc = "str with its capitals, small letters, digits and other characters each replaced by "
               "one character. NULL keeps those of its kind.",
        .examples = SKEP_EXAMPLES({ "mask('Hive-42')", "Xxxx-nn" }),
        .overloads = SKEP_OVERLOADS(
            { .signature =
                  "(str STRING!, upperChar const STRING! = 'X', lowerChar const STRING! = 'x', "
                  "digitChar const STRING! = 'n', otherChar const STRING! = NULL) -> str",
              .kernel = mask,
              .bind = bind_mask }),
    },
    {
        .name = "quote",
        .doc = "str in single quotes, with a backslash before each one inside it.",
        .examples = SKEP_EXAMPLES({ "quote('bee')", "'bee'" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .kernel = quote }),
    },
    { 0 },
};
