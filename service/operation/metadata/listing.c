/* listing.c - search patterns, and the rows of metadata results. */
#include "service/operation/metadata/listing.h"

/* GLib's patterns have no escapes, so where * and ? mean themselves, control characters stand in.
 */
static char as_literal(char character)
{
    return character == '*' ? '\1' : character == '?' ? '\2' : character;
}

static void add_alternative(SkepNamePattern *pattern, GString *glob)
{
    g_ptr_array_add(pattern, g_pattern_spec_new(glob->str));
    g_string_truncate(glob, 0);
}

const SkepNamePattern *skep_name_pattern_new(SkepArena *arena, const char *text)
{
    SkepNamePattern *pattern = g_ptr_array_new_with_free_func((GDestroyNotify) g_pattern_spec_free);
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "%", -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    g_autoptr(GString) glob = g_string_new(NULL);
    for (const char *at = lower; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0')
            g_string_append_c(glob, as_literal(*++at));
        else if (*at == '|')
            add_alternative(pattern, glob);
        else if (*at == '%' || *at == '*' || (*at == '.' && at[1] == '*'))
            g_string_append_c(glob, '*');
        else
            g_string_append_c(glob, *at == '_' || *at == '.' ? '?' : as_literal(*at));
    }
    add_alternative(pattern, glob);
    return skep_arena_own(arena, pattern, (GDestroyNotify) g_ptr_array_unref);
}

bool skep_name_pattern_matches(const SkepNamePattern *pattern, const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    for (char *at = lower; *at != '\0'; at++)
        *at = as_literal(*at);
    for (guint i = 0; i < pattern->len; i++) {
        if (g_pattern_spec_match_string(pattern->pdata[i], lower))
            return true;
    }
    return false;
}

static SkepBuilder *column_named(const SkepListing *listing, const char *name)
{
    const SkepType *schema = listing->rows->schema;
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (strcmp(schema->fields[i].name, name) == 0)
            return &listing->rows->columns[i];
    }
    g_error("A metadata result has no column %s.", name);
}

void skep_listing_set_text(SkepListing *listing, const char *column, const char *text)
{
    skep_builder_append_text(column_named(listing, column), text);
}

void skep_listing_set_number(SkepListing *listing, const char *column, int64_t number)
{
    skep_builder_append_integer(column_named(listing, column), number);
}

void skep_listing_end_row(SkepListing *listing)
{
    SkepBuilder *columns = listing->rows->columns;
    size_t n_columns = listing->rows->schema->n_fields;
    size_t n_rows = 0;
    for (size_t i = 0; i < n_columns; i++)
        n_rows = MAX(n_rows, columns[i].n_rows);
    for (size_t i = 0; i < n_columns; i++) {
        if (columns[i].n_rows < n_rows)
            skep_builder_append_null(&columns[i]);
    }
}
