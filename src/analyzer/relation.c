/* relation.c - ResolveRelations: names in FROM become scans of tables and files, or views. */
#include "analyzer/definition.h"
#include "analyzer/file_metadata.h"
#include "analyzer/padding.h"
#include "types/lengths.h"

const SkepPlan *skep_read_relation(SkepContext *context, const SkepRelation *relation,
                                   SkepName name, SkepSpan span, GError **error)
{
    if (relation == NULL)
        return NULL;
    SkepPlan draft = { .kind = SKEP_PLAN_SCAN, .span = span, .path = name };
    for (size_t i = 0; i < relation->schema->n_fields; i++) {
        const SkepField *field = &relation->schema->fields[i];

        const SkepExpr column = {
            .kind = SKEP_EXPR_ATTRIBUTE,
            .id = skep_context_new_id(context),
            .name = field->name,
            .type = skep_type_without_lengths(context->arena, field->type),
            .origin = field,
            .nullable = true, /* other programs write these files too, whatever NOT NULL says */
        };
        skep_exprs_add(context->arena, &draft.columns, skep_expr_new(context->arena, &column));
    }
    draft.scan = (SkepScanInfo){ relation, draft.columns };
    return skep_pad_scanned_columns(context, skep_plan_new(context->arena, &draft), error);
}

static SkepOptions written_options(SkepArena *arena, const SkepPlan *plan, SkepOptions base)
{
    SkepPropertyList written =
        plan->syntax != NULL ? plan->syntax->options : (SkepPropertyList){ 0 };
    SkepOption *options = skep_new_array(arena, SkepOption, written.n + base.n);
    size_t n = 0;
    for (; n < written.n; n++)
        options[n] = (SkepOption){ written.items[n].key,
                                   written.items[n].value != NULL ? written.items[n].value : "" };
    for (size_t i = 0; i < base.n; i++) {
        if (skep_options_get((SkepOptions){ options, written.n }, base.items[i].key) == NULL)
            options[n++] = base.items[i];
    }
    return (SkepOptions){ options, n };
}

static const SkepRelation *open_table(SkepAnalyzer *analyzer, const SkepPlan *plan,
                                      const SkepTable *table, GError **error)
{
    const SkepRelation *relation =
        skep_session_catalog_open_table(analyzer->catalog, analyzer->context, table, error);
    if (relation == NULL || plan->syntax == NULL || plan->syntax->options.n == 0)
        return relation;
    SkepRelation *copy = skep_arena_copy(analyzer->arena, relation, sizeof *relation);
    copy->options = written_options(analyzer->arena, plan, relation->options);
    copy->state = NULL;
    return copy;
}

static const SkepPlan *read_table(SkepAnalyzer *analyzer, const SkepPlan *plan,
                                  const SkepTable *table, GError **error)
{
    SkepArena *arena = analyzer->arena;
    if (table->temporary &&
        !skep_check_temporary_use(analyzer, "view", table->name, plan->span, error))
        return NULL;
    SkepName name = skep_table_name(arena, table);
    const SkepPlan *rows =
        table->kind == SKEP_TABLE_VIEW
            ? skep_expand_view(analyzer, table, plan->span, error)
            : skep_read_relation(analyzer->context, open_table(analyzer, plan, table, error), name,
                                 plan->span, error);
    if (table->kind != SKEP_TABLE_VIEW)
        rows = skep_add_file_metadata(analyzer, rows, error);
    if (rows == NULL)
        return NULL;
    return skep_plan_new(arena, &(SkepPlan){ .kind = SKEP_PLAN_ALIAS,
                                             .span = plan->span,
                                             .children = skep_plans_of(arena, rows, NULL),
                                             .path = name,
                                             .is_view = table->kind == SKEP_TABLE_VIEW });
}

/* A name that means nothing stays, for the catalog's rules or CheckAnalysis. */
static const SkepPlan *find_relation(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error)
{
    SkepContext *context = analyzer->context;
    SkepName name = plan->path;
    bool may_be_path = name.n == 2 && skep_format_find(name.parts[0], NULL) != NULL;
    /* Or a table of that name, in a database called like a format, would take the files' place. */
    bool is_path = may_be_path && strchr(name.parts[1], '/') != NULL;
    const SkepTable *table = NULL;
    if (!is_path &&
        !skep_session_catalog_find_table(analyzer->catalog, context, name,
                                         skep_sees_temporary_objects(analyzer), &table, error))
        return NULL;
    if (table != NULL)
        return read_table(analyzer, plan, table, error);
    if (!may_be_path)
        return plan;
    const SkepRelation *files = skep_session_catalog_open_path(
        analyzer->catalog, context, name.parts[0], name.parts[1],
        written_options(analyzer->arena, plan, (SkepOptions){ 0 }), error);
    return skep_add_file_metadata(
        analyzer, skep_read_relation(context, files, name, plan->span, error), error);
}

static const SkepPlan *resolve_relation(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepAnalyzer *analyzer = call->owner;
    analyzer->reads_tables = true;
    const SkepPlan *resolved = find_relation(analyzer, plan, error);
    if (resolved == NULL)
        skep_error_locate(error, plan->span);
    return resolved;
}

const SkepRule skep_resolve_relations = {
    .name = "ResolveRelations",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve_relation,
};

static const SkepPlan *resolve_random_seed(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    if (plan->syntax == NULL)
        return plan;
    SkepPlan draft = *plan;
    draft.syntax = NULL;
    draft.sample.seed = g_random_int();
    return skep_plan_new(call->arena, &draft);
}

/* A sample keeps one seed, however often the optimizer copies it. */
const SkepRule skep_resolve_random_seed = {
    .name = "ResolveRandomSeed",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_SAMPLE),
    .walk = SKEP_BOTTOM_UP,
    .unresolved_only = true,
    .apply = resolve_random_seed,
};
