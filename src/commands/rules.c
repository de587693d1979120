/* rules.c - the analyzer's rules for writes: DEFAULT, and shaping a query to its table. */
#include "commands/rules.h"

#include "commands/clauses.h"
#include "commands/field_order.h"
#include "commands/information_schema.h"
#include "commands/privileges.h"
#include "commands/system_tables.h"
#include "commands/targets.h"
#include "functions/bind.h"
#include "functions/cast/assignment.h"

/* An INSERT's table, and which of its columns each of the query's goes to. */
typedef struct {
    SkepSessionCatalog *catalog;
    SkepContext *context;
    const SkepInsert *insert;
    const SkepTable *table;
    SkepPartitionSpec spec;
    size_t *columns; /* by position, or by the column list */
    size_t n_columns;
} Destination;

static const SkepExpr *static_value(const Destination *destination, size_t column)
{
    size_t n_data_columns = skep_table_n_data_columns(destination->table);
    return column < n_data_columns ? NULL : destination->spec.values[column - n_data_columns];
}

static bool add_named_column(Destination *destination, const char *name, bool *taken,
                             GError **error)
{
    SkepArena *arena = destination->context->arena;
    const SkepTable *table = destination->table;
    ptrdiff_t column = skep_schema_find(table->schema, name);
    if (column < 0 && destination->insert->by_name)
        return skep_fail(error, SKEP_ERROR_INCOMPATIBLE_DATA_FOR_TABLE__EXTRA_COLUMNS,
                         "The table %s has no column %s.", skep_table_quote(arena, table),
                         skep_identifier_quote(arena, name));
    if (column < 0)
        return skep_fail_column_not_found(error, arena, table->schema, name);
    if (static_value(destination, (size_t) column) != NULL)
        return skep_fail(error, SKEP_ERROR_STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST,
                         "The column %s already has its value from PARTITION.",
                         skep_identifier_quote(arena, name));
    if (taken[column])
        return skep_fail(error, SKEP_ERROR_COLUMN_ALREADY_EXISTS, "The column %s is given twice.",
                         skep_identifier_quote(arena, name));
    taken[column] = true;
    destination->columns[destination->n_columns++] = (size_t) column;
    return true;
}

/* `query` has no columns until it is resolved, and so BY NAME gives none until then. */
static bool find_destination(SkepRuleCall *call, const SkepInsert *insert, const SkepPlan *query,
                             Destination *destination, GError **error)
{
    *destination = (Destination){ skep_rule_catalog(call), call->context, insert };
    const SkepTable *table = skep_find_target(destination->catalog, call->context, insert->table,
                                              insert->span, SKEP_ACCEPT_WRITABLE, error);
    if (table == NULL || !skep_partition_spec_read(call->context, table, &insert->partition,
                                                   &destination->spec, error))
        return false;
    size_t n_fields = table->schema->n_fields;
    destination->table = table;
    destination->columns = skep_new_unset(call->arena, size_t, n_fields);
    bool *taken = skep_new_array(call->arena, bool, n_fields);
    size_t n_names = insert->by_name ? query->output.n : insert->column_names.n;
    for (size_t i = 0; i < n_names; i++) {
        const char *name =
            insert->by_name ? query->output.items[i]->name : insert->column_names.parts[i];
        if (!add_named_column(destination, name, taken, error))
            return false;
    }
    for (size_t column = 0; column < n_fields && n_names == 0 && !insert->by_name; column++) {
        if (static_value(destination, column) == NULL)
            destination->columns[destination->n_columns++] = column;
    }
    return true;
}

/* DEFAULT. */

bool skep_expr_is_default(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_NAME && expr->path.n == 1 &&
           skep_identifier_equal(expr->path.parts[0], "default");
}

typedef struct {
    SkepRuleCall *call;
    const SkepCommand *command;
    const Destination *destination; /* NULL for SET VARIABLE */
} Defaults;

static bool find_default(const SkepExpr *expr, void *found)
{
    if (skep_expr_is_default(expr))
        *(const SkepExpr **) found = expr;
    return true;
}

static const SkepExpr *default_at(const Defaults *defaults, size_t position,
                                  const SkepExpr *written, GError **error)
{
    const Destination *destination = defaults->destination;
    SkepSessionCatalog *catalog = skep_rule_catalog(defaults->call);
    SkepContext *context = defaults->call->context;
    ptrdiff_t column = -1;
    if (destination == NULL && position < defaults->command->targets.n)
        return skep_variable_default(catalog, context, defaults->command->targets.items[position],
                                     error);
    if (destination != NULL && destination->insert->by_name && written->kind == SKEP_EXPR_ALIAS)
        column = skep_schema_find(destination->table->schema, written->name);
    else if (destination != NULL && position < destination->n_columns)
        column = (ptrdiff_t) destination->columns[position];
    if (column < 0) /* there are too many columns, which is reported later */
        return skep_literal_null(context->arena, skep_type(SKEP_TYPE_NULL));
    return skep_column_default(catalog, context, destination->table, (size_t) column, error);
}

static bool fill_row(const Defaults *defaults, SkepExprList *row, GError **error)
{
    SkepArena *arena = defaults->call->arena;
    SkepExprList filled = { 0 };
    for (size_t i = 0; i < row->n; i++) {
        const SkepExpr *item = row->items[i];
        const SkepExpr *found = NULL;
        skep_expr_visit(item, SKEP_HAS(SKEP_EXPR_NAME), find_default, (void *) &found);
        if (found != NULL && found != skep_expr_without_alias(item))
            return skep_fail_at(error, SKEP_ERROR_DEFAULT_PLACEMENT_INVALID, found->span,
                                "DEFAULT has to stand alone, and not in an expression.");
        const SkepExpr *value = found == NULL ? item : default_at(defaults, i, item, error);
        if (value == NULL)
            return false;
        if (found != NULL && item->kind == SKEP_EXPR_ALIAS)
            value = skep_alias_as(arena, value, item);
        skep_exprs_add(arena, &filled, value);
    }
    *row = filled;
    return true;
}

static const SkepPlan *fill_query(const Defaults *defaults, const SkepPlan *query, GError **error)
{
    SkepArena *arena = defaults->call->arena;
    SkepExprList exprs = query->exprs;
    if (query->resolved || !skep_plan_has(query, SKEP_HAS(SKEP_EXPR_NAME)))
        return query;
    switch (query->kind) {
    case SKEP_PLAN_PROJECT:
        return fill_row(defaults, &exprs, error) ? skep_plan_with_exprs(arena, query, exprs) : NULL;
    case SKEP_PLAN_INLINE_TABLE:
        exprs = skep_exprs_copy(arena, exprs);
        for (size_t i = 0; i < exprs.n; i++) {
            SkepExprList row = exprs.items[i]->children;
            if (!fill_row(defaults, &row, error))
                return NULL;
            exprs.items[i] = skep_expr_with_children(arena, exprs.items[i], row);
        }
        return skep_plan_with_exprs(arena, query, exprs);
    case SKEP_PLAN_ALIAS:
    case SKEP_PLAN_SORT:
    case SKEP_PLAN_LIMIT:
    case SKEP_PLAN_WITH:
    case SKEP_PLAN_UNRESOLVED_WITH: {
        size_t last = query->children.n - 1;
        const SkepPlan *child = fill_query(defaults, skep_plan_child(query, last), error);
        return child == NULL ? NULL : skep_plan_with_child(arena, query, last, child);
    }
    default:
        return query;
    }
}

static const SkepPlan *resolve_defaults(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    bool inserts = command->kind == SKEP_COMMAND_INSERT;
    if (!inserts && command->kind != SKEP_COMMAND_SET_VARIABLE)
        return plan;
    for (size_t i = 0; i < plan->children.n; i++) {
        const SkepPlan *query = skep_plan_child(plan, i);
        Destination destination;
        Defaults defaults = { call, command, inserts ? &destination : NULL };
        if (inserts && command->inserts[i].to_directory)
            continue;
        if (inserts && !find_destination(call, &command->inserts[i], query, &destination, error))
            return NULL;
        query = fill_query(&defaults, query, error);
        if (query == NULL)
            return NULL;
        plan = skep_plan_with_child(call->arena, plan, i, query);
    }
    return plan;
}

static const SkepRule resolve_defaults_rule = {
    .name = "ResolveColumnDefault",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_COMMAND),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_COMMAND),
    .unresolved_only = true,
    .apply = resolve_defaults,
};

/* Shaping. */

static bool check_arity(const Destination *destination, const SkepPlan *query, GError **error)
{
    if (query->output.n == destination->n_columns)
        return true;
    SkepCondition condition =
        query->output.n > destination->n_columns
            ? SKEP_ERROR_INSERT_COLUMN_ARITY_MISMATCH__TOO_MANY_DATA_COLUMNS
            : SKEP_ERROR_INSERT_COLUMN_ARITY_MISMATCH__NOT_ENOUGH_DATA_COLUMNS;
    if (destination->spec.n_given > 0)
        condition = SKEP_ERROR_INSERT_PARTITION_COLUMN_ARITY_MISMATCH;
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t i = 0; i < destination->n_columns; i++)
        g_string_append_printf(expected, "%s`%s`", i > 0 ? ", " : "",
                               destination->table->schema->fields[destination->columns[i]].name);
    return skep_fail_at(error, condition, destination->insert->span,
                        "Cannot write to %s: the data has %zu columns, where %zu are needed: %s.",
                        skep_table_quote(destination->context->arena, destination->table),
                        query->output.n, destination->n_columns, expected->str);
}

static const SkepExpr *shape_column(const Destination *destination, size_t column,
                                    const SkepExpr *given, GError **error)
{
    const SkepField *field = &destination->table->schema->fields[column];
    if (static_value(destination, column) != NULL)
        return static_value(destination, column);
    if (given == NULL)
        return skep_column_default(destination->catalog, destination->context, destination->table,
                                   column, error);
    if (destination->insert->by_name)
        given = skep_order_fields_by_name(destination->catalog, destination->context, given, field,
                                          error);
    if (given == NULL)
        return NULL;
    return skep_assignment_new(destination->context, given,
                               skep_type_all_nullable(destination->context->arena, field->type),
                               field->name, error);
}

static const SkepPlan *shape_query(SkepRuleCall *call, const SkepInsert *insert,
                                   const SkepPlan *query, GError **error)
{
    if (insert->replace_where != NULL || insert->format.options.n > 0) {
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, insert->span,
                       "INSERT with REPLACE WHERE, or WITH options, is not supported.");
        return NULL;
    }
    Destination destination;
    if (!find_destination(call, insert, query, &destination, error) ||
        !check_arity(&destination, query, error))
        return NULL;
    const SkepType *schema = destination.table->schema;
    const SkepExpr **given = skep_new_array(call->arena, const SkepExpr *, schema->n_fields);
    for (size_t i = 0; i < destination.n_columns; i++)
        given[destination.columns[i]] = query->output.items[i];
    SkepExprList columns = { 0 };
    for (size_t column = 0; column < schema->n_fields; column++) {
        const SkepExpr *value = shape_column(&destination, column, given[column], error);
        if (value == NULL)
            return NULL;
        skep_exprs_add(call->arena, &columns,
                       skep_alias_new(call->context, value, schema->fields[column].name));
    }
    return skep_plan_over(call->arena, SKEP_PLAN_PROJECT, columns, query);
}

static const SkepPlan *shape_inserts(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    if (command->kind != SKEP_COMMAND_INSERT || !plan->resolved)
        return plan;
    for (size_t i = 0; i < command->n_inserts; i++) {
        if (command->inserts[i].to_directory)
            continue;
        const SkepPlan *query =
            shape_query(call, &command->inserts[i], skep_plan_child(plan, i), error);
        if (query == NULL)
            return NULL;
        plan = skep_plan_with_child(call->arena, plan, i, query);
    }
    return plan;
}

static const SkepRule shape_inserts_rule = {
    .name = "PreprocessTableInsertion",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_COMMAND),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_COMMAND),
    .apply = shape_inserts,
};

const SkepAnalyzerExtension skep_command_rules = {
    .resolution = SKEP_RULES(&skep_resolve_information_schema, &skep_resolve_system_tables,
                             &resolve_defaults_rule),
    .post_hoc = SKEP_RULES(&shape_inserts_rule),
    .check = skep_check_privileges,
};
