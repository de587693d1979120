/* rewrite.h - small operations on resolved expressions and plans that many rules need. */
#pragma once

#include "plan/plan.h"

/* Returns what takes the place of `part`, `part` itself to leave it whole, or NULL to go on into
 * its children. */
typedef const SkepExpr *(*SkepPartReplacer)(const SkepExpr *part, void *data);

/* Offers the largest parts first. It does not offer literals below the top, which may be a call's
 * constant arguments, nor the function right under a WINDOW. When the columns that a subquery
 * reads are replaced, its plan follows. */
const SkepExpr *skep_replace_parts(SkepArena *arena, const SkepExpr *expr, SkepPartReplacer replace,
                                   void *data);
/* skep_expr_substitute(), which subqueries' plans follow. */
const SkepExpr *skep_replace_columns(SkepArena *arena, const SkepExpr *expr, const SkepIdMap *map);

/* Turns each ATTRIBUTE into an OUTER, or the reverse. */
const SkepExpr *skep_change_references(SkepArena *arena, const SkepExpr *expr, SkepExprKind from,
                                       SkepExprKind to);
/* What a subquery's plan reads from the query around it, as an ATTRIBUTE for each time. */
SkepExprList skep_outer_references(SkepArena *arena, const SkepPlan *plan);
/* Puts the map's expressions in the places of those OUTERs. */
const SkepPlan *skep_replace_outer_references(SkepArena *arena, const SkepPlan *plan,
                                              const SkepIdMap *map);

/* Drops the ALIASes inside an expression, which only served to name a struct's fields. */
const SkepExpr *skep_trim_aliases(SkepArena *arena, const SkepExpr *expr);
/* Makes a node's attributes as nullable as its children's output says. */
const SkepPlan *skep_update_nullability(SkepArena *arena, const SkepPlan *plan);

/* The first node of this kind, which must be there. */
const SkepExpr *skep_first_part(const SkepExpr *expr, SkepExprKind kind);
bool skep_is_generator(const SkepExpr *expr);
/* A copy of each attribute under a new id, with no qualifier. */
SkepExprList skep_new_attributes_like(SkepContext *context, SkepExprList attributes);
/* An ALIAS that the user did not write. */
const SkepExpr *skep_generated_alias(SkepContext *context, const SkepExpr *child, const char *name);
/* Speeds up searches of one list, which may only grow meanwhile. Start from { 0 }. */
typedef struct {
    GHashTable *places;
    size_t n_indexed;
} SkepExprIndex;

/* Where the list first has `expr`, or an ALIAS over it; -1 if nowhere. */
ptrdiff_t skep_index_find(SkepArena *arena, SkepExprIndex *index, SkepExprList list,
                          const SkepExpr *expr);
/* The attribute of the item that computes `expr`; the item is added if there is none. `index` may
 * be NULL. */
const SkepExpr *skep_item_for(SkepContext *context, SkepExprList *items, SkepExprIndex *index,
                              const SkepExpr *expr);

/* The child itself if it already gives just these items. */
const SkepPlan *skep_project_items(SkepArena *arena, SkepExprList items, const SkepPlan *child);
/* Without the columns that only a qualified name can reach. */
SkepExprList skep_visible_columns(SkepArena *arena, SkepExprList columns);
const SkepPlan *skep_drop_hidden_columns(SkepArena *arena, const SkepPlan *plan);
/* The input of a SELECT without FROM. */
bool skep_is_one_row(const SkepPlan *plan);
/* The value that a query of one column gives: its expression if it has only that, or a subquery. */
const SkepExpr *skep_query_to_value(SkepArena *arena, const SkepPlan *plan);

/* A STRING literal's text. */
const char *skep_text_of_literal(SkepArena *arena, const SkepExpr *literal);
/* "a + 1", with the quotation marks, for messages. */
const char *skep_quote_expr(SkepArena *arena, const SkepExpr *expr);
