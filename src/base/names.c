/* names.c - identifiers: comparing them, quoting them, and finding the nearest to a wrong one. */
#include "base/names.h"

#include <stdlib.h>

#define MOST_SUGGESTIONS 5
#define LONGEST_COMPARED 64

/* Reads one character in lower case. A byte that is not UTF-8 stands for itself. */
static gunichar next_folded(const char **text)
{
    guchar byte = (guchar) (*text)[0];
    if (byte < 0x80) {
        (*text)++;
        return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    gunichar character = g_utf8_get_char_validated(*text, -1);
    if (!g_unichar_validate(character)) {
        (*text)++;
        return byte;
    }
    *text = g_utf8_next_char(*text);
    return g_unichar_tolower(character);
}

gboolean skep_identifier_equal(gconstpointer a, gconstpointer b)
{
    const char *left = a;
    const char *right = b;
    while (*left != '\0' && *right != '\0') {
        if (next_folded(&left) != next_folded(&right))
            return FALSE;
    }
    return *left == *right;
}

guint skep_identifier_hash(gconstpointer identifier)
{
    guint hash = 5381;
    for (const char *rest = identifier; *rest != '\0';)
        hash = hash * 33 + next_folded(&rest);
    return hash;
}

char *skep_identifier_lower(SkepArena *arena, const char *identifier)
{
    g_autoptr(GString) lower = g_string_new(NULL);
    while (*identifier != '\0')
        g_string_append_unichar(lower, next_folded(&identifier));
    return skep_arena_strdup(arena, lower->str);
}

static void append_quoted(GString *text, const char *identifier)
{
    g_string_append_c(text, '`');
    for (; *identifier != '\0'; identifier++) {
        if (*identifier == '`')
            g_string_append_c(text, '`');
        g_string_append_c(text, *identifier);
    }
    g_string_append_c(text, '`');
}

char *skep_name_quote(SkepArena *arena, SkepName name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < name.n; i++) {
        if (i > 0)
            g_string_append_c(text, '.');
        append_quoted(text, name.parts[i]);
    }
    return skep_arena_strdup(arena, text->str);
}

char *skep_identifier_quote(SkepArena *arena, const char *identifier)
{
    return skep_name_quote(arena, (SkepName){ &identifier, 1 });
}

const char *skep_identifier_quote_if_needed(SkepArena *arena, const char *identifier)
{
    bool plain = *identifier != '\0' && !g_ascii_isdigit(*identifier);
    for (const char *rest = identifier; *rest != '\0'; rest++)
        plain = plain && (g_ascii_isalnum(*rest) || *rest == '_');
    return plain ? identifier : skep_identifier_quote(arena, identifier);
}

/* Levenshtein's distance, between the first bytes of each. */
size_t skep_edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_COMPARED);
    size_t b_length = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            size_t inserted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, inserted);
        }
    }
    return row[b_length];
}

typedef struct {
    const char *name;
    size_t distance;
} Suggestion;

static int compare_suggestions(const void *a, const void *b)
{
    const Suggestion *left = a;
    const Suggestion *right = b;
    if (left->distance != right->distance)
        return left->distance < right->distance ? -1 : 1;
    return strcmp(left->name, right->name);
}

const char *skep_suggest_names(SkepArena *arena, const char *wrong, const char *const *candidates,
                               size_t n_candidates)
{
    if (n_candidates == 0)
        return "";
    Suggestion *suggestions = skep_new_array(arena, Suggestion, n_candidates);
    for (size_t i = 0; i < n_candidates; i++)
        suggestions[i] = (Suggestion){ candidates[i], skep_edit_distance(wrong, candidates[i]) };
    qsort(suggestions, n_candidates, sizeof(Suggestion), compare_suggestions);

    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(n_candidates, MOST_SUGGESTIONS); i++) {
        if (i > 0)
            g_string_append(text, ", ");
        append_quoted(text, suggestions[i].name);
    }
    return skep_arena_printf(arena, " Did you mean one of these? [%s]", text->str);
}
