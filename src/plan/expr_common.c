/* expr_common.c - short ways to make the common nodes. */
#include "plan/expr.h"

static const SkepExpr *literal_of(SkepArena *arena, SkepVector value)
{
    value.constant = true;
    value.lasting = true;
    return skep_expr_new(arena,
                         &(SkepExpr){ .kind = SKEP_EXPR_LITERAL,
                                      .value = skep_arena_copy(arena, &value, sizeof value) });
}

static bool is_ascii(const char *bytes, size_t length)
{
    char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= bytes[i];
    return (all & 0x80) == 0;
}

const SkepExpr *skep_literal_null(SkepArena *arena, const SkepType *type)
{
    return literal_of(arena, skep_vector_null(arena, type));
}

const SkepExpr *skep_literal_new(SkepArena *arena, const SkepVector *vector, size_t row)
{
    const SkepType *type = vector->type;
    if (skep_vector_is_null(vector, row))
        return skep_literal_null(arena, type);
    if (type->physical <= SKEP_PHYSICAL_INT128)
        return skep_literal_integer(arena, type, skep_vector_int128(vector, row));
    if (type->physical == SKEP_PHYSICAL_STRING) {
        const SkepString *string = skep_vector_string(vector, row);
        return skep_literal_bytes(arena, type, skep_string_bytes(string), string->length);
    }
    SkepVector one = skep_vector_repeat_row(arena, vector, row);
    return literal_of(arena, skep_vector_copy(arena, &one, 1));
}

const SkepExpr *skep_literal_boolean(SkepArena *arena, bool value)
{
    return skep_literal_integer(arena, skep_type(SKEP_TYPE_BOOLEAN), value);
}

const SkepExpr *skep_literal_integer(SkepArena *arena, const SkepType *type, SkepInt128 value)
{
    SkepVector vector;
    skep_vector_init(&vector, arena, type, 1);
    skep_vector_set_integer(&vector, 0, value);
    if (value == (int64_t) value)
        vector.magnitude_bits = MAX(1, skep_bit_width((uint64_t) (value < 0 ? ~value : value)));
    return literal_of(arena, vector);
}

const SkepExpr *skep_literal_double(SkepArena *arena, const SkepType *type, double value)
{
    SkepVector vector;
    skep_vector_init(&vector, arena, type, 1);
    skep_vector_set_double(&vector, 0, value);
    return literal_of(arena, vector);
}

const SkepExpr *skep_literal_bytes(SkepArena *arena, const SkepType *type, const char *bytes,
                                   size_t length)
{
    SkepVector vector;
    skep_vector_init(&vector, arena, type, 1);
    *(SkepString *) vector.data = skep_string_copy(arena, bytes, length);
    vector.ascii = is_ascii(bytes, length);
    return literal_of(arena, vector);
}

const SkepExpr *skep_literal_text(SkepArena *arena, const char *text)
{
    return skep_literal_bytes(arena, skep_type(SKEP_TYPE_STRING), text, strlen(text));
}

const SkepExpr *skep_attribute_new(SkepContext *context, const char *name, const SkepType *type,
                                   bool nullable)
{
    return skep_expr_new(context->arena, &(SkepExpr){ .kind = SKEP_EXPR_ATTRIBUTE,
                                                      .id = skep_context_new_id(context),
                                                      .name = name,
                                                      .type = type,
                                                      .nullable = nullable });
}

const SkepExpr *skep_alias_new(SkepContext *context, const SkepExpr *child, const char *name)
{
    SkepExpr named = { .id = skep_context_new_id(context), .name = name };
    return skep_alias_as(context->arena, child, &named);
}

const SkepExpr *skep_alias_as(SkepArena *arena, const SkepExpr *child, const SkepExpr *named)
{
    return skep_expr_new(
        arena, &(SkepExpr){ .kind = SKEP_EXPR_ALIAS,
                            .span = child->span,
                            .children = skep_exprs_of(arena, child, NULL),
                            .id = named->id,
                            .name = named->name,
                            .path = named->path,
                            .hidden = named->hidden,
                            .generated = named->generated,
                            .origin = named->origin != NULL ? named->origin : child->origin });
}

const SkepExpr *skep_expr_to_attribute(SkepArena *arena, const SkepExpr *named)
{
    if (named->kind == SKEP_EXPR_ATTRIBUTE)
        return named;
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_ATTRIBUTE,
                                             .id = named->id,
                                             .name = named->name,
                                             .path = named->path,
                                             .hidden = named->hidden,
                                             .generated = named->generated,
                                             .origin = named->origin,
                                             .type = named->type,
                                             .nullable = named->nullable });
}

const SkepExpr *skep_expr_without_alias(const SkepExpr *expr)
{
    while (expr->kind == SKEP_EXPR_ALIAS)
        expr = skep_expr_child(expr, 0);
    return expr;
}

const SkepExpr *skep_expr_of(SkepArena *arena, SkepExprKind kind, SkepExprList children)
{
    return skep_expr_new(arena, &(SkepExpr){ .kind = kind, .children = children });
}

static const SkepExpr *connect_all(SkepArena *arena, SkepExprKind kind, SkepExprList children)
{
    SkepExprList flat = { 0 };
    for (size_t i = 0; i < children.n; i++) {
        if (children.items[i]->kind == kind)
            skep_exprs_add_all(arena, &flat, children.items[i]->children);
        else
            skep_exprs_add(arena, &flat, children.items[i]);
    }
    if (flat.n == 0)
        return skep_literal_boolean(arena, kind == SKEP_EXPR_AND);
    return flat.n == 1 ? flat.items[0] : skep_expr_of(arena, kind, flat);
}

const SkepExpr *skep_and_new(SkepArena *arena, SkepExprList children)
{
    return connect_all(arena, SKEP_EXPR_AND, children);
}

const SkepExpr *skep_or_new(SkepArena *arena, SkepExprList children)
{
    return connect_all(arena, SKEP_EXPR_OR, children);
}

static void add_conjuncts(SkepArena *arena, SkepExprList *conjuncts, const SkepExpr *condition)
{
    if (condition->kind != SKEP_EXPR_AND) {
        skep_exprs_add(arena, conjuncts, condition);
        return;
    }
    for (size_t i = 0; i < condition->children.n; i++)
        add_conjuncts(arena, conjuncts, skep_expr_child(condition, i));
}

SkepExprList skep_conjuncts(SkepArena *arena, const SkepExpr *condition)
{
    SkepExprList conjuncts = { 0 };
    add_conjuncts(arena, &conjuncts, condition);
    return conjuncts;
}

const SkepExpr *skep_sort_order_new(SkepArena *arena, const SkepExpr *child, SkepOrder order)
{
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_SORT_ORDER,
                                             .span = child->span,
                                             .children = skep_exprs_of(arena, child, NULL),
                                             .order = order });
}
