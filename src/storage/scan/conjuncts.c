/* conjuncts.c - turns a scan's conjuncts into steps.
 *
 * Comparisons of an integer column with constants become bounds and bitmaps, like the filters that
 * joins hand down, so that they too run on packed data and skip blocks. The rest are programs. */
#include "storage/scan/internal.h"

#define MOST_BITMAP_BITS (1 << 20)
#define FIXED_FACTS (SKEP_HAS_FALLIBLE | SKEP_HAS_NONDETERMINISTIC)

typedef struct {
    int64_t low, high;
} Bounds;

static const Bounds all_values = { INT64_MIN, INT64_MAX };
static const Bounds no_values = { 1, 0 };

static SkepRuntimeFilter *add_filter(SkepScan *scan, size_t column, Bounds bounds)
{
    SkepArena *arena = scan->context->arena;
    SkepRuntimeFilter *filter = skep_new(arena, SkepRuntimeFilter);
    filter->low = bounds.low;
    filter->high = bounds.high;
    skep_scan_add_step(scan, &(SkepScanStep){
                                 .filter = filter,
                                 .columns = skep_arena_copy(arena, &column, sizeof column),
                                 .n_columns = 1,
                             });
    return filter;
}

/* BETWEEN is two conjuncts, but one test. */
static void add_bounds(SkepScan *scan, const SkepExpr *attribute, Bounds bounds)
{
    size_t column = skep_scan_column_of(scan, attribute);
    for (size_t i = 0; i < scan->n_steps; i++) {
        SkepRuntimeFilter *filter = (SkepRuntimeFilter *) scan->steps[i].filter;
        if (filter == NULL || scan->steps[i].columns[0] != column || filter->bitmap != NULL)
            continue;
        filter->low = MAX(filter->low, bounds.low);
        filter->high = MIN(filter->high, bounds.high);
        filter->keeps_nulls = false;
        return;
    }
    add_filter(scan, column, bounds);
}

static bool is_word_column(const SkepExpr *expr)
{
    return expr->kind == SKEP_EXPR_ATTRIBUTE && skep_type_fits_word(expr->type);
}

static bool is_value_of(const SkepExpr *expr, const SkepExpr *column)
{
    return expr->kind == SKEP_EXPR_LITERAL && !skep_expr_is_null_literal(expr) &&
           skep_type_equal(expr->type, column->type);
}

static bool parse_comparison(const SkepExpr *conjunct, SkepComparison *comparison)
{
    static const struct {
        const char *name;
        bool less, equal, greater;
    } operators[] = {
        { "=", false, true, false }, { "<=>", false, true, false }, { "<", true, false, false },
        { "<=", true, true, false }, { ">", false, false, true },   { ">=", false, true, true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (!skep_expr_is_call(conjunct, operators[i].name))
            continue;
        bool is_flipped = skep_expr_child(conjunct, 0)->kind == SKEP_EXPR_LITERAL;
        const SkepExpr *literal = skep_expr_child(conjunct, !is_flipped);
        *comparison = (SkepComparison){
            .attribute = skep_expr_child(conjunct, is_flipped),
            .value = literal->value,
            .keeps_less = is_flipped ? operators[i].greater : operators[i].less,
            .keeps_equal = operators[i].equal,
            .keeps_greater = is_flipped ? operators[i].less : operators[i].greater,
        };
        return comparison->attribute->kind == SKEP_EXPR_ATTRIBUTE &&
               is_value_of(literal, comparison->attribute);
    }
    return false;
}

static bool add_comparison(SkepScan *scan, const SkepExpr *conjunct)
{
    SkepComparison comparison;
    if (!parse_comparison(conjunct, &comparison) || !is_word_column(comparison.attribute))
        return false;
    SkepInt128 value = skep_vector_int128(comparison.value, 0);
    SkepInt128 low = comparison.keeps_less ? INT64_MIN : value + !comparison.keeps_equal;
    SkepInt128 high = comparison.keeps_greater ? INT64_MAX : value - !comparison.keeps_equal;
    add_bounds(scan, comparison.attribute,
               low > high ? no_values : (Bounds){ (int64_t) low, (int64_t) high });
    return true;
}

static bool add_null_test(SkepScan *scan, const SkepExpr *conjunct)
{
    bool wants_nulls = skep_expr_is_call(conjunct, "isnull");
    if (!wants_nulls && !skep_expr_is_call(conjunct, "isnotnull"))
        return false;
    const SkepExpr *operand = skep_expr_child(conjunct, 0);
    if (!wants_nulls && operand->kind == SKEP_EXPR_ATTRIBUTE)
        add_bounds(scan, operand, all_values);
    else if (is_word_column(operand))
        add_filter(scan, skep_scan_column_of(scan, operand), no_values)->keeps_nulls = true;
    else
        return false;
    return true;
}

/* False if the list must still be searched, though its bounds have been added. */
static bool add_list(SkepScan *scan, const SkepExpr *conjunct)
{
    if (conjunct->kind != SKEP_EXPR_IN || !is_word_column(skep_expr_child(conjunct, 0)))
        return false;
    const SkepExpr *attribute = skep_expr_child(conjunct, 0);
    SkepExprList values = skep_exprs_slice(conjunct->children, 1, conjunct->children.n - 1);
    Bounds bounds = { INT64_MAX, INT64_MIN };
    for (size_t i = 0; i < values.n; i++) {
        if (!is_value_of(values.items[i], attribute))
            return false;
        int64_t value = skep_vector_integer(values.items[i]->value, 0);
        bounds = (Bounds){ MIN(bounds.low, value), MAX(bounds.high, value) };
    }
    uint64_t span = (uint64_t) bounds.high - (uint64_t) bounds.low;
    if (values.n == 0 || span >= MOST_BITMAP_BITS) {
        add_bounds(scan, attribute, bounds);
        return false;
    }
    SkepRuntimeFilter *filter = add_filter(scan, skep_scan_column_of(scan, attribute), bounds);
    filter->bitmap = skep_new_array(scan->context->arena, uint64_t, skep_bitmap_words(span + 1));
    for (size_t i = 0; i < values.n; i++)
        skep_bit_set(filter->bitmap,
                     (size_t) (skep_vector_integer(values.items[i]->value, 0) - bounds.low));
    return true;
}

static bool add_cost(const SkepExpr *expr, void *data)
{
    double *cost = data;
    if (expr->kind != SKEP_EXPR_LITERAL)
        *cost += expr->type != NULL && expr->type->physical >= SKEP_PHYSICAL_STRING ? 12 : 1;
    return true;
}

static bool add_program(SkepScan *scan, SkepExprList conjuncts, GError **error)
{
    SkepArena *arena = scan->context->arena;
    SkepScanStep step = {
        .conjunct = conjuncts.n == 1 && scan->context->fast_paths ? conjuncts.items[0] : NULL,
        .keeps_place = (skep_exprs_facts(conjuncts) & FIXED_FACTS) || !scan->context->fast_paths,
        .cost = 1,
    };
    if (step.conjunct != NULL && !parse_comparison(step.conjunct, &step.comparison))
        step.comparison.attribute = NULL;
    SkepIdMap *read = skep_id_map_new(arena);
    for (size_t i = 0; i < conjuncts.n; i++) {
        skep_expr_collect_attributes(conjuncts.items[i], read);
        skep_expr_visit(conjuncts.items[i], 0, add_cost, &step.cost);
    }
    SkepExprList attributes = skep_id_map_values(read);
    step.columns = skep_new_array(arena, size_t, attributes.n);
    for (; step.n_columns < attributes.n; step.n_columns++)
        step.columns[step.n_columns] = skep_scan_column_of(scan, attributes.items[step.n_columns]);
    step.program = skep_program_new(scan->context, conjuncts, attributes, error);
    if (step.program != NULL)
        skep_scan_add_step(scan, &step);
    return step.program != NULL;
}

bool skep_scan_add_conjuncts(SkepScan *scan, SkepExprList conjuncts, GError **error)
{
    for (size_t i = 0; i < conjuncts.n; i++) {
        const SkepExpr *conjunct = conjuncts.items[i];
        /* A conjunct that moved ahead of rand() would change which rows get which numbers. */
        if (skep_expr_has(conjunct, SKEP_HAS_NONDETERMINISTIC) || !scan->context->fast_paths)
            return add_program(scan, skep_exprs_slice(conjuncts, i, conjuncts.n - i), error);
        if (!add_comparison(scan, conjunct) && !add_null_test(scan, conjunct) &&
            !add_list(scan, conjunct) &&
            !add_program(scan, skep_exprs_slice(conjuncts, i, 1), error))
            return false;
    }
    return true;
}
