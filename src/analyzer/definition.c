/* definition.c - analyzes the stored text of a view or a function, as it was meant when written. */
#include "analyzer/definition.h"

#include "parser/parser.h"

#define MAX_NESTED_DEFINITIONS 100

bool skep_sees_temporary_objects(const SkepAnalyzer *analyzer)
{
    const SkepDefinition *definition = analyzer->definition;
    return definition == NULL || definition->temporary || definition->being_created;
}

bool skep_check_temporary_use(const SkepAnalyzer *analyzer, const char *kind, const char *name,
                              SkepSpan span, GError **error)
{
    const SkepDefinition *definition = analyzer->definition;
    if (definition == NULL || definition->temporary)
        return true;
    return skep_fail_at(error, SKEP_ERROR_INVALID_TEMP_OBJ_REFERENCE, span,
                        "A permanent %s cannot refer to the temporary %s %s. Make both temporary, "
                        "or both permanent.",
                        definition->is_function ? "function" : "view", kind,
                        skep_identifier_quote(analyzer->arena, name));
}

static bool are_same(const SkepDefinition *a, const SkepDefinition *b)
{
    if (a->is_function != b->is_function || !skep_identifier_equal(a->name, b->name))
        return false;
    if (a->database == NULL || b->database == NULL)
        return a->database == b->database;
    return skep_identifier_equal(a->database, b->database);
}

static bool check_nesting(SkepArena *arena, const SkepDefinition *definition, GError **error)
{
    const char *name = skep_identifier_quote(arena, definition->name);
    size_t depth = 0;
    for (const SkepDefinition *user = definition->user; user != NULL; user = user->user, depth++) {
        if (are_same(user, definition))
            return skep_fail(error,
                             definition->is_function ? SKEP_ERROR_CYCLIC_FUNCTION_REFERENCE
                                                     : SKEP_ERROR_RECURSIVE_VIEW,
                             "The %s %s would refer to itself.",
                             definition->is_function ? "function" : "view", name);
    }
    return depth < MAX_NESTED_DEFINITIONS ||
           skep_fail(error, SKEP_ERROR_VIEW_EXCEED_MAX_NESTED_DEPTH,
                     "Views and functions are nested more than %d deep at %s.",
                     MAX_NESTED_DEFINITIONS, name);
}

typedef struct {
    SkepArena *arena;
    SkepSpan span;
} Relocation;

static const SkepExpr *relocate_expr(const SkepExpr *expr, void *data, GError **error)
{
    const Relocation *relocation = data;
    SkepExpr draft = *expr;
    draft.span = relocation->span;
    return skep_expr_new(relocation->arena, &draft);
}

static const SkepPlan *relocate_exprs(const SkepPlan *plan, void *data, GError **error)
{
    const Relocation *relocation = data;
    return skep_plan_rewrite_exprs(relocation->arena, plan, SKEP_BOTTOM_UP, 0, relocate_expr, data,
                                   error);
}

static const SkepPlan *select_value(SkepContext *context, const SkepExpr *value,
                                    SkepExprList parameters)
{
    SkepArena *arena = context->arena;
    return skep_plan_over(arena, SKEP_PLAN_PROJECT,
                          skep_exprs_of(arena, skep_alias_new(context, value, "value"), NULL),
                          skep_no_rows_new(arena, parameters));
}

const SkepExpr *skep_value_of_text(const SkepPlan *analyzed, GError **error)
{
    if (analyzed->kind == SKEP_PLAN_PROJECT &&
        skep_plan_child(analyzed, 0)->kind == SKEP_PLAN_VALUES)
        return skep_expr_without_alias(analyzed->exprs.items[0]);
    skep_fail(error, SKEP_ERROR_USER_DEFINED_FUNCTIONS__CANNOT_CONTAIN_COMPLEX_FUNCTIONS,
              "A scalar function can have aggregates, windows and generators only in a subquery.");
    return NULL;
}

static const SkepPlan *parse_text(SkepContext *context, const SkepStoredText *stored,
                                  SkepExprList parameters, GError **error)
{
    SkepArena *arena = context->arena;
    size_t length = strlen(stored->text);
    const SkepPlan *plan;
    if (stored->is_expression) {
        const SkepExpr *value = skep_parse_expression(context, stored->text, length, error);
        plan = value == NULL ? NULL : select_value(context, value, parameters);
    } else {
        plan = skep_parse_statement(context, stored->text, length, error);
        if (plan != NULL && stored->is_value)
            plan = select_value(context, skep_query_to_value(arena, plan), parameters);
    }
    if (plan == NULL)
        return NULL;
    if (skep_plan_has(plan, SKEP_HAS_PLAN(SKEP_PLAN_COMMAND))) {
        skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "The stored text is not a query.");
        return NULL;
    }
    /* Errors that rows cause later must point into the statement, not into this text. A literal
     * needs some place to count as an ordinal. */
    Relocation relocation = { arena, stored->span.end > 0 ? stored->span : (SkepSpan){ 1, 1 } };
    return skep_plan_rewrite(arena, plan, SKEP_BOTTOM_UP, 0, relocate_exprs, &relocation, error);
}

static const SkepPlan *analyze_text(SkepAnalyzer *user, const SkepDefinition *definition,
                                    const SkepStoredText *stored, SkepExprList parameters,
                                    GError **error)
{
    const SkepPlan *parsed = parse_text(user->context, stored, parameters, error);
    if (parsed == NULL)
        return NULL;
    SkepAnalyzer analyzer = skep_analyzer_new(user->context, user->catalog);
    SkepScope outer = skep_scope_new(&analyzer, NULL, parameters);
    analyzer.definition = definition;
    analyzer.gives_value = stored->is_value;
    analyzer.parameters = stored->is_value ? NULL : &outer;
    const SkepPlan *plan = skep_analyzer_run(&analyzer, parsed, error);
    user->reads_tables |= analyzer.reads_tables;
    return plan;
}

const SkepPlan *skep_analyze_stored_text(SkepAnalyzer *analyzer, SkepDefinition definition,
                                         const SkepStoredText *stored, SkepExprList parameters,
                                         GError **error)
{
    SkepContext *context = analyzer->context;
    const SkepSettings *own_settings = context->settings;
    const char *own_database = context->database;
    definition.user = analyzer->definition;
    const SkepSettings *settings = NULL;
    if (check_nesting(analyzer->arena, &definition, error) && skep_check_stack(error))
        settings = skep_stored_settings_apply(context, stored->settings, error);

    const SkepPlan *plan = NULL;
    SkepActor *reader = NULL;
    if (settings != NULL &&
        skep_act_for_owner(analyzer->catalog, context, stored->object, &reader, error)) {
        skep_context_use_settings(context, settings);
        if (stored->database != NULL)
            context->database = stored->database;
        SkepVariableScope *scope = g_steal_pointer(&context->variable_scope);
        plan = analyze_text(analyzer, &definition, stored, parameters, error);
        context->variable_scope = scope;
        context->database = own_database;
        skep_context_use_settings(context, own_settings);
        skep_act_as_before(analyzer->catalog, context, reader, error);
    }
    if (plan == NULL)
        skep_error_relocate(error, stored->span);
    return plan;
}
