/* logic.c - AND and OR, in which a later operand sees only the rows that are still open. */
#include "eval/program.h"
#include "vector/selection.h"

/* Picking out the open rows pays for a cheap operand only when they are fewer than one in this. */
#define SPARSE_RATIO 6

/* A byte for each row. Where a caller asks only whether a condition is true, NULL counts as false
 * and `unknown` is NULL. */
typedef struct {
    const uint8_t *is_true;
    const uint8_t *unknown; /* NULL if no row is */
} Truth;

typedef struct {
    bool is_or;
    bool three_valued;
    uint8_t *open;    /* no operand has decided the row */
    uint8_t *unknown; /* an operand was NULL; only if three_valued */
} Connective;

static bool connect(const SkepFrame *frame, const SkepNode *const *operands, size_t n_operands,
                    Connective how, Truth *truth, GError **error);

static SKEP_SIMD void split_nulls(const uint8_t *restrict values, uint8_t *restrict valid,
                                  uint8_t *restrict is_true, size_t n_rows)
{
    for (size_t row = 0; row < n_rows; row++) {
        is_true[row] = values[row] & valid[row];
        valid[row] ^= 1;
    }
}

static bool find_truth(const SkepFrame *frame, const SkepNode *node, bool three_valued,
                       Truth *truth, GError **error)
{
    SkepExprKind kind = node->expr->kind;
    if (!three_valued && (kind == SKEP_EXPR_AND || kind == SKEP_EXPR_OR))
        return connect(frame, node->children, node->n_children,
                       (Connective){ .is_or = kind == SKEP_EXPR_OR }, truth, error);
    SkepVector value;
    if (!skep_node_evaluate(frame, node, &value, error))
        return false;
    value = skep_vector_flatten(frame->arena, &value, frame->n_rows);
    *truth = (Truth){ value.data };
    if (value.valid != NULL) {
        uint8_t *unknown = skep_arena_alloc(frame->arena, frame->n_rows);
        uint8_t *is_true = skep_arena_alloc(frame->arena, frame->n_rows);
        skep_bits_to_mask(value.valid, frame->n_rows, unknown);
        split_nulls(value.data, unknown, is_true, frame->n_rows);
        *truth = (Truth){ is_true, three_valued ? unknown : NULL };
    }
    return true;
}

static SKEP_SIMD void fold_all_rows(Connective *how, Truth operand, size_t n_rows)
{
    uint8_t *restrict open = how->open;
    uint8_t *restrict unknown = how->unknown;
    uint8_t flip = how->is_or;
    if (operand.unknown == NULL) {
        for (size_t row = 0; row < n_rows; row++)
            open[row] &= operand.is_true[row] ^ flip;
        return;
    }
    for (size_t row = 0; row < n_rows; row++) {
        open[row] &= (operand.is_true[row] ^ flip) | operand.unknown[row];
        unknown[row] |= operand.unknown[row];
    }
}

static void fold_listed_rows(Connective *how, Truth operand, const uint32_t *rows, size_t n_rows)
{
    uint8_t *restrict open = how->open;
    uint8_t flip = how->is_or;
    for (size_t i = 0; i < n_rows; i++)
        open[rows[i]] = operand.is_true[i] ^ flip;
    for (size_t i = 0; operand.unknown != NULL && i < n_rows; i++) {
        open[rows[i]] |= operand.unknown[i];
        how->unknown[rows[i]] |= operand.unknown[i];
    }
}

static SKEP_SIMD Truth conclude(Connective *how, size_t n_rows)
{
    uint8_t *restrict open = how->open;
    uint8_t *restrict unknown = how->unknown;
    if (unknown != NULL) {
        for (size_t row = 0; row < n_rows; row++)
            unknown[row] &= open[row];
    }
    if (how->is_or) {
        for (size_t row = 0; row < n_rows; row++)
            open[row] ^= 1;
    } else if (unknown != NULL) {
        for (size_t row = 0; row < n_rows; row++)
            open[row] ^= unknown[row];
    }
    return (Truth){ open, unknown };
}

static bool connect(const SkepFrame *frame, const SkepNode *const *operands, size_t n_operands,
                    Connective how, Truth *truth, GError **error)
{
    size_t n_rows = frame->n_rows;
    how.open = memset(skep_arena_alloc(frame->arena, n_rows), 1, n_rows);
    how.unknown = how.three_valued ? skep_arena_alloc_zeroed(frame->arena, n_rows) : NULL;
    for (size_t i = 0; i < n_operands; i++) {
        size_t n_open = i == 0 ? n_rows : skep_mask_count(how.open, n_rows);
        if (n_open == 0)
            break;
        Truth operand;
        if (n_open == n_rows || (operands[i]->cheap && n_open * SPARSE_RATIO > n_rows)) {
            if (!find_truth(frame, operands[i], how.three_valued, &operand, error))
                return false;
            fold_all_rows(&how, operand, n_rows);
            continue;
        }
        uint32_t *rows = skep_selection_new(frame->arena, n_open);
        skep_select_by_mask(how.open, NULL, n_rows, rows);
        SkepFrame inner = skep_frame_within(frame, rows, n_open);
        if (!find_truth(&inner, operands[i], how.three_valued, &operand, error))
            return false;
        fold_listed_rows(&how, operand, rows, n_open);
    }
    *truth = conclude(&how, n_rows);
    return true;
}

bool skep_node_logic(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error)
{
    Connective how = { .is_or = node->expr->kind == SKEP_EXPR_OR, .three_valued = true };
    Truth truth;
    if (!connect(frame, node->children, node->n_children, how, &truth, error))
        return false;
    *out = (SkepVector){ node->expr->type, (void *) truth.is_true, .physical = SKEP_PHYSICAL_INT8 };
    if (skep_mask_count(truth.unknown, frame->n_rows) == 0)
        return true;
    size_t n_words = skep_bitmap_words(frame->n_rows);
    out->valid = skep_new_unset(frame->arena, uint64_t, n_words);
    skep_mask_to_bits(truth.unknown, frame->n_rows, out->valid);
    for (size_t word = 0; word < n_words; word++)
        out->valid[word] = ~out->valid[word];
    return true;
}

const uint8_t *skep_node_test(const SkepFrame *frame, const SkepNode *node, GError **error)
{
    Truth truth;
    return find_truth(frame, node, false, &truth, error) ? truth.is_true : NULL;
}

const uint8_t *skep_nodes_test_all(const SkepFrame *frame, const SkepNode *const *conditions,
                                   size_t n_conditions, GError **error)
{
    if (n_conditions == 1)
        return skep_node_test(frame, conditions[0], error);
    Truth truth;
    return connect(frame, conditions, n_conditions, (Connective){ 0 }, &truth, error)
               ? truth.is_true
               : NULL;
}
