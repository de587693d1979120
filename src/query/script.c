/* script.c - runs a SQL script on the thread that prepares it.
 *
 * Each statement and condition has a query execution of its own, so a loop's memory does not grow,
 * and each write commits by itself. The script's result is that of its last query. */
#include "plan/script.h"

#include "catalog/variables.h"
#include "query/stages.h"

typedef struct {
    SkepQueryExecution *execution;
    SkepVariableScope *scope;
    const SkepScriptNode *jump; /* the LEAVE or ITERATE that is under way */
    SkepQueryExecution *result; /* whose `call.rows` are those of the last query */
} Run;

static bool run_body(Run *run, const SkepScriptNode *body, GError **error);

/* The caller frees it. A query's rows are in its `call.rows`. */
static SkepQueryExecution *execute(Run *run, const SkepPlan *plan, GError **error)
{
    return skep_query_run_part(run->execution, plan, run->scope, error);
}

static bool run_statement(Run *run, const SkepScriptNode *statement, GError **error)
{
    SkepQueryExecution *part = execute(run, statement->plan, error);
    if (part == NULL)
        return false;
    if (part->gave_query_rows) {
        skep_query_execution_free(run->result);
        run->result = part;
    } else {
        skep_query_execution_free(part);
    }
    return true;
}

/* NULL counts as false. */
static bool test(Run *run, const SkepPlan *condition, bool *holds, GError **error)
{
    g_autoptr(SkepQueryExecution) part = execute(run, condition, error);
    if (part == NULL)
        return false;
    const SkepVector *value = part->call.rows->columns[0].vector;
    if (value->type->id != SKEP_TYPE_BOOLEAN)
        return skep_fail_at(error, SKEP_ERROR_INVALID_BOOLEAN_STATEMENT, condition->span,
                            "A condition must be a BOOLEAN, and this one is %s.",
                            skep_type_sql(part->context->arena, value->type));
    *holds = !skep_vector_is_null(value, 0) && skep_vector_integer(value, 0) != 0;
    return true;
}

static bool run_if(Run *run, const SkepScriptNode *branch, GError **error)
{
    bool holds = false;
    return test(run, branch->plan, &holds, error) &&
           run_body(run, holds ? branch->body : branch->otherwise, error);
}

/* Ends a jump that was meant for `node`, and says whether a loop goes on. */
static bool goes_on(Run *run, const SkepScriptNode *node)
{
    const SkepScriptNode *jump = run->jump;
    if (jump == NULL || jump->target != node)
        return jump == NULL;
    run->jump = NULL;
    return jump->kind == SKEP_SCRIPT_ITERATE;
}

static bool run_loop(Run *run, const SkepScriptNode *loop, GError **error)
{
    for (bool first = true;; first = false) {
        bool is_while = loop->kind == SKEP_SCRIPT_WHILE;
        bool holds = is_while;
        if (loop->plan != NULL && (is_while || !first) && !test(run, loop->plan, &holds, error))
            return false;
        if (holds != is_while)
            return true;
        if (!run_body(run, loop->body, error))
            return false;
        if (!goes_on(run, loop))
            return true;
    }
}

static bool run_for_row(Run *run, const SkepScriptNode *loop, const SkepRows *rows, size_t row,
                        GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepVariableScope scope = { .label = loop->row_name, .outer = run->scope };
    for (size_t i = 0; i < rows->schema->n_fields; i++) {
        SkepVariable column = { .name = skep_identifier_lower(arena, rows->schema->fields[i].name),
                                .value = skep_literal_new(arena, rows->columns[i].vector, row) };
        skep_temporary_put_variable(&scope.variables, &column, true);
    }
    run->scope = &scope;
    bool succeeded = run_body(run, loop->body, error);
    run->scope = scope.outer;
    skep_temporary_clear(&scope.variables);
    return succeeded;
}

static bool run_for(Run *run, const SkepScriptNode *loop, GError **error)
{
    g_autoptr(SkepQueryExecution) query = execute(run, loop->plan, error);
    for (size_t row = 0; query != NULL && row < skep_rows_count(query->call.rows); row++) {
        if (!run_for_row(run, loop, query->call.rows, row, error))
            return false;
        if (!goes_on(run, loop))
            break;
    }
    return query != NULL;
}

static const SkepScriptNode *handler_of(const SkepScriptNode *block, const char *condition)
{
    for (const SkepScriptNode *handler = block->handlers; handler; handler = handler->next) {
        for (size_t i = 0; i < handler->conditions.n; i++) {
            if (strcmp(handler->conditions.parts[i], condition) == 0)
                return handler;
        }
    }
    return NULL;
}

/* The one that names the error most closely. */
static const SkepScriptNode *find_handler(const SkepScriptNode *block, const GError *error)
{
    g_autofree char *class = skep_error_class(error);
    g_autofree char *main_class = g_strndup(class, strcspn(class, "."));
    const char *state = skep_error_sqlstate(error);
    const char *const conditions[] = { class, main_class, state,
                                       g_str_has_prefix(state, "02") ? SKEP_NO_DATA
                                                                     : SKEP_ANY_EXCEPTION };
    const SkepScriptNode *handler = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(conditions) && handler == NULL; i++)
        handler = handler_of(block, conditions[i]);
    return g_str_has_prefix(state, "XX") ? NULL : handler;
}

static bool run_block(Run *run, const SkepScriptNode *block, GError **error)
{
    SkepVariableScope scope = { .label = block->label, .outer = run->scope };
    run->scope = &scope;
    g_autoptr(GError) failure = NULL;
    bool succeeded = run_body(run, block->body, &failure);
    if (!succeeded) {
        const SkepScriptNode *handler = find_handler(block, failure);
        if (handler != NULL)
            succeeded = run_body(run, handler->body, error); /* which fails once it is canceled */
        else
            g_propagate_error(error, g_steal_pointer(&failure));
    }
    run->scope = scope.outer;
    skep_temporary_clear(&scope.variables);
    goes_on(run, block);
    return succeeded;
}

static bool run_node(Run *run, const SkepScriptNode *node, GError **error)
{
    switch (node->kind) {
    case SKEP_SCRIPT_STATEMENT:
        return run_statement(run, node, error);
    case SKEP_SCRIPT_BLOCK:
        return run_block(run, node, error);
    case SKEP_SCRIPT_IF:
        return run_if(run, node, error);
    case SKEP_SCRIPT_WHILE:
    case SKEP_SCRIPT_REPEAT:
        return run_loop(run, node, error);
    case SKEP_SCRIPT_FOR:
        return run_for(run, node, error);
    default:
        run->jump = node;
        return true;
    }
}

static bool run_body(Run *run, const SkepScriptNode *body, GError **error)
{
    for (const SkepScriptNode *node = body; node != NULL && run->jump == NULL; node = node->next) {
        if (!skep_check_stack(error) || !skep_context_check(run->execution->context, error) ||
            !run_node(run, node, error))
            return false;
    }
    return true;
}

bool skep_run_script(SkepQueryExecution *execution, const SkepScriptNode *script,
                     const SkepRows **rows, GError **error)
{
    Run run = { .execution = execution };
    bool succeeded = run_body(&run, script, error);
    *rows = run.result == NULL ? NULL : run.result->call.rows;
    if (run.result != NULL)
        skep_arena_own(execution->context->arena, run.result,
                       (GDestroyNotify) skep_query_execution_free);
    return succeeded;
}
