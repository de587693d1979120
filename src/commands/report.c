/* report.c - layouts, patterns, and a definition's parts as text. */
#include "commands/report.h"

#include "catalog/partitions.h"
#include "catalog/table_format.h"
#include "storage/fs/path.h"

bool skep_uses_hive_layouts(const SkepContext *context)
{
    return skep_settings_number(context->settings, &skep_setting_layouts) == SKEP_DIALECT_HIVEQL;
}

void skep_rows_add(SkepRows *rows, ...)
{
    va_list texts;
    va_start(texts, rows);
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        skep_builder_append_text(&rows->columns[i], va_arg(texts, const char *));
    va_end(texts);
}

void skep_rows_add_lines(SkepRows *rows, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; line[0] != NULL && line[1] != NULL; line++)
        skep_rows_add(rows, *line);
}

/* As in Spark, an alternative that is no regular expression matches nothing. */
static GPtrArray *compile_pattern(const char *pattern)
{
    GPtrArray *alternatives = g_ptr_array_new_with_free_func((GDestroyNotify) g_regex_unref);
    g_autofree char *trimmed = g_strstrip(g_strdup(pattern));
    g_auto(GStrv) parts = g_strsplit(trimmed, "|", -1);
    for (char **part = parts; *part != NULL; part++) {
        g_autoptr(GString) text = g_string_new(*part);
        g_string_replace(text, "*", ".*", 0);
        g_string_replace(text, "%", ".*", 0); /* Hive 4's wildcard */
        g_autofree char *whole = g_strdup_printf("^(?:%s)\\z", text->str);
        GRegex *regex = g_regex_new(whole, G_REGEX_CASELESS, 0, NULL);
        if (regex != NULL)
            g_ptr_array_add(alternatives, regex);
    }
    return alternatives;
}

SkepNameList skep_filter_names(SkepArena *arena, SkepNameList names, const char *pattern)
{
    if (pattern == NULL || strcmp(pattern, "*") == 0)
        return names;
    g_autoptr(GPtrArray) alternatives = compile_pattern(pattern);
    SkepNameList kept = { 0 };
    for (size_t i = 0; i < names.n; i++) {
        bool matches = false;
        for (guint j = 0; j < alternatives->len && !matches; j++)
            matches = g_regex_match(alternatives->pdata[j], names.items[i], 0, NULL);
        if (matches)
            skep_names_add(arena, &kept, names.items[i]);
    }
    return kept;
}

SkepOptions skep_properties_to_show(SkepArena *arena, SkepOptions properties)
{
    SkepOptions shown = skep_properties_sorted(arena, properties);
    for (size_t i = 0; i < shown.n; i++) {
        const char *key = shown.items[i].key;
        if (skep_setting_is_secret(key) || strcasestr(key, "url") != NULL)
            ((SkepOption *) shown.items)[i].value = SKEP_REDACTED;
    }
    return shown;
}

static const char *format_pairs(SkepArena *arena, SkepOptions pairs)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < pairs.n; i++)
        g_string_append_printf(text, "%s%s=%s", i > 0 ? ", " : "", pairs.items[i].key,
                               pairs.items[i].value);
    return skep_arena_printf(arena, "[%s]", text->str);
}

const char *skep_format_properties(SkepArena *arena, SkepOptions properties)
{
    return format_pairs(arena, skep_properties_to_show(arena, properties));
}

const char *skep_format_names(SkepArena *arena, SkepName names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < names.n; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "",
                               skep_identifier_quote(arena, names.parts[i]));
    return skep_arena_printf(arena, "[%s]", text->str);
}

const char *skep_format_name(SkepArena *arena, SkepName name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < name.n; i++)
        g_string_append_printf(text, "%s%s", i > 0 ? "." : "",
                               skep_identifier_quote_if_needed(arena, name.parts[i]));
    return skep_arena_strdup(arena, text->str);
}

const char *skep_format_location(SkepArena *arena, const char *path)
{
    return path == NULL ? NULL : skep_path_to_uri(arena, path);
}

/* As Java's Date prints it. */
const char *skep_format_time(const SkepContext *context, int64_t microseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *text = time ? g_date_time_format(time, "%a %b %d %T UTC %Y") : NULL;
    return skep_arena_strdup(context->arena, text);
}

const char *skep_column_statistic_key(SkepArena *arena, const char *column, const char *fact)
{
    return skep_arena_printf(arena, "%s.%s", skep_identifier_lower(arena, column), fact);
}

/* A NULL value adds nothing. */
static void add(SkepArena *arena, SkepOptions *details, const char *label, const char *value)
{
    if (value != NULL)
        *details = skep_properties_with(arena, *details, label, value);
}

static void add_all(SkepArena *arena, SkepOptions *details, SkepOptions more)
{
    for (size_t i = 0; i < more.n; i++)
        add(arena, details, more.items[i].key, more.items[i].value);
}

SkepOptions skep_storage_details(SkepArena *arena, const SkepTable *table, const char *location)
{
    SkepOptions details = { 0 };
    add(arena, &details, "Location", skep_format_location(arena, location));
    add(arena, &details, "Serde Library", table->serde);
    add(arena, &details, "InputFormat", table->input_format);
    add(arena, &details, "OutputFormat", table->output_format);
    if (table->options.n > 0)
        add(arena, &details, "Storage Properties", skep_format_properties(arena, table->options));
    return details;
}

static void add_view_details(SkepArena *arena, SkepOptions *details, const SkepTable *view)
{
    const char *namespace[] = { SKEP_CATALOG_NAME, view->view_database };
    add(arena, details, "View Text", view->view_text);
    if (!view->temporary)
        add(arena, details, "View Original Text", view->view_text);
    add(arena, details, "View Schema Mode", skep_view_schema_modes[view->view_schema_mode]);
    add(arena, details, "View Catalog and Namespace",
        skep_format_name(arena, (SkepName){ namespace, G_N_ELEMENTS(namespace) }));
    add(arena, details, "View Query Output Columns",
        skep_format_names(arena, (SkepName){ view->view_columns, view->schema->n_fields }));
}

static const char *format_statistics(SkepArena *arena, SkepOptions statistics)
{
    const char *size = skep_properties_get(statistics, "totalSize");
    const char *n_rows = skep_properties_get(statistics, "numRows");
    if (size == NULL)
        return NULL;
    return n_rows == NULL ? skep_arena_printf(arena, "%s bytes", size)
                          : skep_arena_printf(arena, "%s bytes, %s rows", size, n_rows);
}

SkepOptions skep_table_details(const SkepContext *context, const SkepTable *table)
{
    SkepArena *arena = context->arena;
    SkepOptions details = { 0 };
    add(arena, &details, "Catalog", table->temporary ? NULL : SKEP_CATALOG_NAME);
    add(arena, &details, "Database", table->database);
    add(arena, &details, "Table", table->name);
    add(arena, &details, "Owner", table->owner);
    add(arena, &details, "Created Time", skep_format_time(context, table->created));
    add(arena, &details, "Last Access", "UNKNOWN");
    add(arena, &details, "Created By", "Skep");
    add(arena, &details, "Type",
        skep_table_kinds[table->temporary ? SKEP_TABLE_VIEW : table->kind]);
    add(arena, &details, "Provider", table->provider);
    if (table->n_buckets > 0) {
        add(arena, &details, "Num Buckets", skep_arena_printf(arena, "%d", table->n_buckets));
        add(arena, &details, "Bucket Columns", skep_format_names(arena, table->bucket_columns));
        add(arena, &details, "Sort Columns", skep_format_names(arena, table->sort_columns));
    }
    add(arena, &details, "Comment", table->comment);
    if (table->kind == SKEP_TABLE_VIEW)
        add_view_details(arena, &details, table);
    if (table->properties.n > 0)
        add(arena, &details, "Table Properties", skep_format_properties(arena, table->properties));
    add(arena, &details, "Statistics", format_statistics(arena, table->statistics));
    add_all(arena, &details, skep_storage_details(arena, table, table->location));
    if (table->n_partition_columns > 0 || skep_table_is_hive(table))
        add(arena, &details, "Partition Provider", "Catalog");
    return details;
}

SkepOptions skep_partition_details(const SkepContext *context, const SkepTable *table,
                                   const SkepPartition *partition)
{
    SkepArena *arena = context->arena;
    const char **texts = skep_partition_texts(arena, table, partition->name);
    SkepOptions values = { 0 };
    for (size_t i = 0; i < table->n_partition_columns; i++)
        add(arena, &values, skep_table_partition_columns(table)[i].name, texts[i]);
    SkepOptions details = { 0 };
    add(arena, &details, "Partition Values", format_pairs(arena, values));
    add_all(arena, &details,
            skep_storage_details(arena, table, skep_partition_folder(arena, table, partition)));
    add(arena, &details, "Created Time", skep_format_time(context, partition->created));
    add(arena, &details, "Last Access", "UNKNOWN");
    return details;
}
