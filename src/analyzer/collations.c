/* collations.c - the table function collations(). */
#include <unicode/uloc.h>
#include <unicode/uversion.h>

#include "analyzer/resolver.h"
#include "types/collation.h"

typedef int32_t DisplayName(const char *locale, const char *language, UChar *name, int32_t size,
                            UErrorCode *status);

/* In English; NULL if the locale has no such part. */
static const char *name_part(SkepArena *arena, const char *locale, DisplayName *display)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar name[ULOC_FULLNAME_CAPACITY];
    if (locale == NULL || *locale == '\0')
        return NULL;
    int32_t length = display(locale, "en", name, G_N_ELEMENTS(name), &status);
    g_autofree char *text =
        U_SUCCESS(status) && length > 0 ? g_utf16_to_utf8(name, length, NULL, NULL, NULL) : NULL;
    return skep_arena_strdup(arena, text);
}

static void add_collation(SkepRows *rows, SkepArena *arena, const char *name)
{
    SkepCollationTraits traits = skep_collation_traits(name);
    const char *const texts[] = {
        "SYSTEM",
        "BUILTIN",
        name,
        name_part(arena, traits.locale, uloc_getDisplayLanguage),
        name_part(arena, traits.locale, uloc_getDisplayCountry),
        traits.ignores_accents ? "ACCENT_INSENSITIVE" : "ACCENT_SENSITIVE",
        traits.ignores_case || traits.lower_case ? "CASE_INSENSITIVE" : "CASE_SENSITIVE",
        traits.ignores_trailing_spaces ? "RTRIM" : "NO_PAD",
        traits.linguistic ? U_ICU_VERSION ".0.0" : NULL,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        skep_builder_append_text(&rows->columns[i], texts[i]);
}

const SkepRows *skep_list_collations(SkepArena *arena)
{
    static const char *const modifiers[] = { "",    "_RTRIM",    "_AI",    "_AI_RTRIM",
                                             "_CI", "_CI_RTRIM", "_CI_AI", "_CI_AI_RTRIM" };
    const size_t n_without_locale = 2;
    SkepRows *rows = skep_rows_new_text(arena, "CATALOG", "SCHEMA", "NAME", "LANGUAGE", "COUNTRY",
                                        "ACCENT_SENSITIVITY", "CASE_SENSITIVITY", "PAD_ATTRIBUTE",
                                        "ICU_VERSION", NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *locale;
    char *base;
    for (size_t i = 0; (base = skep_collation_base_at(i, &locale)) != NULL; i++) {
        size_t n_forms = locale == NULL ? n_without_locale : G_N_ELEMENTS(modifiers);
        if (!g_hash_table_add(seen, base)) /* variants of a locale share its name */
            continue;
        for (size_t form = 0; form < n_forms; form++)
            add_collation(rows, arena, skep_arena_printf(arena, "%s%s", base, modifiers[form]));
    }
    return rows;
}
