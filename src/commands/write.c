/* write.c - runs queries into a table's writer. publish.c puts the files in place. */
#include "commands/write.h"

#include "catalog/partitions.h"
#include "catalog/table_format.h"
#include "functions/bind.h"

static void table_write_end(void *data)
{
    SkepTableWrite *write = data;
    g_clear_pointer(&write->writer, skep_table_writer_free);
    skep_arena_free(write->arena);
}

SkepTableWrite *skep_table_write_new(const SkepTableWrite *draft)
{
    SkepContext *context = draft->call->context;
    SkepTableWrite *write = skep_arena_copy(context->arena, draft, sizeof *draft);
    write->arena = skep_arena_new(context->memory);
    if (write->scope.texts == NULL)
        write->scope.texts =
            skep_new_array(context->arena, const char *, write->table->n_partition_columns);
    return skep_arena_own(context->arena, write, table_write_end);
}

/* If the lookup fails, so will the one at the commit. */
static const char *partition_folder(SkepTableWrite *write, const char *name)
{
    SkepExternalCatalog *external = write->transaction->external;
    SkepPartition partition = { 0 };
    if (name[0] == '\0')
        return write->table->location;
    external->get_partition(external, write->arena, write->table, name, &partition, NULL);
    partition.name = name;
    return skep_partition_folder(write->arena, write->table, &partition);
}

const char *skep_table_write_staging_place(SkepTableWrite *write, const char *partition)
{
    return skep_table_staging_place(write->arena, write->table, partition_folder(write, partition));
}

const char *skep_table_write_choose_target(SkepTableWrite *write, const char *partition, int bucket,
                                           const char *own_name)
{
    const char *name =
        skep_file_namer_next(&write->namer, write->arena, write->table, bucket, own_name);
    return skep_arena_printf(write->arena, "%s/%s", partition_folder(write, partition), name);
}

static const char *staging_place(void *write, const char *partition)
{
    return skep_table_write_staging_place(write, partition);
}

static const char *choose_target(void *write, const char *partition, int bucket)
{
    return skep_table_write_choose_target(write, partition, bucket, NULL);
}

static bool check_writable(const SkepTableWrite *write, GError **error)
{
    const SkepTable *table = write->table;
    SkepArena *arena = write->call->context->arena;
    if (table->n_buckets > 0 && skep_table_is_hive(table))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "Writing to the bucketed Hive table %s is not supported. Create the table "
                         "with USING, or without CLUSTERED BY.",
                         skep_table_quote(arena, table));
    if (table->kind == SKEP_TABLE_EXTERNAL && strpbrk(table->location, "*?[{") != NULL)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_INSERT__MULTI_PATH,
                         "Cannot write to %s, which is a pattern and not one folder.",
                         table->location);
    return true;
}

static bool open_writer(SkepTableWrite *write, GError **error)
{
    SkepContext *context = write->call->context;
    const SkepTable *table = write->table;
    SkepWriteRequest request = {
        .context = context,
        .fs = write->transaction->warehouse->fs,
        .commit = write->transaction->files,
        .format = skep_table_format(table, error),
        .options = skep_table_format_options(context->arena, table),
        .schema = table->schema,
        .n_partition_columns = table->n_partition_columns,
        .bucketed = table->n_buckets > 0,
        .always_file = write->always_file && table->n_partition_columns == 0,
        .n_workers = write->call->n_workers,
        .n_files = write->n_files,
        .staging_place = staging_place,
        .choose_target = choose_target,
        .data = write,
    };
    if (request.format != NULL && check_writable(write, error))
        write->writer = skep_table_writer_new(&request, error);
    return write->writer != NULL;
}

/* What a COALESCE or REPARTITION hint at the top of the query asks for. */
static size_t hinted_file_count(const SkepPlan *plan)
{
    while (plan->kind == SKEP_PLAN_PROJECT || plan->kind == SKEP_PLAN_ALIAS ||
           plan->kind == SKEP_PLAN_SORT || plan->kind == SKEP_PLAN_WITH)
        plan = skep_plan_child(plan, plan->children.n - 1);
    return plan->kind == SKEP_PLAN_REPARTITION ? plan->n_partitions : 0;
}

/* Spark's readers expect a row in the bucket pmod(hash(columns), n). */
static const SkepPlan *with_buckets(SkepContext *context, const SkepTable *table,
                                    const SkepPlan *plan, GError **error)
{
    SkepArena *arena = context->arena;
    SkepExprList keys = { 0 };
    for (size_t i = 0; i < table->bucket_columns.n; i++)
        skep_exprs_add(
            arena, &keys,
            plan->output.items[skep_schema_find(table->schema, table->bucket_columns.parts[i])]);
    const SkepExpr *hash = skep_call_new_in_mode(context, SKEP_MODE_ANSI, "hash", keys, error);
    const SkepExpr *count = skep_literal_integer(arena, skep_type(SKEP_TYPE_INT), table->n_buckets);
    const SkepExpr *bucket = skep_call_new(context, error, "pmod", hash, count, NULL);
    if (bucket == NULL)
        return NULL;
    SkepExprList columns = skep_exprs_copy(arena, plan->output);
    skep_exprs_add(arena, &columns, skep_alias_new(context, bucket, "bucket"));
    return skep_plan_over(arena, SKEP_PLAN_PROJECT, columns, plan);
}

/* The client hears of a failure before the write is freed, and may need the space at once. */
static bool abandon(SkepTableWrite *write)
{
    skep_table_writer_abandon(write->writer);
    return false;
}

bool skep_table_write_run(SkepTableWrite *write, const SkepPlan *analyzed, GError **error)
{
    SkepCommandCall *call = write->call;
    if (write->n_files == 0)
        write->n_files = hinted_file_count(analyzed);
    if (write->writer == NULL && !open_writer(write, error))
        return false;
    if (write->table->n_buckets > 0)
        analyzed = with_buckets(call->context, write->table, analyzed, error);
    SkepSink *sink = skep_table_writer_get_sink(write->writer);
    if (analyzed == NULL || !call->run_query(call, analyzed, sink, error))
        return abandon(write);
    return true;
}

bool skep_table_write_finish(SkepTableWrite *write, GError **error)
{
    if (write->writer != NULL && !skep_table_writer_finish(write->writer, &write->written, error))
        return abandon(write);
    return true;
}

int64_t skep_table_write_count(const SkepTableWrite *write)
{
    return write->writer == NULL ? 0 : skep_table_writer_count_rows(write->writer);
}
