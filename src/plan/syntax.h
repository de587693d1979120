/* syntax.h - the shapes in which the parser hands queries to the analyzer.
 *
 * The parser knows no names and no types, so it only arranges what was written. A node carries a
 * SkepSyntax only where this file says so; the analyzer drops it once it has acted on it.
 *
 * A query, from the bottom up: its FROM (or VALUES with one row), GENERATE for each LATERAL VIEW,
 * FILTER, PROJECT or AGGREGATE, HAVING, QUALIFY, DISTINCT, WINDOW_DEFINITIONS, HINT; then set
 * operations; then REPARTITION, SORT, LIMIT; then UNRESOLVED_WITH.
 *
 * UNRESOLVED_RELATION  `path`. `syntax` only for WITH (options), or for IDENTIFIER(exprs[0]).
 * TABLE_FUNCTION       `path`(exprs). Arguments may be NAMED_ARGUMENTs and SUBQUERYs of kind TABLE.
 * INLINE_TABLE         exprs: a TUPLE for each row. Its names come from the ALIAS above.
 * ALIAS                `path`; `syntax` only for t(a, b), with `column_names`. A subquery without a
 *                      name is called __auto_generated_subquery_name.
 * PROJECT              exprs: ALIASes (with ids), MULTI_ALIASes, STARs and bare expressions, which
 *                      the analyzer names. It may hold aggregates when there is no GROUP BY.
 * AGGREGATE            as in plan.h, with results as in PROJECT. Made for GROUP BY, and for HAVING
 *                      without it. WITH ROLLUP, WITH CUBE and a trailing GROUPING SETS become one
 *                      GROUPING_SETS key; for the last, `syntax->n_listed_keys` plain keys, those
 *                      written before it, come first. GROUP BY ALL is the one key NAME `ALL`, as
 *                      ORDER BY ALL is a SORT_ORDER over it. Ordinals are INT LITERALs.
 * FILTER, HAVING, QUALIFY, JOIN    exprs: the whole condition as one expression; a JOIN may have
 *                      none. FROM a, b is an INNER join. With LATERAL, `join.lateral` is set.
 * GENERATE             LATERAL VIEW [OUTER] exprs[0] `path` AS `syntax->column_names`, which may be
 *                      empty. exprs[0] is an UNRESOLVED_CALL.
 * SAMPLE               `sample`, with `syntax` only if no seed was given. TABLESAMPLE (n ROWS) is a
 *                      LIMIT.
 * UNION                UNION ALL, flat, with no `columns`. UNION is a DISTINCT over it.
 * LIMIT                exprs: the count, then the offset. `syntax` says which were written; the
 *                      others are a BIGINT NULL and a BIGINT 0.
 * SORT                 ORDER BY, or `local` for SORT BY. CLUSTER BY is that over a REPARTITION.
 * UNRESOLVED_WITH      children: a CTE for each definition, then the query or COMMAND. Each CTE has
 *                      its name in `path`, no id yet, and `cte.max_rounds` from MAX RECURSION LEVEL
 *                      or else 0. Its child is an ALIAS of that name, with any column names.
 *                      `syntax` is always set, for `recursive`.
 * HINT                 `path`(exprs), one node for each hint, the first one outermost.
 * WINDOW_DEFINITIONS   exprs: for each of `syntax->column_names`, a WINDOW whose children[0] is a
 *                      NULL literal. References among the definitions are already replaced.
 * PIVOT, UNPIVOT       see below.
 * PIPE                 a `|>` step that needs the analyzer; see SkepPipeKind. The other steps are
 *                      ordinary nodes over a PIPE of kind BARRIER.
 *
 * Expressions. A call is an UNRESOLVED_CALL, with `operator_form` if a keyword or a sign made it.
 *
 * a != b, NOT BETWEEN, NOT IN, NOT LIKE, IS NOT TRUE    "not" over the plain form
 * a || b  "concat"        -a  "negative"        +a  "positive"        a DIV b  "div"
 * & | ^ ~ << >> >>>       calls of those names
 * BETWEEN                 "between"(a, low, high)
 * LIKE, ILIKE, RLIKE      "like"(a, pattern [, escape]), "ilike", "rlike"
 * LIKE ANY, LIKE ALL      "likeany"(a, patterns...), "likeall", "notlikeany", "notlikeall"
 * IS TRUE, IS DISTINCT FROM, IS UNKNOWN    "<=>" with a literal, "not" over "<=>", "isnull"
 * CASE a WHEN b           a searched CASE with the condition "="(a, b)
 * (a, b)                  "struct"(a, b), with `operator_form`. Before IN (query) its fields are
 *                         the SUBQUERY's values; in VALUES it is a TUPLE.
 * a.b.c                   one NAME. Only a field of anything else is an EXTRACT.
 * a:b.c                   "variant_get"(a, '$.b.c', 'variant'), with the last field as its `name`
 * `a.*` as a pattern      a STAR with the regular expression as its `name`
 * count(*)                has a STAR as its child
 * CAST, TRY_CAST, ::      a CAST with `type` and `call.mode`, and no `call.function`
 * EXTRACT(f FROM a)       "extract"('f', a)
 * TRIM(c FROM a)          "trim"(c, a), or "ltrim" or "rtrim"
 * SUBSTRING, POSITION, OVERLAY    "substring", "locate", "overlay"
 * TIMESTAMPADD(unit, ...) "timestampadd"('UNIT', n, a), and likewise "timestampdiff"
 * a COLLATE c             "collate"(a, 'c')
 * CURRENT_DATE and kin    a NAME with ANSI keywords off, so a column wins; see skep_is_niladic()
 * DEFAULT                 the NAME `DEFAULT`
 * x -> body               a LAMBDA with LAMBDA_VARIABLEs that have only names; in the body they are
 *                         NAMEs
 * f() OVER (...)          a WINDOW over the UNRESOLVED_CALL. Offsets are as written, not negated.
 * INTERVAL and DATE '...' LITERALs */
#pragma once

#include "plan/plan.h"

/* exprs: n_aggregates aggregates, with or without ALIASes; n_columns NAMEs; then the values. A
 * value is an expression or an ALIAS over one; for several columns that is a "struct" call. */
struct SkepPivot {
    size_t n_aggregates;
    size_t n_columns;
};

/* exprs: for each column of IN (...), a TUPLE of its NAMEs. */
struct SkepUnpivot {
    SkepName value_columns; /* a part for each */
    const char *name_column;
    const char *const *labels; /* each TUPLE's alias, or NULL */
    bool include_nulls;
};

typedef enum {
    SKEP_PIPE_BARRIER,   /* the child as it is; steps above may not reach for columns below it */
    SKEP_PIPE_SELECT,    /* a PROJECT in which aggregates outside windows are an error */
    SKEP_PIPE_EXTEND,    /* the same, after all the child's columns */
    SKEP_PIPE_SET,       /* exprs: one ALIAS, which replaces the column of its name */
    SKEP_PIPE_DROP,      /* exprs: NAMEs */
    SKEP_PIPE_AGGREGATE, /* exprs: n_keys keys, perhaps ALIASes, then aggregates; gives both */
} SkepPipeKind;

typedef struct {
    const char *key;
    const char *value; /* NULL if only the key was written */
} SkepProperty;

typedef struct {
    SkepProperty *items;
    size_t n;
} SkepPropertyList;

struct SkepSyntax {
    SkepName column_names; /* a part for each */
    SkepPropertyList options;
    bool recursive;
    bool has_count, has_offset;
    size_t n_listed_keys;
    SkepPipeKind pipe;
    SkepPivot pivot;
    SkepUnpivot unpivot;
};

/* Whether a bare name that is no column calls the function of that name. */
static inline bool skep_is_niladic(const char *name)
{
    static const char *const names[] = { "current_date", "current_timestamp", "current_time",
                                         "current_user", "session_user",      "user" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return true;
    }
    return false;
}
