/* field_order.c - drafts the expression that rebuilds a value with its fields in another order. */
#include "commands/field_order.h"

#include "analyzer/analyzer.h"
#include "commands/drafts.h"

typedef struct {
    SkepArena *arena;
    const char *column;
    GError **error;
} Ordering;

/* These give `value` itself if its fields are in order, or NULL with the error set. */

static const SkepExpr *reorder(const Ordering *ordering, const SkepExpr *value,
                               const SkepType *from, const SkepType *to);

static const SkepExpr *reorder_struct(const Ordering *ordering, const SkepExpr *value,
                                      const SkepType *from, const SkepType *to)
{
    SkepArena *arena = ordering->arena;
    SkepExprList arguments = { 0 };
    bool changes = false;
    for (size_t i = 0; i < to->n_fields; i++) {
        const char *name = to->fields[i].name;
        ptrdiff_t place = skep_schema_find(from, name);
        if (place < 0) {
            skep_fail(ordering->error, SKEP_ERROR_INCOMPATIBLE_DATA_FOR_TABLE__CANNOT_FIND_DATA,
                      "The data for the column `%s` has no field `%s`.", ordering->column, name);
            return NULL;
        }
        const SkepExpr *field = skep_draft_field(arena, value, from->fields[place].name);
        const SkepExpr *ordered =
            reorder(ordering, field, from->fields[place].type, to->fields[i].type);
        if (ordered == NULL)
            return NULL;
        changes |= ordered != field || (size_t) place != i;
        skep_exprs_add(arena, &arguments, skep_literal_text(arena, name));
        skep_exprs_add(arena, &arguments, ordered);
    }
    if (from->n_fields > to->n_fields) {
        skep_fail(ordering->error, SKEP_ERROR_INCOMPATIBLE_DATA_FOR_TABLE__EXTRA_STRUCT_FIELDS,
                  "The data for the column `%s` has fields that the table lacks.",
                  ordering->column);
        return NULL;
    }
    if (!changes)
        return value;
    return skep_draft_when(arena, skep_draft_call(arena, "isnotnull", value, NULL),
                           skep_draft_call_of(arena, "named_struct", arguments));
}

/* By way of `function`, whose lambda takes the `variables` and reorders the one called `part`. */
static const SkepExpr *reorder_each(const Ordering *ordering, const char *function,
                                    const char *const *variables, const SkepExpr *collection,
                                    const SkepType *from, const SkepType *to)
{
    SkepArena *arena = ordering->arena;
    const SkepExpr *part = skep_draft_name(arena, "part");
    const SkepExpr *body = collection == NULL ? NULL : reorder(ordering, part, from, to);
    if (body == NULL || body == part)
        return body == NULL ? NULL : collection;
    SkepExprList lambda = skep_exprs_of(arena, body, NULL);
    for (; *variables != NULL; variables++)
        skep_exprs_add(arena, &lambda,
                       skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_LAMBDA_VARIABLE,
                                                         .name = *variables }));
    return skep_draft_call(arena, function, collection,
                           skep_expr_of(arena, SKEP_EXPR_LAMBDA, lambda), NULL);
}

static const SkepExpr *reorder(const Ordering *ordering, const SkepExpr *value,
                               const SkepType *from, const SkepType *to)
{
    static const char *const element[] = { "part", NULL };
    static const char *const key[] = { "part", "other", NULL };
    static const char *const map_value[] = { "other", "part", NULL };
    if (from->id != to->id || !skep_type_is_nested(to))
        return value;
    if (!skep_check_stack(ordering->error))
        return NULL;
    if (to->id == SKEP_TYPE_STRUCT)
        return reorder_struct(ordering, value, from, to);
    if (to->id == SKEP_TYPE_ARRAY)
        return reorder_each(ordering, "transform", element, value, from->element, to->element);
    value = reorder_each(ordering, "transform_keys", key, value, skep_map_key_type(from),
                         skep_map_key_type(to));
    return reorder_each(ordering, "transform_values", map_value, value, skep_map_value_type(from),
                        skep_map_value_type(to));
}

const SkepExpr *skep_order_fields_by_name(SkepSessionCatalog *catalog, SkepContext *context,
                                          const SkepExpr *value, const SkepField *column,
                                          GError **error)
{
    const SkepExpr *draft = reorder(&(Ordering){ context->arena, column->name, error }, value,
                                    value->type, column->type);
    if (draft == NULL || draft == value)
        return draft;
    return skep_analyze_expression(context, catalog, draft, error);
}
