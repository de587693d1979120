/* analyzer.c - the analyzer's batches: the only place that orders its rules. */
#include "analyzer/definition.h"
#include "analyzer/file_metadata.h"
#include "plan/command.h"

const SkepSetting skep_setting_analyzer_max_iterations = {
    .name = "spark.sql.analyzer.maxIterations",
    .type = SKEP_SETTING_INTEGER,
    .default_value = "100",
    .minimum = 1,
    .maximum = 100000,
    .doc = "How often a batch of the analyzer may run over a plan that keeps changing.",
};

static const SkepRule *const no_rules[] = { NULL };

static size_t count_rules(const SkepRule *const *rules)
{
    size_t n = 0;
    while (rules[n] != NULL)
        n++;
    return n;
}

static const SkepRule *const *concat_rules(SkepArena *arena, const SkepRule *const *first,
                                           const SkepRule *const *second)
{
    size_t n_first = count_rules(first);
    size_t n_second = count_rules(second);
    const SkepRule **rules = skep_new_array(arena, const SkepRule *, n_first + n_second + 1);
    memcpy(rules, first, n_first * sizeof *rules);
    memcpy(rules + n_first, second, n_second * sizeof *rules);
    return rules;
}

static const SkepPlan *run_batches(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error)
{
    const SkepAnalyzerExtension *added = skep_session_catalog_get_extension(analyzer->catalog);
    const SkepRule *const *resolution =
        concat_rules(analyzer->arena,
                     SKEP_RULES(&skep_resolve_relations, &skep_resolve_random_seed,
                                &skep_resolve_query, &skep_resolve_sql_functions),
                     added != NULL && added->resolution != NULL ? added->resolution : no_rules);
    const SkepRuleBatch batches[] = {
        { "Hints", SKEP_FIXED_POINT,
          SKEP_RULES(&skep_resolve_broadcast_hints, &skep_resolve_coalesce_hints,
                     &skep_remove_all_hints) },
        { "Simple Sanity Check", SKEP_ONCE, SKEP_RULES(&skep_lookup_functions) },
        { "Substitution", SKEP_FIXED_POINT,
          SKEP_RULES(&skep_resolve_identifier_clauses, &skep_cte_substitution,
                     &skep_windows_substitution, &skep_eliminate_unions,
                     &skep_substitute_unresolved_ordinals, &skep_time_windowing) },
        { "Resolution", SKEP_FIXED_POINT, resolution },
        { "Post-Hoc Resolution", SKEP_ONCE,
          added != NULL && added->post_hoc != NULL ? added->post_hoc : no_rules },
        { "Nondeterministic", SKEP_ONCE, SKEP_RULES(&skep_pull_out_nondeterministic) },
        { "UDF", SKEP_ONCE, SKEP_RULES(&skep_handle_null_inputs_for_udf) },
        { "FixNullability", SKEP_ONCE, SKEP_RULES(&skep_fix_nullability) },
        { "Subquery", SKEP_ONCE, SKEP_RULES(&skep_update_outer_references) },
        { "Cleanup", SKEP_FIXED_POINT, SKEP_RULES(&skep_cleanup_aliases) },
    };
    const SkepRuleExecutor executor = {
        .batches = batches,
        .n_batches = G_N_ELEMENTS(batches),
        .max_iterations = (int) skep_settings_number(analyzer->context->settings,
                                                     &skep_setting_analyzer_max_iterations),
        .limit_is_error = true,
    };
    SkepRuleCall call = { analyzer->context, analyzer->arena, analyzer };
    return skep_rule_executor_run(&executor, &call, plan, error);
}

SkepAnalyzer skep_analyzer_new(SkepContext *context, SkepSessionCatalog *catalog)
{
    return (SkepAnalyzer){ .catalog = catalog,
                           .context = context,
                           .arena = context->arena,
                           .cte_columns = skep_id_map_new(context->arena) };
}

static bool check_plan(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error)
{
    const SkepAnalyzerExtension *added = skep_session_catalog_get_extension(analyzer->catalog);
    return skep_check_analysis(analyzer, plan, error) &&
           (added == NULL || added->check(analyzer->catalog, analyzer->context, plan, error));
}

const SkepPlan *skep_analyzer_run(SkepAnalyzer *analyzer, const SkepPlan *parsed, GError **error)
{
    analyzer->mentions_file_metadata = skep_mentions_file_metadata(parsed);
    const SkepPlan *plan = run_batches(analyzer, parsed, error);
    if (plan != NULL && !check_plan(analyzer, plan, error))
        plan = NULL;
    g_clear_error(&analyzer->unresolved);
    return plan;
}

/* Describes the view that a statement is about to store; false if it stores none. */
static bool describe_new_view(SkepAnalyzer *analyzer, const SkepPlan *plan, SkepDefinition *view)
{
    const SkepCommand *command = plan->kind == SKEP_PLAN_COMMAND ? plan->command : NULL;
    if (command == NULL || command->name.n == 0 ||
        (command->kind != SKEP_COMMAND_CREATE_VIEW &&
         command->kind != SKEP_COMMAND_ALTER_VIEW_QUERY))
        return false;

    SkepName name = command->name;
    *view = (SkepDefinition){ .name = name.parts[name.n - 1],
                              .temporary = command->temporary || command->global,
                              .being_created = true };
    if (command->global)
        view->database = SKEP_GLOBAL_TEMPORARY_DATABASE;
    else if (!command->temporary)
        view->database = name.n > 1 ? name.parts[name.n - 2] : analyzer->context->database;

    /* ALTER VIEW does not say of which kind the view is. The command reports a missing one. */
    const SkepTable *old = NULL;
    if (command->kind == SKEP_COMMAND_ALTER_VIEW_QUERY &&
        skep_session_catalog_find_table(analyzer->catalog, analyzer->context, name, true, &old,
                                        NULL) &&
        old != NULL) {
        view->database = old->database;
        view->temporary = old->temporary;
    }
    if (command->kind == SKEP_COMMAND_CREATE_VIEW && !command->or_replace)
        view->name = ""; /* nothing is replaced, so no cycle can close */
    return true;
}

const SkepPlan *skep_analyze(SkepContext *context, SkepSessionCatalog *catalog,
                             const SkepPlan *parsed, GError **error)
{
    SkepAnalyzer analyzer = skep_analyzer_new(context, catalog);
    parsed = skep_name_command(&analyzer, parsed, error);
    if (parsed == NULL)
        return NULL;
    SkepDefinition view;
    if (describe_new_view(&analyzer, parsed, &view))
        analyzer.definition = &view;
    return skep_analyzer_run(&analyzer, parsed, error);
}

const SkepExpr *skep_analyze_expression(SkepContext *context, SkepSessionCatalog *catalog,
                                        const SkepExpr *parsed, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepPlan *row = skep_one_row_new(arena);
    SkepExprList item = skep_exprs_of(arena, skep_alias_new(context, parsed, "value"), NULL);
    const SkepPlan *plan =
        skep_analyze(context, catalog, skep_plan_over(arena, SKEP_PLAN_PROJECT, item, row), error);
    return plan == NULL ? NULL : skep_query_to_value(arena, plan);
}
