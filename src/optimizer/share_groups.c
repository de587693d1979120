/* share_groups.c - makes one CTE of the GROUPs that group the same rows by the same keys.
 *
 * It computes the aggregates of all of them in one pass. */
#include "optimizer/common_tables.h"
#include "optimizer/properties.h"
#include "optimizer/rules.h"
#include "optimizer/same_rows.h"

/* Each GROUP is compared with at most this many others. */
#define MAX_FAMILIES 128

typedef struct {
    const SkepPlan *model;
    SkepExprList aggregates; /* of all members, over the model's input */
    size_t n_members;
    const SkepPlan *definition;
} Family;

typedef struct {
    Family *family;
    size_t *places; /* of its aggregates among the family's */
} Member;

typedef struct {
    SkepOptimizer *optimizer;
    SkepArena *arena;
    Family families[MAX_FAMILIES];
    size_t n_families;
    GHashTable *members; /* by plan */
    SkepPlanList definitions;
    bool found_any;
} Sharing;

static void add_member(Sharing *sharing, Family *family, const SkepPlan *group,
                       const SkepIdMap *counterparts)
{
    SkepArena *arena = sharing->arena;
    SkepExprList aggregates = skep_group_aggregates(group);
    Member *member = skep_new(arena, Member);
    *member = (Member){ family, skep_new_unset(arena, size_t, aggregates.n) };
    for (size_t i = 0; i < aggregates.n; i++) {
        const SkepExpr *aggregate = skep_expr_without_alias(aggregates.items[i]);
        member->places[i] = skep_find_or_add_named(
            sharing->optimizer, &family->aggregates,
            skep_expr_substitute(arena, aggregate, counterparts), aggregate->name);
    }
    family->n_members++;
    g_hash_table_insert(sharing->members, (void *) group, member);
}

static bool is_shareable(const SkepPlan *group)
{
    SkepExprList aggregates = skep_group_aggregates(group);
    for (size_t i = 0; i < aggregates.n; i++) {
        if (skep_expr_without_alias(aggregates.items[i])->call.distinct)
            return false;
    }
    return !skep_plan_has(group, SKEP_HAS_NONDETERMINISTIC);
}

static bool find_families(const SkepPlan *plan, void *data)
{
    Sharing *sharing = data;
    if (plan->kind != SKEP_PLAN_GROUP || !is_shareable(plan))
        return plan->kind != SKEP_PLAN_RECURSION;
    for (size_t i = 0; i < sharing->n_families; i++) {
        const SkepPlan *model = sharing->families[i].model;
        if (model->n_keys != plan->n_keys || model->depth != plan->depth)
            continue;
        SkepIdMap *counterparts = skep_id_map_new(sharing->arena);
        if (skep_give_same_rows(sharing->optimizer, skep_plan_child(model, 0),
                                skep_plan_child(plan, 0), counterparts) &&
            skep_give_same_values(sharing->arena, skep_group_keys(model), skep_group_keys(plan),
                                  counterparts)) {
            add_member(sharing, &sharing->families[i], plan, counterparts);
            sharing->found_any = true;
            return false;
        }
    }
    if (sharing->n_families < MAX_FAMILIES) {
        Family *family = &sharing->families[sharing->n_families++];
        *family = (Family){ .model = plan };
        add_member(sharing, family, plan, skep_id_map_new(sharing->arena));
    }
    return true;
}

static const SkepPlan *read_shared(void *state, const SkepPlan *plan);

static const SkepPlan *definition_of(Sharing *sharing, Family *family)
{
    if (family->definition != NULL)
        return family->definition;
    const SkepPlan *group =
        skep_group_new(sharing->arena, skep_group_keys(family->model), family->aggregates,
                       read_shared(sharing, skep_plan_child(family->model, 0)));
    family->definition =
        skep_common_table_new(sharing->optimizer, skep_copy_plan(sharing->optimizer, group));
    skep_plans_add(sharing->arena, &sharing->definitions, family->definition);
    return family->definition;
}

static const SkepPlan *read_shared(void *state, const SkepPlan *plan)
{
    Sharing *sharing = state;
    SkepArena *arena = sharing->arena;
    const Member *member = g_hash_table_lookup(sharing->members, plan);
    if (member == NULL || member->family->n_members == 1)
        return skep_map_children(sharing->optimizer, plan, read_shared, sharing);
    const SkepPlan *definition = definition_of(sharing, member->family);
    SkepExprList columns = skep_build_columns_like(sharing->optimizer, definition->output);
    SkepExprList named = { 0 };
    for (size_t i = 0; i < plan->exprs.n; i++) {
        size_t place = i < plan->n_keys ? i : plan->n_keys + member->places[i - plan->n_keys];
        skep_exprs_add(arena, &named,
                       skep_alias_as(arena, columns.items[place], plan->exprs.items[i]));
    }
    return skep_project_new(arena, named, skep_common_table_read(arena, definition, columns));
}

static const SkepPlan *share_groups(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    Sharing sharing = { .optimizer = call->owner, .arena = call->arena, .members = members };
    skep_plan_visit(plan, SKEP_HAS_PLAN(SKEP_PLAN_GROUP), find_families, &sharing);
    if (sharing.found_any) {
        SkepCommonTables tables = skep_common_tables_of(call->arena, read_shared(&sharing, plan));
        for (size_t i = 0; i < sharing.definitions.n; i++)
            skep_plans_add(call->arena, &tables.definitions, sharing.definitions.items[i]);
        plan = skep_common_tables_to_plan(call->owner, tables);
    }
    return skep_rule_result(call->owner, plan, error);
}

const SkepRule skep_share_groups = {
    .name = "ShareGroups",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_GROUP),
    .needs = SKEP_HAS_PLAN(SKEP_PLAN_SCAN),
    .whole_plan = true,
    .optional = true,
    .apply = share_groups,
};
