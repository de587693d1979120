/* show_hive_status.c - SHOW TABLE EXTENDED in the layout of HiveServer2. */
#include "catalog/authority.h"
#include "catalog/partitions.h"
#include "commands/report.h"
#include "storage/listing.h"

/* Hive names these as Thrift's IDL does. */
static void append_type(GString *text, SkepArena *arena, const SkepType *type)
{
    static const char *const names[] = {
        [SKEP_TYPE_BOOLEAN] = "bool", [SKEP_TYPE_TINYINT] = "byte",   [SKEP_TYPE_SMALLINT] = "i16",
        [SKEP_TYPE_INT] = "i32",      [SKEP_TYPE_BIGINT] = "i64",     [SKEP_TYPE_ARRAY] = "list<",
        [SKEP_TYPE_MAP] = "map<",     [SKEP_TYPE_STRUCT] = "struct<",
    };
    g_string_append(text, names[type->id] ? names[type->id] : skep_type_name(arena, type));
    if (type->id == SKEP_TYPE_ARRAY)
        append_type(text, arena, type->element);
    const SkepType *parts = type->id == SKEP_TYPE_MAP ? type->element : type;
    for (size_t i = 0; i < parts->n_fields; i++) {
        g_string_append(text, i > 0 ? "," : "");
        if (type->id == SKEP_TYPE_STRUCT)
            g_string_append_printf(text, "%s:", parts->fields[i].name);
        append_type(text, arena, parts->fields[i].type);
    }
    if (type->id >= SKEP_TYPE_ARRAY)
        g_string_append_c(text, '>');
}

static void append_columns(GString *text, SkepArena *arena, const char *name,
                           const SkepField *columns, size_t n_columns)
{
    for (size_t i = 0; i < n_columns; i++) {
        g_string_append_printf(text, i == 0 ? "struct %s { " : ", ", name);
        append_type(text, arena, columns[i].type);
        g_string_append_printf(text, " %s", columns[i].name);
    }
    g_string_append(text, n_columns > 0 ? "}\n" : "\n");
}

static bool list_files(SkepCommandCall *call, const SkepTable *table,
                       const SkepPartition *partition, SkepFileStatusList *files)
{
    SkepContext *context = call->context;
    SkepFileSystem *fs = skep_authorized_fs(call->catalog, context, NULL);
    if (fs == NULL)
        return false;
    if (table->n_partition_columns == 0)
        return skep_list_data_files(context, fs, table->location, true, files, NULL);
    SkepPartitionList partitions = { (SkepPartition *) partition, 1 };
    SkepPartitionSpec all;
    if (partition == NULL &&
        (!skep_partition_spec_read(context, table, &(SkepPartitionClause){ 0 }, &all, NULL) ||
         !skep_list_matching_partitions(call->catalog, context, table, &all, &partitions, NULL)))
        return false;
    for (size_t i = 0; i < partitions.n; i++) {
        const char *folder = skep_partition_folder(context->arena, table, &partitions.items[i]);
        if (!skep_list_data_files(context, fs, folder, true, files, NULL))
            return false;
    }
    return true;
}

static void append_figure(GString *text, const char *label, bool is_known, uint64_t figure)
{
    g_string_append_printf(text, is_known ? "%s:%" G_GUINT64_FORMAT "\n" : "%s:unknown\n", label,
                           figure);
}

/* As in Hive, files that cannot be listed make the figures unknown, and are no error. */
static void append_file_figures(GString *text, SkepCommandCall *call, const SkepTable *table,
                                const SkepPartition *partition)
{
    SkepFileStatusList files = { 0 };
    bool is_known = list_files(call, table, partition, &files);
    uint64_t total = 0, largest = 0, smallest = files.n > 0 ? UINT64_MAX : 0;
    int64_t updated = table->created / G_TIME_SPAN_MILLISECOND;
    for (size_t i = 0; i < files.n; i++) {
        const SkepFileIdentity *file = &files.items[i].identity;
        total += file->size;
        largest = MAX(largest, file->size);
        smallest = MIN(smallest, file->size);
        updated = MAX(updated, file->modified_nanoseconds / 1000000);
    }
    append_figure(text, "totalNumberFiles", is_known, files.n);
    append_figure(text, "totalFileSize", is_known, total);
    append_figure(text, "maxFileSize", is_known, largest);
    append_figure(text, "minFileSize", is_known, smallest);
    append_figure(text, "lastAccessTime", false, 0);
    append_figure(text, "lastUpdateTime", is_known, updated);
}

void skep_append_hive_status(GString *text, SkepCommandCall *call, const SkepTable *table,
                             const SkepPartition *partition)
{
    SkepArena *arena = call->context->arena;
    const char *location =
        partition != NULL ? skep_partition_folder(arena, table, partition) : table->location;
    const SkepOption facts[] = {
        { "tableName", table->name },
        { "owner", table->owner },
        { "location", skep_format_location(arena, location) },
        { "inputformat", table->input_format },
        { "outputformat", table->output_format },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        g_string_append_printf(text, "%s:%s\n", facts[i].key,
                               facts[i].value ? facts[i].value : "null");
    g_string_append(text, "columns:");
    append_columns(text, arena, "columns", table->schema->fields, skep_table_n_data_columns(table));
    g_string_append_printf(text, "partitioned:%s\npartitionColumns:",
                           table->n_partition_columns > 0 ? "true" : "false");
    append_columns(text, arena, "partition_columns", skep_table_partition_columns(table),
                   table->n_partition_columns);
    if (location != NULL)
        append_file_figures(text, call, table, partition);
    g_string_append_c(text, '\n');
}
