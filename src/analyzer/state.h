/* state.h - what the analyzer's rules share, and the rules themselves. */
#pragma once

#include "analyzer/analyzer.h"
#include "plan/syntax.h"

/* A view or a function whose text is being analyzed, or is about to be stored. */
typedef struct SkepDefinition {
    bool is_function;
    const char *database; /* NULL for a session's temporary one */
    const char *name;
    bool temporary;
    bool being_created;
    const struct SkepDefinition *user; /* the definition that mentions this one, or NULL */
} SkepDefinition;

typedef struct SkepScope SkepScope;

/* One run of the batches. The text of each view and function has a run of its own. */
typedef struct {
    SkepSessionCatalog *catalog; /* first, for the rules that a catalog adds */
    SkepContext *context;
    SkepArena *arena;
    const SkepDefinition *definition; /* NULL for a plain statement */
    const SkepScope *parameters;      /* of the table function whose body this is */
    bool reads_tables;                /* or views, here or in a function that it calls */
    bool mentions_file_metadata;      /* and so its scans get that column */
    bool gives_value;                 /* this is the body of a scalar function */
    GHashTable *sql_functions;        /* a SkepFunction for each that is called, by name */
    SkepIdMap *cte_columns;           /* a TUPLE of attributes for each CTE resolved so far */
    /* Why resolution gave up. A catalog's rule may yet supply what was missing. */
    GError *unresolved;
} SkepAnalyzer;

SkepAnalyzer skep_analyzer_new(SkepContext *context, SkepSessionCatalog *catalog);
/* The batches, then CheckAnalysis. */
const SkepPlan *skep_analyzer_run(SkepAnalyzer *analyzer, const SkepPlan *parsed, GError **error);

/* Gives a COMMAND the names that IDENTIFIER(expression) stands for. Other plans stay as they are.
 */
const SkepPlan *skep_name_command(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error);

bool skep_check_analysis(SkepAnalyzer *analyzer, const SkepPlan *plan, GError **error);

/* In the order of their batches. */
extern const SkepRule skep_resolve_broadcast_hints;
extern const SkepRule skep_resolve_coalesce_hints;
extern const SkepRule skep_remove_all_hints;
extern const SkepRule skep_lookup_functions;
extern const SkepRule skep_resolve_identifier_clauses;
extern const SkepRule skep_cte_substitution;
extern const SkepRule skep_windows_substitution;
extern const SkepRule skep_eliminate_unions;
extern const SkepRule skep_time_windowing;
extern const SkepRule skep_substitute_unresolved_ordinals;
extern const SkepRule skep_resolve_relations;
extern const SkepRule skep_resolve_random_seed;
extern const SkepRule skep_resolve_query;
extern const SkepRule skep_resolve_sql_functions;
extern const SkepRule skep_pull_out_nondeterministic;

extern const SkepRule skep_handle_null_inputs_for_udf;
extern const SkepRule skep_fix_nullability;
extern const SkepRule skep_update_outer_references;
extern const SkepRule skep_cleanup_aliases;
