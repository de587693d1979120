/* filter.c - a scan's conditions on partition columns, in the metastore's filter language.
 *
 * The metastore's database runs the filter, with its own order of texts. So only what holds in any
 * database is passed on: comparisons of integers and dates, and equality of plain strings. Each
 * function gives NULL for "all partitions may be needed". */
#include "catalog/metastore/metastore.h"
#include "vector/value_text.h"

/* The metastore parses and runs a filter by recursion. */
#define MAX_COMPARISONS 64

typedef struct {
    SkepContext *context;
    size_t n_comparisons;
} Translation;

static const char *column_name(SkepArena *arena, const SkepExpr *expr)
{
    while (expr->kind == SKEP_EXPR_CAST && expr->type->id == SKEP_TYPE_BIGINT &&
           skep_type_is_integral(skep_expr_child(expr, 0)->type))
        expr = skep_expr_child(expr, 0);
    if (expr->kind != SKEP_EXPR_ATTRIBUTE)
        return NULL;
    const char *name = skep_identifier_lower(arena, expr->name);
    return skep_metastore_name_is_valid(name) && g_ascii_isalpha(name[0]) ? name : NULL;
}

static const char *constant_text(SkepContext *context, const SkepExpr *expr, bool is_equality)
{
    const SkepType *type = expr->type;
    bool is_string = type->id == SKEP_TYPE_STRING && type->collation == NULL && is_equality;
    if (!skep_expr_is_foldable(expr) ||
        !(is_string || skep_type_is_integral(type) || type->id == SKEP_TYPE_DATE))
        return NULL;
    const SkepExpr *literal = skep_evaluate_constant(context, expr, NULL);
    if (literal == NULL || skep_expr_is_null_literal(literal))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    skep_value_append_text(text, literal->value, 0, SKEP_TEXT_CAST, context->time_zone);
    if (type->id == SKEP_TYPE_DATE && text->len != strlen("yyyy-mm-dd"))
        return NULL;
    if (!is_string)
        return skep_arena_strdup(context->arena, text->str);
    bool is_plain = strspn(text->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.") == text->len;
    return is_plain ? skep_arena_printf(context->arena, "\"%s\"", text->str) : NULL;
}

static const char *comparison(Translation *translation, const SkepExpr *column, const char *sign,
                              const SkepExpr *constant)
{
    SkepContext *context = translation->context;
    const char *name = column_name(context->arena, column);
    if (name == NULL || translation->n_comparisons == MAX_COMPARISONS)
        return NULL;
    const char *value = constant_text(context, constant, strcmp(sign, "=") == 0);
    if (value == NULL)
        return NULL;
    translation->n_comparisons++;
    return skep_arena_printf(context->arena, "%s %s %s", name, sign, value);
}

static const char *translate_call(Translation *translation, const SkepExpr *call)
{
    static const SkepOption mirrors[] = {
        { "=", "=" }, { "<", ">" }, { "<=", ">=" }, { ">", "<" }, { ">=", "<=" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mirrors); i++) {
        if (!skep_expr_is_call(call, mirrors[i].key))
            continue;
        const SkepExpr *left = skep_expr_child(call, 0);
        const SkepExpr *right = skep_expr_child(call, 1);
        return skep_expr_is_foldable(left) ? comparison(translation, right, mirrors[i].value, left)
                                           : comparison(translation, left, mirrors[i].key, right);
    }
    return NULL;
}

static const char *combine(SkepArena *arena, const char *so_far, const char *word, const char *next)
{
    return so_far == NULL ? next : skep_arena_printf(arena, "(%s %s %s)", so_far, word, next);
}

static const char *translate(Translation *translation, const SkepExpr *expr);

static const char *translate_all_of(Translation *translation, SkepExprList conjuncts)
{
    const char *filter = NULL;
    for (size_t i = 0; i < conjuncts.n; i++) {
        const char *part = translate(translation, conjuncts.items[i]);
        if (part != NULL)
            filter = combine(translation->context->arena, filter, "and", part);
    }
    return filter;
}

static const char *translate_any_of(Translation *translation, const SkepExpr *expr)
{
    bool is_list = expr->kind == SKEP_EXPR_IN;
    const char *filter = NULL;
    for (size_t i = is_list; i < expr->children.n; i++) {
        const SkepExpr *child = skep_expr_child(expr, i);
        const char *part = is_list ? comparison(translation, skep_expr_child(expr, 0), "=", child)
                                   : translate(translation, child);
        if (part == NULL)
            return NULL;
        filter = combine(translation->context->arena, filter, "or", part);
    }
    return filter;
}

static const char *translate(Translation *translation, const SkepExpr *expr)
{
    if (!skep_check_stack(NULL))
        return NULL;
    switch (expr->kind) {
    case SKEP_EXPR_AND:
        return translate_all_of(translation, expr->children);
    case SKEP_EXPR_OR:
    case SKEP_EXPR_IN:
        return translate_any_of(translation, expr);
    default:
        return translate_call(translation, expr);
    }
}

/* Above the scan, a column may go by another name. */
static SkepExprList in_terms_of_scan(SkepContext *context, const SkepScanUse *use)
{
    const SkepIdMap *own = skep_id_map_of(context->arena, use->scan->scan.attributes);
    SkepExprList conjuncts = { 0 };
    for (size_t i = 0; i < use->conjuncts.n; i++) {
        const SkepExpr *conjunct = skep_expand_calls(context, use->conjuncts.items[i], NULL);
        if (conjunct != NULL)
            skep_exprs_add(context->arena, &conjuncts,
                           skep_expr_substitute(context->arena, conjunct, own));
    }
    return conjuncts;
}

const char *skep_metastore_filter(SkepContext *context, SkepScanUses uses)
{
    Translation translation = { context };
    const char *filter = NULL;
    for (size_t i = 0; i < uses.n; i++) {
        const char *part =
            translate_all_of(&translation, in_terms_of_scan(context, &uses.items[i]));
        if (part == NULL)
            return NULL;
        filter = combine(context->arena, filter, "or", part);
    }
    return filter;
}
