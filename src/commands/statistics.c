/* statistics.c - ANALYZE. What it finds is only shown; the optimizer looks at the files. */
#include "catalog/statement.h"
#include "commands/drafts.h"
#include "commands/report.h"
#include "commands/rewrite.h"
#include "vector/value_text.h"

/* Aggregates, and the key under which each one's value is kept. */
typedef struct {
    SkepArena *arena;
    SkepExprList aggregates;
    SkepNameList keys;
} Measures;

static void measure(Measures *measures, const char *column, const char *fact, const SkepExpr *value)
{
    skep_exprs_add(measures->arena, &measures->aggregates, value);
    skep_names_add(measures->arena, &measures->keys,
                   column == NULL ? fact
                                  : skep_column_statistic_key(measures->arena, column, fact));
}

static void measure_column(Measures *measures, const SkepField *field)
{
    SkepArena *arena = measures->arena;
    const char *name = field->name;
    const SkepExpr *column = skep_draft_name(arena, name);
    const SkepExpr *length = skep_literal_integer(arena, skep_type(SKEP_TYPE_INT),
                                                  skep_physical_size(field->type->physical));
    if (field->type->physical == SKEP_PHYSICAL_STRING) {
        length = skep_draft_call(arena, "length", column, NULL);
    } else {
        measure(measures, name, "min", skep_draft_call(arena, "min", column, NULL));
        measure(measures, name, "max", skep_draft_call(arena, "max", column, NULL));
    }
    const SkepExpr *is_null = skep_draft_call(arena, "isnull", column, NULL);
    measure(measures, name, "num_nulls",
            skep_draft_call(arena, "count", skep_draft_when(arena, is_null, is_null), NULL));
    measure(measures, name, "distinct_count",
            skep_draft_call(arena, "approx_count_distinct", column, NULL));
    measure(measures, name, "avg_col_len",
            skep_draft_call(arena, "ceil", skep_draft_call(arena, "avg", length, NULL), NULL));
    measure(measures, name, "max_col_len", skep_draft_call(arena, "max", length, NULL));
}

static bool measure_columns(Measures *measures, const SkepCommand *command, const SkepTable *table,
                            GError **error)
{
    const SkepType *schema = table->schema;
    for (size_t i = 0; i < (command->all_columns ? schema->n_fields : command->column_names.n);
         i++) {
        const char *name =
            command->all_columns ? schema->fields[i].name : command->column_names.parts[i];
        ptrdiff_t index = skep_schema_find(schema, name);
        if (index < 0)
            return skep_fail(error, SKEP_ERROR_COLUMN_NOT_FOUND, "The table %s has no column `%s`.",
                             skep_table_quote(measures->arena, table), name);
        if (schema->fields[index].type->id >= SKEP_TYPE_INTERVAL)
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__ANALYZE_UNSUPPORTED_COLUMN_TYPE,
                             "The column `%s` is of a type that has no statistics.", name);
        measure_column(measures, &schema->fields[index]);
    }
    return true;
}

static bool scan_table(SkepRewrite *reading, const SkepCommand *command, SkepOptions *statistics,
                       GError **error)
{
    SkepContext *context = reading->call->context;
    SkepArena *arena = context->arena;
    Measures measures = { arena };
    measure(&measures, NULL, "numRows",
            skep_draft_call(arena, "count", skep_literal_boolean(arena, true), NULL));
    const SkepPlan *scan = skep_rewrite_scan(reading, false, error);
    if (scan == NULL || !measure_columns(&measures, command, reading->table, error))
        return false;
    const SkepRows *row = skep_collect_draft(
        reading->call, skep_draft_aggregate(context, scan, NULL, measures.aggregates), error);
    for (size_t i = 0; row != NULL && i < measures.keys.n; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        const SkepVector *value = row->columns[i].vector;
        if (skep_vector_is_null(value, 0))
            g_string_append(text, "NULL");
        else
            skep_value_append_text(text, value, 0, SKEP_TEXT_CAST, context->time_zone);
        *statistics = skep_properties_with(arena, *statistics, measures.keys.items[i],
                                           skep_arena_strdup(arena, text->str));
    }
    return row != NULL;
}

static bool analyze(SkepCommandCall *call, const SkepPlan *plan, const SkepTable *found,
                    GError **error)
{
    SkepArena *arena = call->context->arena;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepTable *table = skep_reserve_table(transaction, found, error);
    SkepRewrite reading;
    if (table == NULL || !skep_rewrite_begin(&reading, call, transaction, plan, found, error))
        return false;
    uint64_t size = 0;
    for (size_t i = 0; i < reading.relation->n_files; i++)
        size += reading.relation->files[i].status.identity.size;
    const char *size_text = skep_arena_printf(arena, "%" G_GUINT64_FORMAT, size);
    if (g_strcmp0(skep_properties_get(table->statistics, "totalSize"), size_text) != 0)
        table->statistics = skep_properties_with(arena, (SkepOptions){ 0 }, "totalSize", size_text);
    bool scans = !plan->command->no_scan && plan->command->partition.n == 0;
    return (!scans || scan_table(&reading, plan->command, &table->statistics, error)) &&
           skep_commit_table(transaction, table, error);
}

bool skep_run_analyze_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepPartitionClause *clause = &plan->command->partition;
    const SkepTable *table = skep_command_target(call, plan->command, SKEP_ACCEPT_ANY, error);
    SkepPartitionSpec spec;
    SkepPartitionList matching = { 0 };
    if (table != NULL && (table->temporary || table->kind == SKEP_TABLE_VIEW))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__ANALYZE_VIEW,
                         "%s is a view, which has no statistics.",
                         skep_table_quote(call->context->arena, table));
    if (table == NULL || !skep_partition_spec_read(call->context, table, clause, &spec, error) ||
        (spec.n_given > 0 && !skep_list_matching_partitions(call->catalog, call->context, table,
                                                            &spec, &matching, error)))
        return false;
    if (spec.n_given > 0 && matching.n == 0)
        return skep_fail_partition_not_found(error, call->context->arena, table, clause);
    return analyze(call, plan, table, error);
}

bool skep_run_analyze_tables(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    const char *database = skep_qualify_database(context, plan->command->name, error);
    SkepTableList tables;
    if (database == NULL ||
        skep_session_catalog_get_database(call->catalog, call->context, database, error) == NULL ||
        !skep_session_catalog_list_tables(call->catalog, context, database, &tables, error))
        return false;
    for (size_t i = 0; i < tables.n; i++) {
        if (tables.items[i]->kind != SKEP_TABLE_VIEW &&
            !analyze(call, plan, tables.items[i], error))
            return false;
    }
    return true;
}
