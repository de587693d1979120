/* program.c - compiles expressions into a graph in which equal subexpressions are one node. */
#include "eval/program.h"

typedef struct {
    SkepContext *context;
    SkepProgram *program;
    GHashTable *nodes;   /* by expression */
    GHashTable *columns; /* places in the input, from 1, by attribute id */
} Compiler;

static guint hash_expr(const void *expr)
{
    return (guint) ((const SkepExpr *) expr)->hash;
}

static gboolean exprs_equal(const void *a, const void *b)
{
    return skep_expr_equal(a, b);
}

static bool is_costly(const SkepType *type)
{
    return type->physical >= SKEP_PHYSICAL_STRING;
}

static ptrdiff_t find_memo_argument(const SkepNode *node)
{
    ptrdiff_t found = -1;
    for (size_t i = 0; i < node->n_children; i++) {
        if (node->children[i]->expr->kind == SKEP_EXPR_LITERAL)
            continue;
        if (found >= 0)
            return -1;
        found = (ptrdiff_t) i;
    }
    const SkepType *result = node->expr->type;
    if (found < 0 || node->takes_lambdas || skep_type_is_nested(result) ||
        (node->implementation->flags & SKEP_NONDETERMINISTIC))
        return -1;
    /* Arithmetic on a whole vector is quicker than looking results up. */
    return is_costly(result) || is_costly(node->children[found]->expr->type) ? found : -1;
}

static void classify(const SkepContext *context, SkepNode *node)
{
    const SkepFacts guarded = SKEP_HAS_FALLIBLE | SKEP_HAS_NONDETERMINISTIC;
    node->cheap = context->fast_paths && !is_costly(node->expr->type) &&
                  !skep_expr_has(node->expr, guarded) && node->expr->kind != SKEP_EXPR_TRY;
    for (size_t i = 0; i < node->n_children; i++) {
        node->cheap &= node->children[i]->cheap;
        node->takes_lambdas |= node->children[i]->expr->kind == SKEP_EXPR_LAMBDA;
    }
    node->memo_argument =
        context->fast_paths && node->implementation != NULL ? find_memo_argument(node) : -1;
}

static bool find_column(const Compiler *compiler, SkepNode *node, GError **error)
{
    const SkepExpr *attribute = node->expr;
    void *place = g_hash_table_lookup(compiler->columns, GUINT_TO_POINTER(attribute->id));
    node->column = GPOINTER_TO_SIZE(place) - 1;
    return place != NULL ||
           skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "The input has no column %s#%u.",
                     attribute->name, attribute->id);
}

/* Sets all that depends on the node's kind. */
static bool start_node(const Compiler *compiler, SkepNode *node, GError **error)
{
    const SkepExpr *expr = node->expr;
    node->n_children = expr->children.n;
    switch (expr->resolved ? expr->kind : SKEP_EXPR_NAME) {
    case SKEP_EXPR_ATTRIBUTE:
        return find_column(compiler, node, error);
    case SKEP_EXPR_CALL:
    case SKEP_EXPR_CAST:
        node->implementation = expr->call.implementation;
        return true;
    case SKEP_EXPR_IN:
        node->implementation =
            skep_in_list_compile(compiler->context->arena, expr, &node->n_children);
        return true;
    case SKEP_EXPR_LITERAL:
    case SKEP_EXPR_AND:
    case SKEP_EXPR_OR:
    case SKEP_EXPR_CASE:
    case SKEP_EXPR_COALESCE:
    case SKEP_EXPR_TRY:
    case SKEP_EXPR_LAMBDA:
    case SKEP_EXPR_LAMBDA_VARIABLE:
        return true;
    default:
        return skep_fail_at(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, expr->span,
                            "This kind of expression cannot be computed here.");
    }
}

static const SkepNode *compile(Compiler *compiler, const SkepExpr *expr, GError **error)
{
    SkepArena *arena = compiler->context->arena;
    while (expr->kind == SKEP_EXPR_ALIAS || expr->kind == SKEP_EXPR_SORT_ORDER)
        expr = skep_expr_child(expr, 0);
    SkepNode *node = g_hash_table_lookup(compiler->nodes, expr);
    if (node != NULL)
        return node;

    node = skep_new(arena, SkepNode);
    node->expr = expr;
    if (!skep_check_stack(error) || !start_node(compiler, node, error))
        return NULL;
    node->children = skep_new_array(arena, const SkepNode *, node->n_children);
    for (size_t i = 0; i < node->n_children; i++) {
        node->children[i] = compile(compiler, skep_expr_child(expr, i), error);
        if (node->children[i] == NULL)
            return NULL;
    }
    classify(compiler->context, node);
    node->index = compiler->program->n_nodes++;
    g_hash_table_insert(compiler->nodes, (void *) expr, node);
    return node;
}

const SkepProgram *skep_program_new(SkepContext *context, SkepExprList exprs, SkepExprList input,
                                    GError **error)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_expr, exprs_equal);
    g_autoptr(GHashTable) columns = g_hash_table_new(NULL, NULL);
    for (size_t i = input.n; i > 0; i--)
        g_hash_table_insert(columns, GUINT_TO_POINTER(input.items[i - 1]->id), GSIZE_TO_POINTER(i));

    SkepProgram *program = skep_new(context->arena, SkepProgram);
    program->context = context;
    program->n_roots = exprs.n;
    program->roots = skep_new_array(context->arena, const SkepNode *, exprs.n);
    Compiler compiler = { context, program, nodes, columns };
    for (size_t i = 0; i < exprs.n; i++) {
        const SkepExpr *expr = skep_expand_calls(context, exprs.items[i], error);
        program->roots[i] = expr == NULL ? NULL : compile(&compiler, expr, error);
        if (program->roots[i] == NULL)
            return NULL;
    }
    return program;
}
