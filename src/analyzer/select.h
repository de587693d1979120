/* select.h - one SELECT while it is resolved.
 *
 * The select list, GROUP BY, HAVING, QUALIFY and ORDER BY refer to each other, so all are resolved
 * before any of their nodes is built. The later clauses read only items of the list, and add
 * unseen items for whatever else they need.
 *
 * Order: list, keys, clauses, build. */
#pragma once

#include "analyzer/resolver.h"
#include "analyzer/rewrite.h"

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    const SkepPlan *input;
    SkepScope scope; /* over the input */

    SkepExprList items; /* ATTRIBUTEs and ALIASes */
    SkepExprIndex item_index;
    size_t n_visible;
    SkepColumns output;      /* of the visible items */
    SkepColumns aliases;     /* of those that later items may read */
    SkepIdMap *defined;      /* the ALIASes among the items, and the generators' columns */
    SkepPlanList generators; /* GENERATE nodes, over the input for now */
    bool reads_aliases;
    bool closed; /* no item may be added, as above DISTINCT */

    bool aggregates;
    SkepExprList keys;
    SkepExprIndex key_index;
    SkepExprList grouping_sets; /* a TUPLE of keys for each; empty for a plain GROUP BY */
    const SkepExpr *having;
} SkepSelect;

void skep_select_init(SkepSelect *select, SkepAnalyzer *analyzer, const SkepScope *outer,
                      const SkepPlan *input);
bool skep_select_resolve_list(SkepSelect *select, SkepExprList written, GError **error);
/* `n_listed` keys stand before GROUPING SETS, and belong to no set. */
bool skep_select_resolve_keys(SkepSelect *select, SkepExprList written, size_t n_listed,
                              GError **error);
static inline bool skep_select_is_key(SkepSelect *select, const SkepExpr *expr)
{
    return skep_index_find(select->arena, &select->key_index, select->keys, expr) >= 0;
}

/* With GROUP BY a + b, turns b + a into that key. */
const SkepExpr *skep_select_match_keys(const SkepSelect *select, const SkepExpr *expr);
/* Ends the visible items. */
void skep_select_finish_list(SkepSelect *select);

/* Of HAVING or QUALIFY. */
const SkepExpr *skep_select_resolve_condition(SkepSelect *select, const SkepExpr *written,
                                              GError **error);
/* Of ORDER BY, SORT BY or DISTRIBUTE BY. */
bool skep_select_resolve_order(SkepSelect *select, SkepExprList written, SkepExprList *resolved,
                               GError **error);

/* The plan that gives all the items, after HAVING. */
const SkepPlan *skep_select_build(SkepSelect *select, GError **error);

/* An ALIAS over the resolved expression, with the name that was written or else Spark's. */
const SkepExpr *skep_name_item(SkepContext *context, const SkepExpr *written,
                               const SkepExpr *resolved);

/* Expands ROLLUP, CUBE and GROUPING SETS, whose expressions are resolved, into the select's keys
 * and sets. */
bool skep_select_expand_grouping(SkepSelect *select, SkepExprList elements, size_t n_listed,
                                 GError **error);
const SkepPlan *skep_group_by_new(SkepArena *arena, SkepExprList keys, SkepExprList results,
                                  const SkepPlan *child);
/* An AGGREGATE of `results` over an EXPAND of the select's input. */
const SkepPlan *skep_aggregate_grouping_sets(SkepSelect *select, SkepExprList results,
                                             GError **error);
