/* partitions.c - between a partition's values, its name and its folder. */
#include "catalog/partitions.h"

#include "eval/evaluator.h"
#include "functions/bind.h"
#include "storage/fs/access.h"
#include "storage/fs/objects.h"
#include "storage/fs/path.h"
#include "storage/listing.h"
#include "types/lengths.h"
#include "vector/builder.h"
#include "vector/value_text.h"

const char *skep_partition_name(SkepArena *arena, const SkepTable *table, const char *const *texts)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        const char *column = skep_table_partition_columns(table)[i].name;
        g_string_append_printf(name, "%s%s=%s", i > 0 ? "/" : "",
                               skep_partition_escape(arena, column),
                               skep_partition_escape(arena, texts[i]));
    }
    return skep_arena_strdup(arena, name->str);
}

const char **skep_partition_texts(SkepArena *arena, const SkepTable *table, const char *name)
{
    const char **texts = skep_new_unset(arena, const char *, table->n_partition_columns);
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        name += strcspn(name, "=");
        name += *name != '\0';
        size_t length = strcspn(name, "/");
        texts[i] = skep_arena_strndup(arena, name, length);
        if (memchr(name, '%', length) != NULL)
            texts[i] = skep_partition_unescape(arena, texts[i]);
        name += length;
    }
    return texts;
}

static SkepBatch batch_of_texts(SkepArena *arena, const SkepTable *table,
                                SkepPartitionList partitions)
{
    size_t n_columns = table->n_partition_columns;
    SkepBuilder **builders = skep_new_unset(arena, SkepBuilder *, n_columns);
    for (size_t column = 0; column < n_columns; column++) {
        builders[column] = skep_builder_new(arena, skep_type(SKEP_TYPE_STRING));
        skep_builder_reserve(builders[column], partitions.n);
    }
    for (size_t i = 0; i < partitions.n; i++) {
        const char **texts = skep_partition_texts(arena, table, partitions.items[i].name);
        for (size_t column = 0; column < n_columns; column++)
            skep_builder_append_text(
                builders[column],
                strcmp(texts[column], SKEP_NULL_PARTITION) == 0 ? NULL : texts[column]);
    }
    SkepBatch batch = { partitions.n, n_columns, skep_new_unset(arena, SkepVector, n_columns) };
    for (size_t column = 0; column < n_columns; column++)
        batch.columns[column] = *builders[column]->vector;
    return batch;
}

bool skep_partition_values(SkepContext *context, const SkepTable *table,
                           SkepPartitionList partitions, SkepBatch *values, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList inputs = { 0 };
    SkepExprList casts = { 0 };
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        const SkepField *column = &skep_table_partition_columns(table)[i];
        const SkepExpr *text =
            skep_attribute_new(context, column->name, skep_type(SKEP_TYPE_STRING), true);
        const SkepExpr *cast = skep_cast_new_in_mode(
            context, SKEP_MODE_ANSI, text, skep_type_without_lengths(arena, column->type), error);
        if (cast == NULL)
            return false;
        skep_exprs_add(arena, &inputs, text);
        skep_exprs_add(arena, &casts, cast);
    }
    const SkepProgram *program = skep_program_new(context, casts, inputs, error);
    SkepBatch texts = batch_of_texts(arena, table, partitions);
    *values = (SkepBatch){ texts.n_rows, casts.n, skep_new_array(arena, SkepVector, casts.n) };
    return program != NULL &&
           skep_evaluate(skep_evaluator_new(program, arena), arena, &texts, values->columns, error);
}

const char *skep_partition_respell(SkepContext *context, const SkepField *column, const char *text,
                                   GError **error)
{
    SkepVector value;
    if (text[0] == '\0')
        return SKEP_NULL_PARTITION;
    if (!skep_partition_value(context, column, text, &value, error))
        return NULL;
    if (skep_vector_is_null(&value, 0))
        return SKEP_NULL_PARTITION;
    g_autoptr(GString) spelled = g_string_new(NULL);
    skep_value_append_text(spelled, &value, 0, SKEP_TEXT_CAST, context->time_zone);
    return skep_arena_strdup(context->arena, spelled->str);
}

const char *skep_partition_folder(SkepArena *arena, const SkepTable *table,
                                  const SkepPartition *partition)
{
    if (partition->location == NULL)
        return skep_arena_printf(arena, "%s/%s", table->location, partition->name);
    if (partition->location[0] != '.')
        return partition->location;
    return skep_arena_printf(arena, "%s%s", table->location, partition->location + 1);
}

const char *skep_partition_location(SkepArena *arena, const SkepTable *table, const char *name,
                                    const char *folder)
{
    size_t length = strlen(table->location);
    if (!skep_path_is_within(folder, table->location) || folder[length] != '/')
        return folder;
    if (strcmp(folder + length + 1, name) == 0)
        return NULL;
    return skep_arena_printf(arena, ".%s", folder + length);
}

typedef struct {
    SkepContext *context;
    SkepFileSystem *fs;
    const SkepTable *table;
    const char **texts;
    GHashTable *folders; /* by the partitions' names */
    SkepPartitionList *partitions;
} Recovery;

static bool add_recovered(Recovery *recovery, const char *folder, GError **error)
{
    SkepArena *arena = recovery->context->arena;
    const char *name = skep_partition_name(arena, recovery->table, recovery->texts);
    const char *other = g_hash_table_lookup(recovery->folders, name);
    if (other != NULL)
        return skep_fail(error, SKEP_ERROR_PARTITIONS_ALREADY_EXIST,
                         "The folders %s and %s both stand for the partition %s. Move their files "
                         "into one.",
                         other, folder, name);
    g_hash_table_insert(recovery->folders, (char *) name, (char *) folder);
    SkepPartition partition = {
        .name = name,
        .location = skep_partition_location(arena, recovery->table, name, folder),
        .created = recovery->context->now,
    };
    skep_partitions_add(arena, recovery->partitions, partition);
    return true;
}

static bool recover_under(Recovery *recovery, const char *folder, size_t depth, GError **error)
{
    SkepContext *context = recovery->context;
    if (depth == recovery->table->n_partition_columns)
        return add_recovered(recovery, folder, error);
    const SkepField *column = &skep_table_partition_columns(recovery->table)[depth];
    SkepFileStatusList entries;
    if (!skep_context_check(context, error) ||
        !skep_fs_list(recovery->fs, context->arena, folder, &entries, error))
        return false;
    for (const SkepFileStatus *entry = entries.items; entry < entries.items + entries.n; entry++) {
        const char *name = strrchr(entry->path, '/') + 1;
        const char *sign = strchr(name, '=');
        if (!entry->is_directory || sign == NULL)
            continue;
        const char *key = skep_arena_strndup(context->arena, name, (size_t) (sign - name));
        if (!skep_identifier_equal(skep_partition_unescape(context->arena, key), column->name))
            continue;
        recovery->texts[depth] = skep_partition_respell(
            context, column, skep_partition_unescape(context->arena, sign + 1), error);
        if (recovery->texts[depth] == NULL ||
            !recover_under(recovery, entry->path, depth + 1, error))
            return false;
    }
    return true;
}

bool skep_partitions_recover(SkepContext *context, SkepFileSystem *fs, const SkepTable *table,
                             SkepPartitionList *partitions, GError **error)
{
    *partitions = (SkepPartitionList){ 0 };
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    Recovery recovery = {
        .context = context,
        .fs = fs,
        .table = table,
        .texts = skep_new_array(context->arena, const char *, table->n_partition_columns),
        .folders = folders,
        .partitions = partitions,
    };
    SkepFileStatus root;
    recovery.fs = skep_fs_survey(context, fs, &table->location, 1, error);
    return recovery.fs != NULL &&
           skep_fs_probe(recovery.fs, context->arena, table->location, &root, error) &&
           (!root.is_directory || recover_under(&recovery, table->location, 0, error));
}
