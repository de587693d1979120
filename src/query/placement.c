/* placement.c - whether a statement runs here or on the cluster. */
#include "query/placement.h"

#include "analyzer/analyzer.h"
#include "catalog/authority.h"
#include "catalog/statement.h"
#include "parser/parser.h"
#include "plan/command.h"
#include "query/stages.h"

typedef enum {
    TARGET_LOCAL,
    TARGET_AUTO,
    TARGET_CLUSTER,
} Target;

static const char *const targets[] = { "local", "auto", "cluster", NULL };

const SkepSetting skep_setting_target = {
    .name = "skep.execution.target",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "local",
    .choices = targets,
    .doc = "Where statements run. Under auto, a read goes to skep.cluster.url if it scans more "
           "than skep.cluster.threshold or needs what Skep lacks, and a write never does.",
};

const SkepSetting skep_setting_cluster_threshold = {
    .name = "skep.cluster.threshold",
    .type = SKEP_SETTING_BYTES,
    .default_value = "100GB",
    .doc = "Under skep.execution.target=auto, the most that a query may scan here: the size of "
           "its partitions' files, times the share of their columns that it reads.",
};

static Target target_of(const SkepQueryExecution *execution)
{
    const SkepSettings *settings = execution->context->settings;
    Target target = (Target) skep_settings_number(settings, &skep_setting_target);
    bool is_moot = target == TARGET_AUTO && !skep_has_cluster(settings);
    return is_moot || !execution->may_hand_over ? TARGET_LOCAL : target;
}

static bool is_command(const SkepPlan *plan, SkepCommandKind kind)
{
    return plan->kind == SKEP_PLAN_COMMAND && plan->command->kind == kind;
}

/* The other commands have the same effect here, since the catalog is shared. */
static bool runs_query(const SkepPlan *parsed)
{
    return parsed->kind != SKEP_PLAN_COMMAND || is_command(parsed, SKEP_COMMAND_INSERT) ||
           (is_command(parsed, SKEP_COMMAND_CREATE_TABLE) && parsed->children.n > 0 &&
            !parsed->command->temporary);
}

/* Its effect would end with the session that is opened for it there. */
static bool changes_session(const SkepPlan *parsed)
{
    static const SkepCommandKind kinds[] = {
        SKEP_COMMAND_USE,          SKEP_COMMAND_SET_CATALOG,       SKEP_COMMAND_CREATE_VIEW_USING,
        SKEP_COMMAND_CACHE_TABLE,  SKEP_COMMAND_DECLARE_VARIABLE,  SKEP_COMMAND_DROP_VARIABLE,
        SKEP_COMMAND_SET_VARIABLE, SKEP_COMMAND_SET_TIME_ZONE,     SKEP_COMMAND_ALTER_VIEW_QUERY,
        SKEP_COMMAND_RENAME_TABLE, SKEP_COMMAND_EXECUTE_IMMEDIATE,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (is_command(parsed, kinds[i]))
            return true;
    }
    return parsed->kind == SKEP_PLAN_COMMAND && parsed->command->temporary;
}

static bool note_own_table(const SkepPlan *plan, void *found)
{
    static const char *const own[] = { SKEP_INFORMATION_SCHEMA, SKEP_SYSTEM_DATABASE,
                                       SKEP_GLOBAL_TEMPORARY_DATABASE };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        if (plan->kind == SKEP_PLAN_ALIAS && plan->path.n > 1 &&
            skep_identifier_equal(plan->path.parts[plan->path.n - 2], own[i]))
            *(const char **) found = own[i];
    }
    return true;
}

/* A path may name other files on the cluster's machines, and Spark has options that Skep does not
 * know. So only tables count as checked. */
static bool is_checked(SkepQueryExecution *execution, const SkepPlacement *placement)
{
    if (placement->analyzed == NULL || !runs_query(placement->parsed))
        return false;
    if (placement->parsed->kind == SKEP_PLAN_COMMAND) {
        const SkepCommand *command = placement->parsed->command;
        const SkepTableClauses *table = &command->table;
        if (table->location != NULL || table->serde != NULL || table->input_format != NULL ||
            table->options.n + table->properties.n > 0)
            return false;
        for (size_t i = 0; i < command->n_inserts; i++) {
            if (command->inserts[i].to_directory || command->inserts[i].format.options.n > 0)
                return false;
        }
    }
    return skep_statement_scans_only_tables(
        skep_statement_get(execution->call.catalog, execution->context), placement->analyzed);
}

static bool may_go(SkepQueryExecution *execution, const SkepPlacement *placement, GError **error)
{
    return is_checked(execution, placement) ||
           skep_authorize_cluster(execution->call.catalog, execution->context, error);
}

static bool add_scanned_bytes(const SkepPlan *plan, void *total)
{
    if (plan->kind != SKEP_PLAN_SCAN)
        return true;
    const SkepRelation *relation = plan->scan.relation;
    double n_bytes = 0;
    for (size_t i = 0; i < relation->n_files; i++)
        n_bytes += (double) relation->files[i].status.identity.size;
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepIdMap *read = skep_id_map_of(arena, plan->columns);
    for (size_t i = 0; i < plan->exprs.n; i++)
        skep_expr_collect_attributes(plan->exprs.items[i], read);
    double share =
        (double) skep_id_map_values(read).n / (double) MAX(relation->schema->n_fields, 1);
    *(double *) total += n_bytes * (relation->format->columnar ? MIN(share, 1) : 1);
    return true;
}

static void place_by_size(SkepQueryExecution *execution, SkepPlacement *placement)
{
    SkepContext *context = execution->context;
    double n_bytes = 0;
    skep_plan_visit(placement->optimized, SKEP_HAS_PLAN(SKEP_PLAN_SCAN), add_scanned_bytes,
                    &n_bytes);
    bool is_large =
        n_bytes > (double) skep_settings_number(context->settings, &skep_setting_cluster_threshold);
    placement->is_remote = is_large && may_go(execution, placement, NULL);
    g_autofree char *size = g_format_size_full((guint64) n_bytes, G_FORMAT_SIZE_IEC_UNITS);
    placement->reason = skep_arena_printf(
        context->arena, "it scans about %s, which is %s %s%s", size, is_large ? "over" : "within",
        skep_setting_cluster_threshold.name,
        is_large && !placement->is_remote ? ", but the user may not send paths or options there"
                                          : "");
}

bool skep_place(SkepQueryExecution *execution, SkepPlacement *placement, GError **error)
{
    SkepContext *context = execution->context;
    *placement = (SkepPlacement){ placement->parsed };
    placement->analyzed = skep_analyze(context, execution->call.catalog, placement->parsed, error);
    if (placement->analyzed == NULL)
        return false;
    Target target = runs_query(placement->parsed) ? target_of(execution) : TARGET_LOCAL;
    const char *own = NULL;
    if (target != TARGET_LOCAL)
        skep_plan_visit(placement->analyzed, SKEP_HAS_PLAN(SKEP_PLAN_ALIAS), note_own_table, &own);
    if (own != NULL) {
        placement->reason = skep_arena_printf(context->arena, "the cluster has no %s", own);
    } else if (target == TARGET_CLUSTER) {
        placement->reason = "skep.execution.target is cluster";
        placement->is_remote = may_go(execution, placement, error);
        return placement->is_remote;
    }
    if (own != NULL || target != TARGET_AUTO)
        return true;
    if (placement->analyzed->kind == SKEP_PLAN_COMMAND) {
        placement->reason = "under auto, a write never goes to the cluster";
        return true;
    }
    placement->optimized = skep_query_optimize(execution, placement->analyzed, error);
    if (placement->optimized != NULL)
        place_by_size(execution, placement);
    return placement->optimized != NULL;
}

static bool starts_with(const SkepQueryExecution *execution, const char *word)
{
    const char *sql = execution->call.sql;
    sql += skep_skip_comments(sql, execution->sql_length);
    return g_ascii_strncasecmp(sql, word, strlen(word)) == 0 && !g_ascii_isalnum(sql[strlen(word)]);
}

static bool is_about_lack(const GError *failure)
{
    return g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_FEATURE_NOT_SUPPORTED) ||
           g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_DATA_SOURCE_NOT_FOUND);
}

/* Class 42 is for syntax, names and types, of which a cluster with extensions knows more. It has
 * the same tables, though, and one that is not found may be hidden from the user. */
static bool cluster_may_know(const SkepPlacement *placement, const GError *failure)
{
    return placement->analyzed == NULL && g_str_has_prefix(skep_error_sqlstate(failure), "42") &&
           failure->code != SKEP_ERROR_TABLE_OR_VIEW_NOT_FOUND &&
           failure->code != SKEP_ERROR_INSUFFICIENT_PERMISSIONS && placement->parsed != NULL &&
           runs_query(placement->parsed);
}

static bool is_worth_trying(const SkepQueryExecution *execution, const SkepPlacement *placement,
                            const GError *failure)
{
    const SkepPlan *parsed = placement->parsed;
    Target target =
        skep_has_cluster(execution->context->settings) ? target_of(execution) : TARGET_LOCAL;
    if (target == TARGET_AUTO)
        return is_about_lack(failure) && (parsed != NULL ? parsed->kind != SKEP_PLAN_COMMAND
                                                         : starts_with(execution, "SELECT"));
    if (target == TARGET_LOCAL)
        return false;
    if (parsed == NULL)
        return !starts_with(execution, "EXPLAIN") &&
               (is_about_lack(failure) || failure->code == SKEP_ERROR_PARSE_SYNTAX_ERROR);
    return !changes_session(parsed) &&
           (is_about_lack(failure) || cluster_may_know(placement, failure));
}

bool skep_place_failed(SkepQueryExecution *execution, SkepPlacement *placement, GError **failure)
{
    if (!is_worth_trying(execution, placement, *failure))
        return false;
    g_autoptr(GError) refusal = NULL;
    if (!may_go(execution, placement, &refusal)) {
        if (is_about_lack(*failure)) {
            g_prefix_error(&refusal, "%s ", (*failure)->message);
            g_clear_error(failure);
            *failure = g_steal_pointer(&refusal);
        }
        return false;
    }
    placement->is_remote = true;
    placement->reason =
        skep_arena_printf(execution->context->arena, "Skep cannot run it: %s", (*failure)->message);
    g_clear_error(failure);
    return true;
}
