/* plan.h - plans: immutable trees in the statement's arena, from the parser to the executor.
 *
 * Like an expression, a node is made from a draft, and a rewrite that changes nothing returns the
 * same pointer. All of a node's expressions are in `exprs`, so that one walker serves every kind.
 * Columns are known by attribute id, never by position, except where a kind says otherwise. */
#pragma once

#include "plan/expr.h"

typedef struct SkepCommand SkepCommand;   /* see plan/command.h */
typedef struct SkepRelation SkepRelation; /* opaque here; see storage/relation.h */
typedef struct SkepPivot SkepPivot;       /* see plan/syntax.h */
typedef struct SkepUnpivot SkepUnpivot;   /* likewise */
typedef struct SkepSyntax SkepSyntax;     /* likewise */

typedef enum {
    /* Gone after analysis. plan/syntax.h says how the parser fills them. */
    SKEP_PLAN_UNRESOLVED_RELATION,
    SKEP_PLAN_TABLE_FUNCTION,
    SKEP_PLAN_INLINE_TABLE,
    SKEP_PLAN_UNRESOLVED_WITH,
    SKEP_PLAN_HINT,
    SKEP_PLAN_HAVING,
    SKEP_PLAN_QUALIFY,
    SKEP_PLAN_WINDOW_DEFINITIONS,
    SKEP_PLAN_PIVOT,
    SKEP_PLAN_UNPIVOT,
    SKEP_PLAN_PIPE,

    /* Gone after optimization. */
    SKEP_PLAN_ALIAS,     /* the child's columns with the qualifier `path`; also marks a view */
    SKEP_PLAN_AGGREGATE, /* exprs: n_keys grouping expressions, then named results over them */
    SKEP_PLAN_DISTINCT,
    SKEP_PLAN_INTERSECT, /* of two children, by position, with the first's columns; `set.all` */
    SKEP_PLAN_EXCEPT,    /* likewise */
    SKEP_PLAN_COMMAND,   /* `command`; its children are its queries. Never reaches the executor */

    /* What the executor runs. `columns` are the attributes that a node brings into being. */
    SKEP_PLAN_VALUES,  /* `values`, in `columns`; SELECT without FROM has one row and no columns */
    SKEP_PLAN_RANGE,   /* `range`, in the one column */
    SKEP_PLAN_SCAN,    /* `scan`, giving `columns`; exprs: conjuncts over any of its attributes */
    SKEP_PLAN_PROJECT, /* exprs: ATTRIBUTEs and ALIASes */
    SKEP_PLAN_FILTER,  /* exprs: conjuncts, applied in order */
    SKEP_PLAN_JOIN,    /* `join` of two children; exprs: conjuncts */
    /* exprs: n_keys named keys, then ALIASes right over AGGREGATEs. It gives all of them. Without
     * keys it gives exactly one row. */
    SKEP_PLAN_GROUP,
    /* Each input row once for each list of columns.n expressions in exprs, as `columns`. */
    SKEP_PLAN_EXPAND,
    /* exprs: ALIASes right over WINDOWs that share their partitioning and order. It gives the
     * child's columns, then these. */
    SKEP_PLAN_WINDOW,
    /* exprs: one CALL of a generator. It gives the child's columns, then `columns`. */
    SKEP_PLAN_GENERATE,
    SKEP_PLAN_SORT,        /* exprs: SORT_ORDERs */
    SKEP_PLAN_LIMIT,       /* exprs: count and offset; BIGINT literals once optimized. NULL: all */
    SKEP_PLAN_SAMPLE,      /* `sample` */
    SKEP_PLAN_UNION,       /* UNION ALL of its children, by position, as `columns` */
    SKEP_PLAN_REPARTITION, /* no effect on rows; exprs: DISTRIBUTE BY; `n_partitions` for writes */
    /* Its last child, with the others, which are CTEs, in scope for it and for later ones. Those
     * that the optimizer leaves are computed once. */
    SKEP_PLAN_WITH,
    SKEP_PLAN_CTE,           /* the child, known as `cte.id` and `path` */
    SKEP_PLAN_CTE_REFERENCE, /* the rows of `cte.id`, by position, as `columns` */
    /* children[0], then children[1] again and again until it gives no rows, by position, as
     * `columns`. There, a CTE_REFERENCE to `cte.id` reads the rows of the round before. */
    SKEP_PLAN_RECURSION,
} SkepPlanKind;

/* Plans' facts are those of all expressions below, subqueries' plans included, and these. */
#define SKEP_HAS_PLAN(plan_kind) SKEP_HAS(64 + (plan_kind))

typedef struct {
    const SkepPlan **items;
    size_t n;
} SkepPlanList;

typedef enum {
    SKEP_JOIN_INNER, /* and CROSS */
    SKEP_JOIN_LEFT,
    SKEP_JOIN_RIGHT,
    SKEP_JOIN_FULL,
    SKEP_JOIN_SEMI,   /* left rows that have a match */
    SKEP_JOIN_ANTI,   /* left rows that have none */
    SKEP_JOIN_MARK,   /* each left row, with a BOOLEAN in `columns` that says which it is */
    SKEP_JOIN_SINGLE, /* LEFT, but a second match is an error: a scalar subquery */
} SkepJoinType;

typedef enum {
    SKEP_SIDE_EITHER,
    SKEP_SIDE_LEFT,
    SKEP_SIDE_RIGHT,
} SkepSide;

typedef struct {
    SkepJoinType type;
    /* MARK: this many leading conjuncts are the equalities of an IN. Where no row matches, but one
     * would if NULL in those counted as true, the mark is NULL. */
    size_t n_null_aware;
    SkepSide build;  /* the side held in memory, for any type; the right one if EITHER */
    SkepSide hinted; /* by a BROADCAST hint */
    bool lateral;    /* the right side may read the left as OUTER; gone after optimization */
    bool natural;    /* these two are gone after analysis */
    SkepName using_columns;
} SkepJoinInfo;

typedef struct {
    const SkepRelation *relation;
    SkepExprList attributes; /* one for each of the relation's columns, in its order */
} SkepScanInfo;

typedef struct {
    const SkepVector *columns; /* flat, of any length */
    size_t n_rows;
} SkepValuesInfo;

struct SkepPlan {
    SkepPlanKind kind;
    SkepSpan span;
    SkepPlanList children;
    SkepExprList exprs;
    SkepExprList columns;
    SkepName path;            /* a table's, view's, alias's or CTE's name */
    const SkepSyntax *syntax; /* what the analyzer has yet to act on; if set, it is not resolved */
    union {
        size_t n_keys;
        size_t n_partitions; /* 0 if not given */
        bool outer;          /* GENERATE keeps rows that generate nothing */
        bool is_view;        /* ALIAS */
        bool local;          /* SORT BY */
        SkepJoinInfo join;
        SkepScanInfo scan;
        SkepValuesInfo values;
        const SkepCommand *command;
        struct {
            bool all;
        } set;
        struct {
            int64_t start, end, step;
        } range;
        struct {
            double low, high; /* keeps the rows whose random number is in [low, high) */
            int64_t seed;
        } sample;
        struct {
            uint32_t id;
            int64_t max_rounds; /* RECURSION */
        } cte;
    };
    double estimated_rows; /* set by the optimizer's last rule; 0 if unknown */

    /* Derived by skep_plan_new(). */
    bool resolved;
    uint32_t depth;
    SkepFacts facts;
    SkepExprList output; /* ATTRIBUTEs; empty until resolved */
};

const SkepPlan *skep_plan_new(SkepArena *arena, const SkepPlan *draft);
/* `plan` itself if the list is the same. */
const SkepPlan *skep_plan_with_children(SkepArena *arena, const SkepPlan *plan,
                                        SkepPlanList children);
const SkepPlan *skep_plan_with_child(SkepArena *arena, const SkepPlan *plan, size_t index,
                                     const SkepPlan *child);
const SkepPlan *skep_plan_with_exprs(SkepArena *arena, const SkepPlan *plan, SkepExprList exprs);

static inline const SkepPlan *skep_plan_child(const SkepPlan *plan, size_t index)
{
    return plan->children.items[index];
}

static inline bool skep_plan_has(const SkepPlan *plan, SkepFacts any_of_facts)
{
    return (plan->facts & any_of_facts) != 0;
}

void skep_plans_add(SkepArena *arena, SkepPlanList *list, const SkepPlan *plan);
SkepPlanList skep_plans_of(SkepArena *arena, const SkepPlan *first, ...) G_GNUC_NULL_TERMINATED;

/* A node that needs nothing but expressions and one child: PROJECT, SORT, LIMIT, WINDOW. */
const SkepPlan *skep_plan_over(SkepArena *arena, SkepPlanKind kind, SkepExprList exprs,
                               const SkepPlan *child);
/* The child itself when there are no conjuncts. */
const SkepPlan *skep_filter_new(SkepArena *arena, SkepExprList conjuncts, const SkepPlan *child);
const SkepPlan *skep_join_new(SkepArena *arena, SkepJoinType type, const SkepPlan *left,
                              const SkepPlan *right, SkepExprList conjuncts);
const SkepPlan *skep_group_new(SkepArena *arena, SkepExprList keys, SkepExprList aggregates,
                               const SkepPlan *child);
const SkepPlan *skep_one_row_new(SkepArena *arena);
const SkepPlan *skep_no_rows_new(SkepArena *arena, SkepExprList columns);

/* The attributes that a node's expressions may read: its children's, or a scan's own. */
SkepExprList skep_plan_input(SkepArena *arena, const SkepPlan *plan);
/* Its output as a STRUCT, with the types and comments that tables declare. */
const SkepType *skep_plan_schema(SkepArena *arena, const SkepPlan *plan);

/* Walking, as for expressions. These do enter the plans of subqueries. */

typedef const SkepPlan *(*SkepPlanRewriter)(const SkepPlan *plan, void *data, GError **error);

const SkepPlan *skep_plan_rewrite(SkepArena *arena, const SkepPlan *plan, SkepWalk walk,
                                  SkepFacts wanted, SkepPlanRewriter rewrite, void *data,
                                  GError **error);
/* Calls `rewrite` on each child and on the plan of each subquery in this node, and no deeper. */
const SkepPlan *skep_plan_map_inputs(SkepArena *arena, const SkepPlan *plan,
                                     SkepPlanRewriter rewrite, void *data, GError **error);
/* skep_expr_rewrite() on each of this one node's expressions. */
const SkepPlan *skep_plan_rewrite_exprs(SkepArena *arena, const SkepPlan *plan, SkepWalk walk,
                                        SkepFacts wanted, SkepExprRewriter rewrite, void *data,
                                        GError **error);

typedef bool (*SkepPlanVisitor)(const SkepPlan *plan, void *data);
void skep_plan_visit(const SkepPlan *plan, SkepFacts wanted, SkepPlanVisitor visit, void *data);

/* A copy of a resolved plan in which every attribute and CTE that it defines has a new id, so that
 * it can stand beside the original. */
const SkepPlan *skep_plan_renew_ids(SkepContext *context, const SkepPlan *plan, GError **error);
