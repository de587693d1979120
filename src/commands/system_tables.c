/* system_tables.c - resolves the tables of the database `system`. */
#include "commands/system_tables.h"

#include "catalog/authority.h"
#include "commands/drafts.h"
#include "commands/rules.h"
#include "parser/parser.h"

SkepNameList skep_system_table_names(const SkepSessionCatalog *catalog, SkepArena *arena)
{
    SkepNameList names = { 0 };
    for (size_t i = 0; catalog->system != NULL && i < catalog->system->n; i++)
        skep_names_add(arena, &names, catalog->system->items[i].name);
    return names;
}

static const SkepPlan *read_table(SkepRuleCall *call, const SkepSystemTable *table, GError **error)
{
    SkepSessionCatalog *catalog = skep_rule_catalog(call);
    const SkepType *schema =
        skep_parse_schema(call->context, table->columns, strlen(table->columns), error);
    if (schema == NULL)
        return NULL;
    SkepRowWriter row = { call->arena, skep_rows_new(call->arena, schema) };
    SkepSystemCall filling = { catalog->system->owner, call->context,
                               skep_is_administrator(catalog, call->context), &row };
    if (!table->fill(&filling, error))
        return NULL;
    return skep_plan_of_listing(call->context, row.rows, SKEP_SYSTEM_DATABASE, table->name);
}

static const SkepPlan *resolve(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    const SkepSystemTables *tables = skep_rule_catalog(call)->system;
    SkepQualifiedName name;
    if (tables == NULL || plan->path.n == 0 ||
        !skep_qualify_name(call->context, plan->path, &name, NULL) ||
        strcmp(name.database, SKEP_SYSTEM_DATABASE) != 0)
        return plan;
    for (size_t i = 0; i < tables->n; i++) {
        if (strcmp(tables->items[i].name, name.name) == 0)
            return read_table(call, &tables->items[i], error);
    }
    return plan;
}

const SkepRule skep_resolve_system_tables = {
    .name = "ResolveSystemTables",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve,
};
