/* estimate.c - guesses how many rows a plan gives. */
#include "optimizer/estimate.h"

#include <math.h>

#include "optimizer/properties.h"
#include "storage/relation.h"

#define UNKNOWN_ROWS 1000.0
#define RANGE_SELECTIVITY 0.33
#define OTHER_SELECTIVITY 0.5
#define ROWS_PER_GENERATOR 4.0

/* Where a column is made. */
typedef struct {
    const SkepPlan *plan;
    size_t position; /* in its exprs or its columns, or in a scan's attributes */
    bool is_guessed;
    SkepColumnGuess guess;
} Origin;

struct SkepEstimator {
    GHashTable *origins;     /* by attribute id */
    GHashTable *definitions; /* CTEs, by id */
};

static GHashTable *new_table(SkepArena *arena)
{
    return skep_arena_own(arena, g_hash_table_new(NULL, NULL), (GDestroyNotify) g_hash_table_unref);
}

static SkepEstimator *estimator_of(SkepOptimizer *optimizer)
{
    if (optimizer->estimator == NULL) {
        optimizer->estimator = skep_new(optimizer->arena, SkepEstimator);
        optimizer->estimator->origins = new_table(optimizer->arena);
        optimizer->estimator->definitions = new_table(optimizer->arena);
    }
    return optimizer->estimator;
}

static const SkepPlan *definition_of(SkepOptimizer *optimizer, const SkepPlan *reference)
{
    return g_hash_table_lookup(estimator_of(optimizer)->definitions,
                               GUINT_TO_POINTER(reference->cte.id));
}

double skep_rows_of(const SkepPlan *plan)
{
    while (plan->estimated_rows == 0 && plan->children.n > 0)
        plan = skep_plan_child(plan, 0);
    return MAX(plan->estimated_rows, 1);
}

/* Scans. A file that cannot be read fails when the query runs, so errors are dropped here. */

static double table_rows(SkepOptimizer *optimizer, const SkepPlan *scan)
{
    g_autoptr(GError) ignored = NULL;
    double n_rows = 0;
    if (!skep_relation_estimate_rows(optimizer->context, scan->scan.relation, &n_rows, &ignored))
        return UNKNOWN_ROWS;
    return MAX(n_rows, 1);
}

static double sampled_selectivity(SkepOptimizer *optimizer, const SkepPlan *scan,
                                  SkepExprList conjuncts)
{
    g_autoptr(GError) ignored = NULL;
    double selectivity = 1;
    if (conjuncts.n > 0 && !skep_relation_estimate_selectivity(
                               optimizer->context, scan->scan.relation, scan->scan.attributes,
                               conjuncts, &selectivity, &ignored))
        return OTHER_SELECTIVITY;
    return selectivity;
}

/* Columns. */

static SkepColumnGuess unique_values(double n_rows)
{
    return (SkepColumnGuess){ .n_distinct = n_rows, .domain = n_rows, .table_rows = n_rows };
}

static bool is_comparison_with_literal(const SkepExpr *expr)
{
    return skep_is_comparison(expr) && skep_expr_child(expr, 1)->kind == SKEP_EXPR_LITERAL &&
           !skep_expr_is_null_literal(skep_expr_child(expr, 1));
}

/* Takes account of a conjunct that tests this very column. */
static void narrow_guess(SkepColumnGuess *guess, const SkepExpr *conjunct)
{
    if (conjunct->kind == SKEP_EXPR_IN) {
        guess->domain = MIN(guess->domain, (double) conjunct->children.n - 1);
    } else if (skep_expr_is_call(conjunct, "=")) {
        guess->domain = 1;
    } else if (guess->has_bounds && is_comparison_with_literal(conjunct) &&
               skep_type_fits_word(skep_expr_child(conjunct, 1)->type)) {
        double before = (double) guess->high - (double) guess->low + 1;
        int64_t bound = skep_vector_integer(skep_expr_child(conjunct, 1)->value, 0);
        bound = CLAMP(bound, guess->low, guess->high);
        bool is_upper = skep_expr_is_call(conjunct, "<") || skep_expr_is_call(conjunct, "<=");
        *(is_upper ? &guess->high : &guess->low) = bound;
        guess->domain *= ((double) guess->high - (double) guess->low + 1) / before;
    }
    if (!skep_expr_is_call(conjunct, "isnull"))
        guess->null_fraction = 0;
}

static SkepColumnGuess guess_scanned(SkepOptimizer *optimizer, const SkepPlan *scan,
                                     size_t position)
{
    g_autoptr(GError) ignored = NULL;
    SkepColumnGuess guess = unique_values(table_rows(optimizer, scan));
    guess.scan = scan;
    guess.attribute = scan->scan.attributes.items[position];
    SkepColumnEstimate estimate = { 0 };
    if (skep_relation_estimate_column(optimizer->context, scan->scan.relation, position, &estimate,
                                      &ignored)) {
        guess.domain = estimate.n_distinct;
        guess.null_fraction = estimate.null_fraction;
        guess.has_bounds = estimate.has_bounds && estimate.low <= estimate.high;
        guess.low = estimate.low;
        guess.high = estimate.high;
    }
    for (size_t i = 0; i < scan->exprs.n; i++) {
        const SkepExpr *conjunct = scan->exprs.items[i];
        if (conjunct->children.n > 0 &&
            skep_expr_equal(skep_expr_child(conjunct, 0), guess.attribute) &&
            skep_exprs_facts(skep_exprs_slice(conjunct->children, 1, conjunct->children.n - 1)) ==
                SKEP_HAS(SKEP_EXPR_LITERAL))
            narrow_guess(&guess, conjunct);
    }
    guess.domain = MAX(guess.domain, 1);
    guess.n_distinct = MIN(guess.domain, skep_rows_of(scan));
    return guess;
}

/* Branches of a UNION mostly hold values of one domain; literals each add theirs. */
static void add_branch(SkepColumnGuess *all, SkepColumnGuess branch, bool is_first)
{
    bool has_bounds = branch.has_bounds && (is_first || all->has_bounds);
    bool is_single = branch.domain <= 1;
    *all = (SkepColumnGuess){
        .n_distinct = is_single ? all->n_distinct + 1 : MAX(all->n_distinct, branch.n_distinct),
        .domain = is_single ? all->domain + 1 : MAX(all->domain, branch.domain),
        .has_bounds = has_bounds,
        .low = is_first ? branch.low : MIN(all->low, branch.low),
        .high = is_first ? branch.high : MAX(all->high, branch.high),
        .table_rows = all->table_rows + branch.table_rows,
    };
}

static SkepColumnGuess guess_at_origin(SkepOptimizer *optimizer, const SkepPlan *plan,
                                       size_t position)
{
    SkepColumnGuess guess = { 0 };
    switch (plan->kind) {
    case SKEP_PLAN_SCAN:
        return guess_scanned(optimizer, plan, position);
    case SKEP_PLAN_UNION:
        for (size_t i = 0; i < plan->children.n; i++)
            add_branch(
                &guess,
                skep_guess_column(optimizer, skep_plan_child(plan, i)->output.items[position]),
                i == 0);
        return guess;
    case SKEP_PLAN_EXPAND:
        for (size_t i = position; i < plan->exprs.n; i += plan->columns.n)
            add_branch(&guess, skep_guess_column(optimizer, plan->exprs.items[i]), i == position);
        return guess;
    case SKEP_PLAN_CTE_REFERENCE:
        if (definition_of(optimizer, plan) == NULL)
            break;
        return skep_guess_column(optimizer, definition_of(optimizer, plan)->output.items[position]);
    case SKEP_PLAN_GROUP:
    case SKEP_PLAN_PROJECT:
        if (!skep_expr_has(plan->exprs.items[position], SKEP_HAS(SKEP_EXPR_AGGREGATE)))
            return skep_guess_column(optimizer,
                                     skep_expr_without_alias(plan->exprs.items[position]));
        break;
    default:
        break;
    }
    return unique_values(skep_rows_of(plan));
}

static SkepColumnGuess guess_attribute(SkepOptimizer *optimizer, const SkepExpr *attribute)
{
    Origin *origin =
        g_hash_table_lookup(estimator_of(optimizer)->origins, GUINT_TO_POINTER(attribute->id));
    if (origin == NULL || !skep_may_descend(optimizer))
        return unique_values(UNKNOWN_ROWS);
    if (!origin->is_guessed)
        origin->guess = guess_at_origin(optimizer, origin->plan, origin->position);
    origin->is_guessed = true;
    return origin->guess;
}

SkepColumnGuess skep_guess_column(SkepOptimizer *optimizer, const SkepExpr *expr)
{
    if (expr->kind == SKEP_EXPR_ATTRIBUTE || expr->kind == SKEP_EXPR_ALIAS)
        return expr->kind == SKEP_EXPR_ALIAS
                   ? skep_guess_column(optimizer, skep_expr_child(expr, 0))
                   : guess_attribute(optimizer, expr);
    if (expr->type->id == SKEP_TYPE_BOOLEAN)
        return unique_values(2);
    SkepColumnGuess guess = unique_values(1);
    for (size_t i = 0; i < expr->children.n; i++) {
        SkepColumnGuess child = skep_guess_column(optimizer, skep_expr_child(expr, i));
        if (child.domain > guess.domain)
            guess = child;
    }
    guess.has_bounds = false;
    return guess;
}

double skep_guess_key_domain(SkepOptimizer *optimizer, const SkepColumnGuess *key,
                             const SkepColumnGuess *partner)
{
    if (!key->has_bounds || !partner->has_bounds || key->scan == NULL || key->scan->exprs.n == 0)
        return key->domain;
    /* A calendar holds centuries, its partner a few years, and a filter may or may not pick those.
     * So ask the sample how many of the filtered rows lie in the partner's range. */
    int64_t low = MAX(key->low, partner->low);
    int64_t high = MIN(key->high, partner->high);
    double share =
        ((double) high - (double) low + 1) / ((double) key->high - (double) key->low + 1);
    if (share <= 0 || share > 0.25)
        return key->domain;
    SkepArena *arena = optimizer->arena;
    const SkepType *type = key->attribute->type;
    SkepExprList conjuncts = skep_exprs_of(
        arena,
        skep_build_call(optimizer, ">=", key->attribute, skep_literal_integer(arena, type, low)),
        skep_build_call(optimizer, "<=", key->attribute, skep_literal_integer(arena, type, high)),
        NULL);
    skep_exprs_add_all(arena, &conjuncts, key->scan->exprs);
    double n_within = key->table_rows * sampled_selectivity(optimizer, key->scan, conjuncts);
    double concentration = MIN(1, MAX(n_within, 1) / skep_rows_of(key->scan));
    return MAX(1, MIN(key->domain, key->domain * share / concentration));
}

double skep_guess_groups(SkepOptimizer *optimizer, SkepExprList keys, double n_rows)
{
    enum {
        MAX_KEYS = 32
    };
    SkepColumnGuess guesses[MAX_KEYS];
    size_t n_sources = 0;
    /* Keys from one table take no more values together than it has rows. */
    for (size_t i = 0; i < MIN(keys.n, MAX_KEYS); i++) {
        SkepColumnGuess guess = skep_guess_column(optimizer, keys.items[i]);
        size_t source = 0;
        while (source < n_sources && (guess.scan == NULL || guesses[source].scan != guess.scan))
            source++;
        if (source < n_sources)
            guesses[source].n_distinct =
                MIN(guesses[source].n_distinct * guess.n_distinct, skep_rows_of(guess.scan));
        else
            guesses[n_sources++] = guess;
    }
    double n_possible = 1;
    for (size_t i = 0; i < n_sources; i++)
        n_possible = MIN(n_possible * guesses[i].n_distinct, 1e18);
    return MAX(1, MIN(n_possible, n_rows));
}

/* Conditions that no sample answers. */

static double guess_equality(SkepOptimizer *optimizer, const SkepExpr *a, const SkepExpr *b)
{
    double domain = skep_guess_column(optimizer, a).n_distinct;
    return 1 / MAX(domain, skep_guess_column(optimizer, b).n_distinct);
}

double skep_guess_selectivity(SkepOptimizer *optimizer, const SkepExpr *condition)
{
    if (condition->kind == SKEP_EXPR_AND || condition->kind == SKEP_EXPR_OR) {
        bool is_and = condition->kind == SKEP_EXPR_AND;
        double product = 1;
        for (size_t i = 0; i < condition->children.n; i++) {
            double part = skep_guess_selectivity(optimizer, skep_expr_child(condition, i));
            product *= is_and ? part : 1 - part;
        }
        return is_and ? product : 1 - product;
    }
    if (condition->kind == SKEP_EXPR_IN) {
        double one =
            guess_equality(optimizer, skep_expr_child(condition, 0), skep_expr_child(condition, 1));
        return MIN(1, one * (double) (condition->children.n - 1));
    }
    if (skep_is_equality(condition))
        return guess_equality(optimizer, skep_expr_child(condition, 0),
                              skep_expr_child(condition, 1));
    if (skep_expr_is_call(condition, "not"))
        return MAX(0.1, 1 - skep_guess_selectivity(optimizer, skep_expr_child(condition, 0)));
    if (skep_expr_is_call(condition, "isnotnull"))
        return 0.9;
    return skep_is_comparison(condition) ? RANGE_SELECTIVITY : OTHER_SELECTIVITY;
}

/* Nodes. */

static double guess_filtered(SkepOptimizer *optimizer, const SkepPlan *filter, double n_rows)
{
    /* Conjuncts are seldom independent, so each further one counts for less. */
    double weight = 1;
    for (size_t i = 0; i < filter->exprs.n && weight > 0.1; i++) {
        n_rows *= pow(skep_guess_selectivity(optimizer, filter->exprs.items[i]), weight);
        weight *= 0.75;
    }
    return n_rows;
}

static double guess_leaf(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    switch (plan->kind) {
    case SKEP_PLAN_SCAN:
        return table_rows(optimizer, plan) * sampled_selectivity(optimizer, plan, plan->exprs);
    case SKEP_PLAN_VALUES:
        return (double) plan->values.n_rows;
    case SKEP_PLAN_RANGE:
        return ((double) plan->range.end - (double) plan->range.start) / (double) plan->range.step;
    default:
        return definition_of(optimizer, plan) != NULL ? skep_rows_of(definition_of(optimizer, plan))
                                                      : UNKNOWN_ROWS;
    }
}

static double guess_rows(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    if (plan->children.n == 0)
        return guess_leaf(optimizer, plan);
    double n_rows = skep_rows_of(skep_plan_child(plan, plan->children.n - 1));
    switch (plan->kind) {
    case SKEP_PLAN_FILTER:
        return guess_filtered(optimizer, plan, n_rows);
    case SKEP_PLAN_GROUP:
        return skep_guess_groups(optimizer, skep_group_keys(plan), n_rows);
    case SKEP_PLAN_EXPAND:
        return n_rows * (double) plan->exprs.n / (double) plan->columns.n;
    case SKEP_PLAN_GENERATE:
        return n_rows * ROWS_PER_GENERATOR;
    case SKEP_PLAN_LIMIT:
        return skep_limit_count(plan) < 0 ? n_rows : MIN(n_rows, (double) skep_limit_count(plan));
    case SKEP_PLAN_SAMPLE:
        return n_rows * (plan->sample.high - plan->sample.low);
    case SKEP_PLAN_UNION:
    case SKEP_PLAN_RECURSION:
        for (size_t i = 0; i + 1 < plan->children.n; i++)
            n_rows += skep_rows_of(skep_plan_child(plan, i));
        return n_rows;
    default:
        return n_rows;
    }
}

static void note_origin(SkepOptimizer *optimizer, const SkepPlan *plan, const SkepExpr *named,
                        size_t position)
{
    Origin *origin = skep_new(optimizer->arena, Origin);
    origin->plan = plan;
    origin->position = position;
    g_hash_table_insert(estimator_of(optimizer)->origins, GUINT_TO_POINTER(named->id), origin);
}

static void note_scan(SkepOptimizer *optimizer, const SkepPlan *scan)
{
    const SkepIdMap *given = skep_id_map_of(optimizer->arena, scan->columns);
    for (size_t i = 0; i < scan->scan.attributes.n; i++) {
        if (skep_id_map_get(given, scan->scan.attributes.items[i]->id) != NULL)
            note_origin(optimizer, scan, scan->scan.attributes.items[i], i);
    }
}

const SkepPlan *skep_with_rows(SkepOptimizer *optimizer, const SkepPlan *plan, double n_rows)
{
    SkepPlan *estimated = skep_arena_copy(optimizer->arena, plan, sizeof *plan);
    estimated->estimated_rows = CLAMP(n_rows, 1, 1e18);
    if (plan->kind == SKEP_PLAN_SCAN) {
        note_scan(optimizer, estimated);
        return estimated;
    }
    if (plan->kind == SKEP_PLAN_CTE)
        g_hash_table_insert(estimator_of(optimizer)->definitions, GUINT_TO_POINTER(plan->cte.id),
                            estimated);
    for (size_t i = 0; i < plan->columns.n; i++)
        note_origin(optimizer, estimated, plan->columns.items[i], i);
    for (size_t i = 0; i < plan->exprs.n; i++) {
        if (plan->exprs.items[i]->kind == SKEP_EXPR_ALIAS)
            note_origin(optimizer, estimated, plan->exprs.items[i], i);
    }
    return estimated;
}

const SkepPlan *skep_with_estimate(SkepOptimizer *optimizer, const SkepPlan *plan)
{
    return skep_with_rows(optimizer, plan, guess_rows(optimizer, plan));
}
