/* extract.c - a[b] and a.b, which mean different calls for structs, arrays and maps. */
#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "functions/bind.h"

ptrdiff_t skep_find_field(SkepContext *context, const SkepType *type, const char *name,
                          SkepSpan span, GError **error)
{
    SkepArena *arena = context->arena;
    ptrdiff_t found = -1;
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!skep_names_match(context, type->fields[i].name, name))
            continue;
        if (found >= 0) {
            skep_fail_at(error, SKEP_ERROR_AMBIGUOUS_REFERENCE_TO_FIELDS, span,
                         "The struct has more than one field %s.",
                         skep_identifier_quote(arena, name));
            return -1;
        }
        found = (ptrdiff_t) i;
    }
    if (found >= 0)
        return found;

    const char **names = skep_new_array(arena, const char *, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++)
        names[i] = type->fields[i].name;
    skep_fail_at(error, SKEP_ERROR_FIELD_NOT_FOUND, span, "No such struct field %s.%s",
                 skep_identifier_quote(arena, name),
                 skep_suggest_names(arena, name, names, type->n_fields));
    return -1;
}

const SkepExpr *skep_extract_field(SkepContext *context, const SkepExpr *base, size_t index,
                                   GError **error)
{
    const char *function =
        base->type->id == SKEP_TYPE_STRUCT ? "get_struct_field" : "get_array_struct_fields";
    return skep_call_new(context, error, function, base,
                         skep_literal_integer(context->arena, skep_type(SKEP_TYPE_INT), index),
                         NULL);
}

static bool is_field_name(const SkepExpr *key)
{
    return key->kind == SKEP_EXPR_LITERAL && key->type->id == SKEP_TYPE_STRING &&
           !skep_expr_is_null_literal(key);
}

const SkepExpr *skep_extract_value(SkepContext *context, const SkepExpr *base, const SkepExpr *key,
                                   GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *type = base->type;
    const SkepType *record = type->id == SKEP_TYPE_ARRAY ? type->element : type;
    if (record->id == SKEP_TYPE_STRUCT && is_field_name(key)) {
        ptrdiff_t index =
            skep_find_field(context, record, skep_text_of_literal(arena, key), key->span, error);
        return index < 0 ? NULL : skep_extract_field(context, base, index, error);
    }
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_call_new(context, error, "get_array_item", base, key, NULL);
    if (type->id == SKEP_TYPE_MAP)
        return skep_call_new(context, error, "get_map_value", base, key, NULL);

    if (type->id == SKEP_TYPE_STRUCT)
        skep_fail(error, SKEP_ERROR_INVALID_EXTRACT_FIELD_TYPE,
                  "A field's name must be a string literal that is not NULL, but it is %s.",
                  skep_quote_expr(arena, key));
    else
        skep_fail(error, SKEP_ERROR_INVALID_EXTRACT_BASE_FIELD_TYPE,
                  "Cannot extract a value from %s. That needs a STRUCT, an ARRAY or a MAP, but its "
                  "type is %s.",
                  skep_quote_expr(arena, base), skep_type_sql(arena, type));
    return NULL;
}
