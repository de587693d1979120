/* lists.c - settings whose values are lists. */
#include "base/lists.h"

GStrv skep_list_split(const char *text, const char *separators)
{
    g_auto(GStrv) items = g_strsplit_set(text, separators, -1);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (char **item = items; *item != NULL; item++) {
        if (*g_strstrip(*item) != '\0')
            g_strv_builder_add(list, *item);
    }
    return g_strv_builder_end(list);
}
