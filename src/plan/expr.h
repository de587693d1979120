/* expr.h - expressions: immutable trees in the statement's arena.
 *
 * A node is made by filling a draft on the stack and passing it to skep_expr_new(), which derives
 * the summary fields. To change a node, copy it into a draft. A rewrite that changes nothing
 * returns the same pointer. Operators are calls: "+", "-", "*", "/", "%", "div", "negative", "=",
 * "<=>", "<", "<=", ">", ">=", "not", "isnull", "isnotnull", "like", "concat" and so on. */
#pragma once

#include "base/names.h"
#include "plan/context.h"
#include "vector/vector.h"

typedef struct SkepExpr SkepExpr;
typedef struct SkepPlan SkepPlan;
typedef struct SkepFunction SkepFunction;             /* opaque here; see eval/function.h */
typedef struct SkepImplementation SkepImplementation; /* likewise */

typedef enum {
    /* Only the parser makes these, and the analyzer replaces them. */
    SKEP_EXPR_NAME,            /* `path`: a column, a field of one, or a variable */
    SKEP_EXPR_STAR,            /* `path`.* ; children: the NAMEs after EXCEPT */
    SKEP_EXPR_UNRESOLVED_CALL, /* `path`(children), with `call`'s flags; laid out like AGGREGATE */
    SKEP_EXPR_EXTRACT,         /* children[0][children[1]]; `a.b` has the literal 'b' there */
    SKEP_EXPR_NAMED_ARGUMENT,  /* `name` => children[0] */
    SKEP_EXPR_MULTI_ALIAS,     /* children[0] AS (`path`'s parts) */
    SKEP_EXPR_PARAMETER,       /* :`name`; or ? with a NULL name; one that got no value */
    SKEP_EXPR_ORDINAL,         /* `id` in GROUP BY or ORDER BY; made by the analyzer */
    SKEP_EXPR_GROUPING_SETS,   /* `grouping`; children are TUPLEs or further GROUPING_SETS */
    SKEP_EXPR_TUPLE,           /* a bare list: a grouping set, a row of VALUES, a PIVOT value */
    SKEP_EXPR_IDENTIFIER,      /* IDENTIFIER(children[0]), called with the rest if `call` says so */

    SKEP_EXPR_LITERAL,   /* `value` */
    SKEP_EXPR_ATTRIBUTE, /* the input column `id`, with its `name` and the qualifier in `path` */
    SKEP_EXPR_OUTER,     /* the same, of a query around this subquery */
    SKEP_EXPR_ALIAS,     /* children[0] as the new column `id`, called `name` */
    SKEP_EXPR_CALL,      /* the scalar function or generator `call`, of children */
    SKEP_EXPR_CAST,      /* children[0] to `type`; `call` is set once it is bound */
    SKEP_EXPR_AND,       /* of two or more; a child sees only rows that earlier ones left open */
    SKEP_EXPR_OR,        /* likewise */
    SKEP_EXPR_CASE,      /* condition, value, condition, value, ... and, if odd, the ELSE value */
    SKEP_EXPR_COALESCE,  /* the first child that is not NULL; later ones are not evaluated */
    SKEP_EXPR_IN,        /* children[0] IN (the rest) */
    SKEP_EXPR_TRY,       /* children[0], or NULL in the rows where it fails on its data */
    /* `call` of an aggregate or window function. Children: call.n_args arguments, then
     * call.n_order SORT_ORDERs of WITHIN GROUP, then the FILTER condition if call.filtered. */
    SKEP_EXPR_AGGREGATE,
    /* children[0], an AGGREGATE, over `window`. Further children: window.n_partition keys,
     * window.n_order SORT_ORDERs, then the offset of each bound that has one. */
    SKEP_EXPR_WINDOW,
    SKEP_EXPR_SORT_ORDER,      /* children[0] in `order` */
    SKEP_EXPR_SUBQUERY,        /* `subquery`; see there for its children */
    SKEP_EXPR_LAMBDA,          /* children[0] is the body; the rest are its LAMBDA_VARIABLEs */
    SKEP_EXPR_LAMBDA_VARIABLE, /* `name`, and `id` and `type` once it is resolved */
} SkepExprKind;

/* Facts about a whole subtree: one bit for each kind of node in it, and these. */
typedef SkepUInt128 SkepFacts;

#define SKEP_HAS(expr_kind) ((SkepFacts) 1 << (expr_kind))
#define SKEP_HAS_UNGUARDED_CALL SKEP_HAS(58) /* of a native function; gone after analysis */
#define SKEP_HAS_SQL_FUNCTION SKEP_HAS(59)   /* a call of one; likewise */
#define SKEP_HAS_EXPANDABLE SKEP_HAS(60)     /* a call that stands for other calls */
#define SKEP_HAS_NONDETERMINISTIC SKEP_HAS(61)
#define SKEP_HAS_FALLIBLE SKEP_HAS(62) /* may fail on some values: must stay guarded */
#define SKEP_HAS_GENERATOR SKEP_HAS(63)

/* Its array is never changed once a node holds it. Start from { 0 } and use skep_exprs_add(). */
typedef struct {
    const SkepExpr **items;
    size_t n;
} SkepExprList;

typedef struct {
    const SkepFunction *function;             /* NULL until the call is bound */
    const SkepImplementation *implementation; /* what binding chose */
    SkepFacts facts;                          /* SKEP_HAS_ bits of the call itself */
    SkepMode mode;
    const SkepTimeZone *time_zone;
    bool implicit;   /* a CAST that the user did not write, and names do not show */
    bool never_null; /* else a nullable argument makes a CALL or CAST nullable */
    bool distinct, ignore_nulls, respect_nulls, filtered;
    bool is_call;       /* IDENTIFIER(...)(...) */
    bool operator_form; /* written with a keyword or a sign, not as name(...) */
    size_t n_args, n_order;
} SkepCallInfo;

typedef enum {
    SKEP_BOUND_UNBOUNDED_PRECEDING,
    SKEP_BOUND_PRECEDING,
    SKEP_BOUND_CURRENT_ROW,
    SKEP_BOUND_FOLLOWING,
    SKEP_BOUND_UNBOUNDED_FOLLOWING,
} SkepFrameBound;

typedef struct {
    size_t n_partition, n_order;
    bool has_frame; /* the analyzer gives every window one */
    bool by_rows;   /* ROWS, not RANGE */
    SkepFrameBound start, end;
    const char *reference; /* OVER name, until WindowsSubstitution */
} SkepWindowInfo;

typedef struct {
    bool descending;
    bool nulls_first;
} SkepOrder;

typedef enum {
    SKEP_SUBQUERY_SCALAR,
    SKEP_SUBQUERY_EXISTS,
    SKEP_SUBQUERY_IN,    /* its first n_values children are the left side of IN */
    SKEP_SUBQUERY_TABLE, /* TABLE(...) as an argument */
} SkepSubqueryKind;

/* The remaining children are the ATTRIBUTEs that `plan` reads as OUTER, so that walkers see
 * what a subquery needs without entering it. */
typedef struct {
    SkepSubqueryKind kind;
    const SkepPlan *plan;
    size_t n_values;
} SkepSubqueryInfo;

typedef enum {
    SKEP_GROUPING_SETS,
    SKEP_GROUPING_ROLLUP,
    SKEP_GROUPING_CUBE,
} SkepGroupingKind;

struct SkepExpr {
    SkepExprKind kind;
    SkepSpan span;
    SkepExprList children;
    const SkepType *type; /* NULL until known */
    /* Of a column that is only passed on from a table, whose comment and CHAR(n) it keeps. */
    const SkepField *origin;
    bool nullable;
    bool hidden;    /* ATTRIBUTE: `*` leaves it out */
    bool generated; /* ALIAS: the user did not write its name */
    uint32_t id;
    const char *name; /* of a bound call: the function's name, as column names show it */
    SkepName path;
    union {
        const SkepVector *value; /* a constant vector */
        SkepCallInfo call;
        SkepWindowInfo window;
        SkepOrder order;
        SkepSubqueryInfo subquery;
        SkepGroupingKind grouping;
    };

    /* Derived by skep_expr_new(). It also derives `type` and `nullable` for ALIAS, SORT_ORDER,
     * LAMBDA, WINDOW, TRY, AND, OR, IN, CASE, COALESCE and SUBQUERY, once their children's types
     * agree; until then they are not resolved. */
    bool resolved;
    uint32_t depth;
    SkepFacts facts; /* an AGGREGATE right under a WINDOW does not count as SKEP_HAS an AGGREGATE */
    uint64_t hash;   /* equal for expressions that skep_expr_equal() finds equal */
};

const SkepExpr *skep_expr_new(SkepArena *arena, const SkepExpr *draft);
/* `expr` itself if the children are the same. */
const SkepExpr *skep_expr_with_children(SkepArena *arena, const SkepExpr *expr,
                                        SkepExprList children);

static inline const SkepExpr *skep_expr_child(const SkepExpr *expr, size_t index)
{
    return expr->children.items[index];
}

static inline bool skep_expr_has(const SkepExpr *expr, SkepFacts any_of_facts)
{
    return (expr->facts & any_of_facts) != 0;
}

/* Lists. */

void skep_exprs_add(SkepArena *arena, SkepExprList *list, const SkepExpr *expr);
void skep_exprs_add_all(SkepArena *arena, SkepExprList *list, SkepExprList more);
/* These give new lists, which can be added to. */
SkepExprList skep_exprs_copy(SkepArena *arena, SkepExprList list);
SkepExprList skep_exprs_concat(SkepArena *arena, SkepExprList first, SkepExprList second);
SkepExprList skep_exprs_of(SkepArena *arena, const SkepExpr *first, ...) G_GNUC_NULL_TERMINATED;
SkepFacts skep_exprs_facts(SkepExprList list);
bool skep_exprs_resolved(SkepExprList list);
/* Whether both hold the very same nodes. */
bool skep_exprs_identical(SkepExprList a, SkepExprList b);
/* Where an equal expression stands, and where the column `id` does; -1 if nowhere. */
ptrdiff_t skep_exprs_find(SkepExprList list, const SkepExpr *expr);
ptrdiff_t skep_exprs_find_id(SkepExprList list, uint32_t id);

/* A view of part of a list; not for adding to. */
static inline SkepExprList skep_exprs_slice(SkepExprList list, size_t first, size_t n)
{
    return (SkepExprList){ n == 0 ? NULL : list.items + first, n };
}

/* Common nodes. */

/* A literal of one row of `vector`, which it copies. */
const SkepExpr *skep_literal_new(SkepArena *arena, const SkepVector *vector, size_t row);
const SkepExpr *skep_literal_null(SkepArena *arena, const SkepType *type);
const SkepExpr *skep_literal_boolean(SkepArena *arena, bool value);
/* Of any type that is stored as an integer. */
const SkepExpr *skep_literal_integer(SkepArena *arena, const SkepType *type, SkepInt128 value);
const SkepExpr *skep_literal_double(SkepArena *arena, const SkepType *type, double value);
const SkepExpr *skep_literal_bytes(SkepArena *arena, const SkepType *type, const char *bytes,
                                   size_t length);
const SkepExpr *skep_literal_text(SkepArena *arena, const char *text);

/* Both take a new id. */
const SkepExpr *skep_attribute_new(SkepContext *context, const char *name, const SkepType *type,
                                   bool nullable);
const SkepExpr *skep_alias_new(SkepContext *context, const SkepExpr *child, const char *name);
/* `child` under the id and name of an existing ATTRIBUTE or ALIAS, to stand in for it. */
const SkepExpr *skep_alias_as(SkepArena *arena, const SkepExpr *child, const SkepExpr *named);
/* The ATTRIBUTE by which plans above refer to an ALIAS or an ATTRIBUTE. */
const SkepExpr *skep_expr_to_attribute(SkepArena *arena, const SkepExpr *named);
const SkepExpr *skep_expr_without_alias(const SkepExpr *expr);

/* A node that needs nothing but its children: CASE, COALESCE, IN, TRY, TUPLE. */
const SkepExpr *skep_expr_of(SkepArena *arena, SkepExprKind kind, SkepExprList children);
/* These flatten nested ones, and give the only child, or TRUE or FALSE, when there are few. */
const SkepExpr *skep_and_new(SkepArena *arena, SkepExprList children);
const SkepExpr *skep_or_new(SkepArena *arena, SkepExprList children);
/* An AND's children, or else the condition alone. */
SkepExprList skep_conjuncts(SkepArena *arena, const SkepExpr *condition);
const SkepExpr *skep_sort_order_new(SkepArena *arena, const SkepExpr *child, SkepOrder order);

/* Questions. */

/* Whether both compute the same values. Names and places do not count; two nondeterministic
 * nodes are equal only if they are the same node. */
bool skep_expr_equal(const SkepExpr *a, const SkepExpr *b);
/* Resolved, deterministic, and reading no column. */
bool skep_expr_is_foldable(const SkepExpr *expr);
bool skep_expr_is_null_literal(const SkepExpr *expr);
/* A bound CALL or AGGREGATE of the function that is declared under this name. */
bool skep_expr_is_call(const SkepExpr *expr, const char *name);

/* The start of every SkepFunction, which is all that plans need to know of one. */
typedef struct {
    const char *name;
} SkepFunctionName;

/* Walking. Trees are at most SKEP_MAX_DEPTH deep, which skep_expr_rewrite() and the parser
 * enforce, so that other recursions over them need no check. Neither walker enters a subquery's
 * plan. Both skip subtrees that have none of the facts in `wanted`; 0 wants every node. */

#define SKEP_MAX_DEPTH 4000

typedef enum {
    SKEP_BOTTOM_UP,
    SKEP_TOP_DOWN,       /* goes on into the children of what the callback returned */
    SKEP_TOP_DOWN_UNTIL, /* does not enter what the callback replaced */
} SkepWalk;

/* Returns a replacement, `expr` itself, or NULL with *error set. */
typedef const SkepExpr *(*SkepExprRewriter)(const SkepExpr *expr, void *data, GError **error);

const SkepExpr *skep_expr_rewrite(SkepArena *arena, const SkepExpr *expr, SkepWalk walk,
                                  SkepFacts wanted, SkepExprRewriter rewrite, void *data,
                                  GError **error);

/* Parents before children. The callback says whether to enter the node. */
typedef bool (*SkepExprVisitor)(const SkepExpr *expr, void *data);
void skep_expr_visit(const SkepExpr *expr, SkepFacts wanted, SkepExprVisitor visit, void *data);

/* A map from ids to expressions, in an arena; also used as a set of attributes. */

typedef struct SkepIdMap SkepIdMap;

SkepIdMap *skep_id_map_new(SkepArena *arena);
/* Of each ATTRIBUTE or ALIAS, under its own id. */
SkepIdMap *skep_id_map_of(SkepArena *arena, SkepExprList named);
void skep_id_map_put(SkepIdMap *map, uint32_t id, const SkepExpr *expr);
const SkepExpr *skep_id_map_get(const SkepIdMap *map, uint32_t id);
/* In the order in which their ids were first put. */
SkepExprList skep_id_map_values(const SkepIdMap *map);

/* Adds the ATTRIBUTEs that `expr` reads. */
void skep_expr_collect_attributes(const SkepExpr *expr, SkepIdMap *attributes);
bool skep_expr_reads_only(const SkepExpr *expr, const SkepIdMap *attributes);
bool skep_reads_any(const SkepExpr *expr, const SkepIdMap *attributes);
/* Replaces each ATTRIBUTE that the map has. It does not change a subquery's plan. */
const SkepExpr *skep_expr_substitute(SkepArena *arena, const SkepExpr *expr, const SkepIdMap *map);
