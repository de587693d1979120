/* function.h - how a function is declared, bound to its arguments, and called.
 *
 * A function is declared once, in an array of exactly this form, so that the build can list it:
 *
 *     const SkepFunction skep_absolute_functions[] = { { .name = "abs", ... }, { 0 } };
 *
 * Lookup, DESCRIBE FUNCTION, GetFunctions and the reference all read that declaration, and the
 * tests run its examples. functions/math/absolute.c is the model.
 *
 * Binding picks the overload that fits the arguments, casts them, and lets the overload's `bind`
 * hook settle what a signature cannot say. The result is a CALL or AGGREGATE expression that
 * holds a SkepImplementation, so nothing is looked up while rows flow. */
#pragma once

#include "plan/expr.h"

typedef struct SkepAggregate SkepAggregate;           /* see eval/aggregate.h */
typedef struct SkepWindowFunction SkepWindowFunction; /* see eval/window_function.h */
typedef struct SkepLambda SkepLambda;                 /* see eval/evaluator.h */

/* What a kernel is given: at most SKEP_VECTOR_SIZE rows, and at least one.
 *
 * Every argument has a value for each row at data[row], in its type's own width; one that is
 * `constant` has it repeated, so a kernel may ignore that flag. Unless the function has
 * SKEP_TAKES_NULLS, a row with a NULL argument is NULL and the kernel never sees it. */
typedef struct {
    const SkepExpr *expr;
    const SkepContext *context;
    SkepArena *arena; /* for this batch: results and scratch */
    size_t n_rows;
    size_t n_args;
    const SkepVector *args;
    const void *prepared; /* the implementation's; shared by all threads */
    SkepMode mode;
    const SkepTimeZone *time_zone;
    SkepLambda *const *lambdas; /* for each argument that is a LAMBDA; args[] is unset there */

    /* The kernel's own, for one thread, kept from batch to batch; NULL at first. It and aggregate
     * states' data are allocated from `lasting_arena`. */
    void *local;
    SkepArena *lasting_arena;
} SkepCall;

/* `out` comes from skep_vector_init(). The kernel fills it, or replaces it by any other vector. */
typedef bool (*SkepKernel)(SkepCall *call, SkepVector *out, GError **error);

typedef enum {
    SKEP_TAKES_NULLS = 1 << 0, /* sees NULL arguments, and sets its result's NULLs itself */
    /* A NULL argument still gives NULL, but such rows are not taken out first: the kernel computes
     * garbage for them, and finds out->valid already set so that it can ignore their errors. */
    SKEP_RUNS_OVER_NULLS = 1 << 1,
    SKEP_TAKES_NARROW = 1 << 2,  /* a wide DECIMAL argument may come as INT64 */
    SKEP_MAY_GIVE_NULL = 1 << 3, /* even when no argument is NULL */
    SKEP_NEVER_NULL = 1 << 4,
    SKEP_FAILS_IF_ANSI = 1 << 5, /* on some values; in other modes it may give NULL instead */
    SKEP_FAILS = 1 << 6,         /* on some values, in any mode */
    SKEP_NONDETERMINISTIC = 1 << 7,
    SKEP_TRY_MODE = 1 << 8, /* bound in SKEP_MODE_TRY whatever the session's: try_add */
    /* A generator's kernel gives an ARRAY<STRUCT>: a row for each element, a column for each
     * field. NULL gives no rows. */
    SKEP_GENERATOR = 1 << 9,
    SKEP_AGGREGATE = 1 << 10,
    SKEP_WINDOW_ONLY = 1 << 11, /* with SKEP_AGGREGATE: rank, lag */
    SKEP_INTERNAL = 1 << 12,    /* for the analyzer and the optimizer; SQL cannot name it */
    SKEP_TAKES_ORDER = 1 << 13, /* WITHIN GROUP (ORDER BY ...) */
    SKEP_TAKES_NULL_TREATMENT = 1 << 14, /* IGNORE NULLS and RESPECT NULLS */
} SkepFunctionFlags;

/* Exactly one of the first four is set. */
struct SkepImplementation {
    SkepKernel kernel;
    const SkepAggregate *aggregate;
    const SkepWindowFunction *window_function;
    /* What the call means in terms of others, given its arguments: nvl is a COALESCE, and avg a
     * division of two aggregates. The call keeps its name until the optimizer expands it. */
    const SkepExpr *(*expand)(SkepContext *context, const SkepExpr *call, GError **error);
    const void *prepared;
    unsigned flags;
};

/* A call while it is being bound. A hook may change anything but the first three. */
typedef struct {
    SkepContext *context;
    SkepArena *arena;
    const SkepFunction *function;
    const char *name; /* as column names show it */
    SkepSpan span;
    SkepExprList args;  /* already cast as the signature says; the array is the binding's own */
    SkepExprList order; /* WITHIN GROUP */
    SkepCallInfo info;  /* mode, distinct, ignore_nulls */
    const SkepType *result_type;
    /* Starts as the overload's, with the function's flags. The optimizer may later put other
     * expressions of the same types in the arguments' places, so `prepared` may depend only on
     * types and on constant arguments. */
    SkepImplementation implementation;
} SkepBinding;

/* A signature reads "(str STRING, pos INT, len INT = 2147483647) -> STRING".
 *
 * A parameter's type is one of these, or several joined by | of which the first that fits is used:
 *   BOOLEAN TINYINT SMALLINT INT BIGINT FLOAT DOUBLE STRING BINARY DATE TIMESTAMP TIMESTAMP_NTZ
 *   TIME YEAR_MONTH DAY_TIME INTERVAL VARIANT    converted as Spark converts implicitly
 *   DECIMAL NUMERIC INTEGRAL ARRAY MAP STRUCT    any type of the family, kept as it is
 *   ANY                                          anything
 *   SAME                                         all such arguments take their wider type
 *   LAMBDA                                       see SkepFunction.lambda_types
 * After it, `!` allows no conversion (but from a bare NULL), `?` makes it optional, `...` repeats
 * it any number of times, and ` = value` gives an integer, 'string', true, false or NULL as its
 * default. `const` before the type requires a constant, which reaches `bind` as a LITERAL.
 *
 * The result is a plain type, ARRAY<a plain type>, the name of a parameter whose type it has, or
 * ANY if `bind` sets it. The first overload that fits with no conversion wins; else the first
 * that fits. */
typedef struct {
    const char *signature;
    SkepKernel kernel;
    const SkepAggregate *aggregate;
    const SkepWindowFunction *window_function;
    const SkepExpr *(*expand)(SkepContext *context, const SkepExpr *call, GError **error);
    bool (*bind)(SkepBinding *binding, GError **error);
    const void *prepared; /* lets one kernel serve several functions */
    unsigned flags;       /* besides the function's */
} SkepOverload;

typedef struct {
    const char *sql;    /* an expression, or a whole query of one value */
    const char *result; /* as a client gets it; NULL if it varies */
} SkepExample;

struct SkepFunction {
    const char *name;           /* first, as in SkepFunctionName */
    const char *const *aliases; /* other names; a column shows the one that was written */
    unsigned flags;
    const char *doc;
    const SkepExample *examples;
    const SkepOverload *overloads;
    /* For a function that takes lambdas: the types of the variables of the LAMBDA args[index],
     * which has n_variables. The arguments that are no lambdas, and earlier lambdas, are resolved.
     */
    bool (*lambda_types)(SkepContext *context, SkepExprList args, size_t index, size_t n_variables,
                         const SkepType **types, GError **error);
};

#define SKEP_ALIASES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SKEP_EXAMPLES(...) ((const SkepExample[]){ __VA_ARGS__, { 0 } })
#define SKEP_OVERLOADS(...) ((const SkepOverload[]){ __VA_ARGS__, { 0 } })

/* For kernels. */

static inline void skep_call_set_null(SkepCall *call, SkepVector *out, size_t row)
{
    skep_vector_set_null(out, call->arena, call->n_rows, row);
}

/* A row that has no result. In ANSI mode this fails at the call's place and returns false;
 * otherwise it makes the row NULL and returns true, without formatting the message. */
bool skep_call_reject(SkepCall *call, SkepVector *out, size_t row, GError **error,
                      SkepCondition condition, const char *format, ...) G_GNUC_PRINTF(6, 7);

/* Room for a string result whose length depends on values. NULL if it is too long. */
char *skep_call_alloc_string(SkepCall *call, size_t length, GError **error);
