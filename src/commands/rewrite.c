/* rewrite.c - replacing some of a table's files by others, and OPTIMIZE, which does only that. */
#include "commands/rewrite.h"

#include "analyzer/analyzer.h"
#include "catalog/statement.h"
#include "commands/drafts.h"

bool skep_rewrite_begin(SkepRewrite *rewrite, SkepCommandCall *call, SkepTransaction *transaction,
                        const SkepPlan *plan, const SkepTable *table, GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepStatement *statement = skep_statement_get(call->catalog, call->context);
    *rewrite = (SkepRewrite){ call, transaction, table };
    if (skep_reserve_table(transaction, table, error) == NULL)
        return false;
    skep_statement_stop_pruning(statement);
    rewrite->relation = skep_statement_open_whole(statement, table, error);
    if (rewrite->relation == NULL ||
        !skep_session_catalog_list_files(call->catalog, call->context, plan, error))
        return false;
    rewrite->qualifier = plan->command->alias != NULL ? (SkepName){ &plan->command->alias, 1 }
                                                      : skep_table_name(arena, table);
    rewrite->replaced = skep_new_array(arena, bool, rewrite->relation->n_files);
    rewrite->write = skep_table_write_new(
        &(SkepTableWrite){ .call = call, .transaction = transaction, .table = table });
    return true;
}

/* A file's number is one more partition value. */
const SkepPlan *skep_rewrite_scan(const SkepRewrite *rewrite, bool replaced_only, GError **error)
{
    SkepContext *context = rewrite->call->context;
    SkepArena *arena = context->arena;
    const SkepRelation *whole = rewrite->relation;
    const SkepType *integer = skep_type(SKEP_TYPE_INT);
    size_t n_fields = whole->schema->n_fields;
    SkepField *fields = skep_new_unset(arena, SkepField, n_fields + 1);
    memcpy(fields, whole->schema->fields, n_fields * sizeof *fields);
    fields[n_fields] = (SkepField){ SKEP_FILE_COLUMN, integer, true };

    SkepDataFile *files = skep_new_unset(arena, SkepDataFile, whole->n_files);
    SkepRelation *relation = skep_arena_copy(arena, whole, sizeof *whole);
    relation->schema = skep_type_struct(arena, fields, n_fields + 1);
    relation->n_partition_columns++;
    relation->files = files;
    relation->n_files = 0;
    relation->state = NULL;
    if (replaced_only) /* text that a lenient read skips would be lost with the old file */
        relation->options = skep_properties_with(arena, whole->options, "mode", "FAILFAST");
    for (size_t i = 0; i < whole->n_files; i++) {
        if (replaced_only && !rewrite->replaced[i])
            continue;
        SkepVector *values = skep_new_unset(arena, SkepVector, relation->n_partition_columns);
        for (size_t column = 0; column < whole->n_partition_columns; column++)
            values[column] = whole->files[i].partition_values[column];
        values[whole->n_partition_columns] = *skep_literal_integer(arena, integer, i)->value;
        files[relation->n_files] = whole->files[i];
        files[relation->n_files++].partition_values = values;
    }
    const SkepPlan *scan = skep_read_relation(
        context, relation, skep_table_name(arena, rewrite->table), SKEP_NO_SPAN, error);
    return scan == NULL ? NULL : skep_draft_alias(arena, scan, rewrite->qualifier);
}

bool skep_rewrite_replaces_any(const SkepRewrite *rewrite)
{
    return memchr(rewrite->replaced, true, rewrite->relation->n_files) != NULL;
}

const SkepRows *skep_collect_draft(SkepCommandCall *call, const SkepPlan *draft, GError **error)
{
    const SkepPlan *analyzed = skep_analyze(call->context, call->catalog, draft, error);
    return analyzed == NULL ? NULL : call->collect_query(call, analyzed, error);
}

bool skep_rewrite_run(SkepRewrite *rewrite, const SkepPlan *analyzed, SkepExprList values,
                      GError **error)
{
    SkepContext *context = rewrite->call->context;
    const SkepType *schema = rewrite->write->table->schema;
    SkepExprList columns = { 0 };
    for (size_t i = 0; i < schema->n_fields; i++)
        skep_exprs_add(context->arena, &columns,
                       skep_alias_new(context, values.items[i], schema->fields[i].name));
    return skep_table_write_run(
        rewrite->write, skep_plan_over(context->arena, SKEP_PLAN_PROJECT, columns, analyzed),
        error);
}

/* An external table may declare only some of the columns that its files have. */
static bool check_no_further_columns(const SkepRewrite *rewrite, const SkepDataFile *listed,
                                     GError **error)
{
    const SkepRelation *relation = rewrite->relation;
    const SkepFormat *format = relation->common_format ? relation->common_format : relation->format;
    if (listed->format != NULL)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "%s is not in its table's format, so it cannot be rewritten. INSERT "
                         "OVERWRITE gives a partition that format.",
                         listed->status.path);
    if (rewrite->table->kind != SKEP_TABLE_EXTERNAL || !format->columnar)
        return true;
    g_autoptr(SkepFile) file = relation->open_file(relation, listed, error);
    SkepFooter *footer = file ? format->read_footer(format, file, relation->options, error) : NULL;
    if (footer == NULL)
        return false;
    bool has_more = footer->schema->n_fields > skep_table_n_data_columns(rewrite->table);
    format->free_footer(footer);
    return !has_more ||
           skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                     "%s has more columns than the table, and rewriting it would lose them.",
                     listed->status.path);
}

bool skep_rewrite_publish(SkepRewrite *rewrite, GError **error)
{
    if (!skep_table_write_finish(rewrite->write, error) ||
        !skep_transaction_lock(rewrite->transaction, error))
        return false;
    /* Two partitions may share a folder, and then a file's rows belong to both. */
    g_autoptr(GHashTable) gone = g_hash_table_new(g_str_hash, g_str_equal);
    const SkepRelation *relation = rewrite->relation;
    for (size_t i = 0; i < relation->n_files; i++) {
        const char *path = relation->files[i].status.path;
        gpointer was_replaced = NULL;
        if (g_hash_table_lookup_extended(gone, path, NULL, &was_replaced) &&
            (was_replaced != NULL || rewrite->replaced[i]))
            return skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                             "%s belongs to two partitions, so it cannot be rewritten.", path);
        g_hash_table_insert(gone, (char *) path, GINT_TO_POINTER(rewrite->replaced[i]));
        if (rewrite->replaced[i] &&
            !(check_no_further_columns(rewrite, &relation->files[i], error) &&
              skep_table_set_aside(rewrite->transaction, rewrite->table, path, error)))
            return false;
    }
    return skep_table_writes_publish(&rewrite->write, 1, error);
}

static bool mark_matching_files(SkepRewrite *rewrite, const SkepExpr *condition, GError **error)
{
    SkepContext *context = rewrite->call->context;
    memset(rewrite->replaced, condition == NULL, rewrite->relation->n_files);
    if (condition == NULL)
        return true;
    const SkepPlan *scan = skep_rewrite_scan(rewrite, false, error);
    if (scan == NULL)
        return false;
    const SkepRows *files = skep_collect_draft(
        rewrite->call,
        skep_draft_aggregate(context, skep_draft_filter(context->arena, scan, condition),
                             skep_draft_name(context->arena, SKEP_FILE_COLUMN),
                             (SkepExprList){ 0 }),
        error);
    for (size_t i = 0; files != NULL && i < skep_rows_count(files); i++)
        rewrite->replaced[skep_vector_integer(files->columns[0].vector, i)] = true;
    return files != NULL;
}

/* Keeps marked only the small files of partitions that have more of them than buckets. */
static void keep_mergeable_files(SkepRewrite *rewrite)
{
    const SkepRelation *relation = rewrite->relation;
    uint64_t small_size = (uint64_t) skep_settings_number(rewrite->call->context->settings,
                                                          &skep_setting_target_file_size) /
                          2;
    for (size_t first = 0, end = 0; first < relation->n_files; first = end) {
        size_t n_small = 0;
        for (; end < relation->n_files &&
               relation->files[end].partition_values == relation->files[first].partition_values;
             end++) {
            rewrite->replaced[end] &= relation->files[end].status.identity.size < small_size;
            n_small += rewrite->replaced[end];
        }
        if (n_small <= (size_t) MAX(rewrite->table->n_buckets, 1))
            memset(rewrite->replaced + first, false, end - first);
    }
}

bool skep_run_optimize(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *table = skep_command_target(call, plan->command, SKEP_ACCEPT_TABLE, error);
    SkepRewrite rewrite;
    if (table == NULL || !skep_rewrite_begin(&rewrite, call, transaction, plan, table, error) ||
        !mark_matching_files(&rewrite, plan->command->condition, error))
        return false;
    keep_mergeable_files(&rewrite);
    if (!skep_rewrite_replaces_any(&rewrite))
        return true;
    rewrite.write->n_files = 1;
    const SkepPlan *scan = skep_rewrite_scan(&rewrite, true, error);
    return scan != NULL && skep_rewrite_run(&rewrite, scan, scan->output, error) &&
           skep_rewrite_publish(&rewrite, error) && skep_transaction_commit(transaction, error);
}
