/* select_list.c - resolves and names the items of a select list, with its stars, generators and
 * lateral column aliases. */
#include "analyzer/rewrite.h"
#include "analyzer/select.h"
#include "plan/describe.h"

void skep_select_init(SkepSelect *select, SkepAnalyzer *analyzer, const SkepScope *outer,
                      const SkepPlan *input)
{
    *select = (SkepSelect){ .context = analyzer->context,
                            .arena = analyzer->arena,
                            .input = input,
                            .scope = skep_scope_new(analyzer, outer, input->output),
                            .defined = skep_id_map_new(analyzer->arena) };
}

const SkepExpr *skep_name_item(SkepContext *context, const SkepExpr *written,
                               const SkepExpr *resolved)
{
    SkepArena *arena = context->arena;
    const SkepExpr *value = skep_trim_aliases(arena, resolved);
    /* The parser may use one subquery in two places, so its ids are not unique. */
    if (resolved->kind == SKEP_EXPR_ALIAS) {
        SkepExpr named = *resolved;
        named.id = written->resolved ? named.id : skep_context_new_id(context);
        return skep_alias_as(arena, value, &named);
    }

    const char *name;
    bool calls_function =
        written->kind == SKEP_EXPR_NAME && written->path.n == 1 && resolved->kind == SKEP_EXPR_CALL;
    if (written->kind == SKEP_EXPR_NAME && !calls_function)
        name = written->path.parts[written->path.n - 1];
    else if (resolved->kind == SKEP_EXPR_OUTER)
        name = resolved->name;
    else
        name = skep_expr_column_name(arena, resolved);
    return skep_generated_alias(context, value, name);
}

static bool find_lateral_alias(SkepSelect *select, const SkepExpr *name, const SkepExpr **found,
                               GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (skep_columns_find(select->context, &select->aliases, name, found, &cause))
        return true;
    if (g_error_matches(cause, SKEP_ERROR, SKEP_ERROR_AMBIGUOUS_REFERENCE))
        skep_fail_at(error, SKEP_ERROR_AMBIGUOUS_LATERAL_COLUMN_ALIAS, name->span,
                     "More than one earlier item of the select list is called %s.",
                     skep_name_quote(select->arena, name->path));
    else
        g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* A column of the input hides an earlier item's alias. */
static bool find_in_list(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                         GError **error)
{
    SkepSelect *select = scope->clause;
    if (!skep_columns_find(scope->context, scope->input, name, found, error))
        return false;
    if (*found != NULL)
        return true;
    if (!find_lateral_alias(select, name, found, error))
        return false;
    if (*found == NULL)
        return true;
    if (scope->in_aggregate)
        return skep_fail_at(error,
                            SKEP_ERROR_UNSUPPORTED_FEATURE__LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC,
                            name->span, "An aggregate cannot read the lateral column alias %s.",
                            skep_name_quote(scope->arena, name->path));
    select->reads_aliases = true;
    if ((*found)->kind == SKEP_EXPR_ATTRIBUTE &&
        skep_id_map_get(select->defined, (*found)->id)->kind == SKEP_EXPR_ALIAS) {
        SkepExpr draft = **found;
        draft.name = skep_arena_printf(scope->arena, "lateralAliasReference(%s)", draft.name);
        *found = skep_expr_new(scope->arena, &draft);
    }
    return true;
}

static void add_item(SkepSelect *select, const SkepExpr *item)
{
    skep_exprs_add(select->arena, &select->items, item);
    if (item->kind != SKEP_EXPR_ALIAS)
        return;
    skep_id_map_put(select->defined, item->id, item);
    /* Just repeating an earlier alias, an outer column or a variable defines no name. */
    const SkepExpr *value = skep_expr_child(item, 0);
    bool repeats = value->kind == SKEP_EXPR_ATTRIBUTE || value->kind == SKEP_EXPR_OUTER ||
                   (value->kind == SKEP_EXPR_LITERAL && value->name != NULL);
    if (!item->generated || !repeats)
        skep_columns_add(select->arena, &select->aliases,
                         skep_expr_to_attribute(select->arena, item));
}

static bool add_generator(SkepSelect *select, const SkepExpr *written, const SkepExpr *call,
                          GError **error)
{
    SkepName names = { 0 };
    if (written->kind == SKEP_EXPR_MULTI_ALIAS)
        names = written->path;
    else if (written->kind == SKEP_EXPR_ALIAS)
        names = (SkepName){ &written->name, 1 };
    if (skep_reads_any(call, select->defined))
        return skep_fail_at(error,
                            SKEP_ERROR_UNSUPPORTED_FEATURE__LATERAL_COLUMN_ALIAS_IN_GENERATOR,
                            call->span, "A generator cannot read a lateral column alias.");
    const SkepPlan *generate =
        skep_generate_new(select->context, call, names, select->input, error);
    if (generate == NULL)
        return false;
    skep_plans_add(select->arena, &select->generators, generate);
    select->aggregates |= skep_expr_has(call, SKEP_HAS(SKEP_EXPR_AGGREGATE));
    for (size_t i = 0; i < generate->columns.n; i++) {
        const SkepExpr *column = generate->columns.items[i];
        skep_exprs_add(select->arena, &select->items, column);
        skep_id_map_put(select->defined, column->id, column);
        skep_columns_add(select->arena, &select->aliases, column);
    }
    return true;
}

static bool add_star(SkepSelect *select, const SkepExpr *star, GError **error)
{
    SkepExprList columns = { 0 };
    if (!skep_expand_star(&select->scope, star, &columns, error))
        return false;
    for (size_t i = 0; i < columns.n; i++) {
        const SkepExpr *column = columns.items[i];
        add_item(select, column->kind == SKEP_EXPR_ATTRIBUTE
                             ? column
                             : skep_name_item(select->context, column, column));
    }
    return true;
}

static bool add_written(SkepSelect *select, const SkepScope *scope, const SkepExpr *written,
                        GError **error)
{
    if (written->kind == SKEP_EXPR_STAR)
        return add_star(select, written, error);
    bool has_names = written->kind == SKEP_EXPR_MULTI_ALIAS;
    const SkepExpr *resolved =
        skep_resolve_expr(scope, has_names ? skep_expr_child(written, 0) : written, error);
    if (resolved == NULL)
        return false;

    const SkepExpr *value = skep_expr_without_alias(resolved);
    if (skep_is_generator(value))
        return add_generator(select, written, skep_trim_aliases(select->arena, value), error);
    if (skep_expr_has(value, SKEP_HAS_GENERATOR))
        return skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GENERATOR__NESTED_IN_EXPRESSIONS,
                            written->span, "A generator cannot be nested in an expression: %s.",
                            skep_quote_expr(select->arena, value));
    if (has_names)
        return skep_fail_at(error, SKEP_ERROR_MULTI_ALIAS_WITHOUT_GENERATOR, written->span,
                            "%s is no generator, and cannot have a list of aliases.",
                            skep_quote_expr(select->arena, value));
    select->aggregates |= skep_expr_has(value, SKEP_HAS(SKEP_EXPR_AGGREGATE));
    bool is_input = resolved->kind == SKEP_EXPR_ATTRIBUTE &&
                    skep_id_map_get(select->defined, resolved->id) == NULL;
    add_item(select, is_input ? resolved : skep_name_item(select->context, written, resolved));
    return true;
}

bool skep_select_resolve_list(SkepSelect *select, SkepExprList written, GError **error)
{
    SkepScope scope = select->scope;
    scope.find = find_in_list;
    scope.clause = select;
    for (size_t i = 0; i < written.n; i++) {
        if (!add_written(select, &scope, written.items[i], error))
            return false;
    }
    return true;
}

/* A key that grouping sets may make NULL, or whose maps are sorted, is not the input's column. */
static const SkepExpr *detach_from_input(SkepSelect *select, const SkepExpr *item)
{
    bool changes = select->grouping_sets.n > 0 ||
                   (select->aggregates && skep_type_contains(item->type, SKEP_TYPE_MAP));
    if (!changes || skep_id_map_get(select->defined, item->id) != NULL)
        return item;
    SkepExpr named = *item;
    named.id = skep_context_new_id(select->context);
    item = skep_alias_as(select->arena, item, &named);
    skep_id_map_put(select->defined, item->id, item);
    return item;
}

void skep_select_finish_list(SkepSelect *select)
{
    select->n_visible = select->items.n;
    for (size_t i = 0; i < select->items.n; i++) {
        const SkepExpr *item =
            detach_from_input(select, skep_select_match_keys(select, select->items.items[i]));
        const SkepExpr *column = skep_expr_to_attribute(select->arena, item);
        if (select->grouping_sets.n > 0) {
            SkepExpr draft = *column;
            draft.nullable = true;
            column = skep_expr_new(select->arena, &draft);
        }
        select->items.items[i] = item;
        skep_columns_add(select->arena, &select->output, column);
    }
}
