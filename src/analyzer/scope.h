/* scope.h - the names that an expression can see, and the resolution of expressions among them. */
#pragma once

#include "analyzer/state.h"

/* Attributes to look names up in. Start from { attributes }. */
typedef struct {
    SkepExprList attributes;
    size_t n_lookups;
    GHashTable *by_name; /* made once a long list is searched often */
} SkepColumns;

typedef struct SkepLambdaScope {
    SkepExprList variables;
    const struct SkepLambdaScope *outer;
} SkepLambdaScope;

/* Sets *found to what a NAME means, or to NULL if it means nothing here. */
typedef bool (*SkepNameFinder)(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                               GError **error);

/* As in Spark, a name is a lambda's variable, or else a column of this query, of the query right
 * around it, or a session's variable. */
struct SkepScope {
    SkepAnalyzer *analyzer;
    SkepContext *context;
    SkepArena *arena;
    SkepColumns *input;
    SkepNameFinder find; /* for a clause that sees more than `input` */
    void *clause;        /* for `find` */
    const SkepLambdaScope *lambdas;
    const SkepScope *outer;
    bool in_aggregate;
    /* While a subquery is resolved: ALIASes over its aggregates that belong to this query. */
    SkepIdMap *lent_aggregates;
    /* If set, each subquery so far, as written and then as resolved. One that is written again
     * becomes the same expression, and so can be a key of GROUP BY. */
    SkepExprList *subqueries;
};

SkepScope skep_scope_new(SkepAnalyzer *analyzer, const SkepScope *outer, SkepExprList input);

bool skep_names_match(const SkepContext *context, const char *a, const char *b);
/* Whether the attribute's qualifier ends with these parts. */
bool skep_is_qualified_by(const SkepContext *context, const SkepExpr *attribute,
                          SkepName qualifier);
void skep_columns_add(SkepArena *arena, SkepColumns *columns, const SkepExpr *attribute);
/* The first of this name, or NULL. */
const SkepExpr *skep_columns_first(SkepContext *context, SkepColumns *columns, const char *name);
/* A column, or a field within one. Ambiguity is an error. */
bool skep_columns_find(SkepContext *context, SkepColumns *columns, const SkepExpr *name,
                       const SkepExpr **found, GError **error);
/* The same through the whole scope. */
bool skep_scope_find(const SkepScope *scope, const SkepExpr *name, const SkepExpr **found,
                     GError **error);
bool skep_fail_unresolved_column(SkepArena *arena, SkepName name, SkepSpan span,
                                 SkepExprList candidates, GError **error);

/* Each returns a resolved expression, or NULL with *error set. */

const SkepExpr *skep_resolve_expr(const SkepScope *scope, const SkepExpr *expr, GError **error);
const SkepExpr *skep_resolve_name(const SkepScope *scope, const SkepExpr *name, GError **error);
const SkepExpr *skep_resolve_call(const SkepScope *scope, const SkepExpr *call, bool over_window,
                                  GError **error);
const SkepExpr *skep_resolve_window(const SkepScope *scope, const SkepExpr *window, GError **error);
const SkepExpr *skep_resolve_subquery(const SkepScope *scope, const SkepExpr *subquery,
                                      GError **error);
/* An aggregate over outer columns alone belongs to the outer query; this reads it from there. */
const SkepExpr *skep_lend_aggregate(const SkepScope *scope, const SkepExpr *aggregate);
/* base[key] and base.key, of resolved expressions. */
const SkepExpr *skep_extract_value(SkepContext *context, const SkepExpr *base, const SkepExpr *key,
                                   GError **error);
const SkepExpr *skep_extract_field(SkepContext *context, const SkepExpr *base, size_t index,
                                   GError **error);
/* Casts the resolved children of an AND, OR, CASE, COALESCE or IN to the types that it needs. */
const SkepExpr *skep_coerce_children(SkepContext *context, const SkepExpr *expr, GError **error);

/* These add to *resolved. */
bool skep_resolve_exprs(const SkepScope *scope, SkepExprList exprs, SkepExprList *resolved,
                        GError **error);
bool skep_expand_star(const SkepScope *scope, const SkepExpr *star, SkepExprList *resolved,
                      GError **error);

/* Where the struct has the field of this name; -1 with *error set if it has none, or several. */
ptrdiff_t skep_find_field(SkepContext *context, const SkepType *type, const char *name,
                          SkepSpan span, GError **error);
