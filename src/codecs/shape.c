/* shape.c - the type that holds all the values seen at one place in some documents. */
#include "codecs/shape.h"

#include <stdlib.h>

#include "types/coercion.h"
#include "types/decimal.h"

struct SkepShape {
    SkepArena *arena;
    const SkepType *fallback;
    SkepTypeId id;
    const SkepType *flat; /* unless `id` is ARRAY or STRUCT */
    SkepShape *element;
    GHashTable *fields;
    SkepShape *last_field; /* that was asked for */

    /* Of a field. */
    const char *name;
    size_t name_length;
    SkepShape *follower; /* what was asked for next, the last time */
};

SkepShape *skep_shape_new(SkepArena *arena, const SkepType *fallback)
{
    SkepShape *shape = skep_new(arena, SkepShape);
    *shape = (SkepShape){ arena, fallback, SKEP_TYPE_NULL, skep_type(SKEP_TYPE_NULL) };
    return shape;
}

static void set_flat(SkepShape *shape, const SkepType *type)
{
    shape->flat = type != NULL ? type : shape->fallback;
    shape->id = shape->flat->id;
}

static const SkepType *common_number(const SkepType *a, const SkepType *b)
{
    if (skep_type_is_floating(a) || skep_type_is_floating(b))
        return skep_type(SKEP_TYPE_DOUBLE);
    a = skep_decimal_for_type(a);
    b = skep_decimal_for_type(b);
    int scale = MAX(a->scale, b->scale);
    int precision = MAX(a->precision - a->scale, b->precision - b->scale) + scale;
    return precision <= SKEP_MAX_PRECISION ? skep_type_decimal(precision, scale)
                                           : skep_type(SKEP_TYPE_DOUBLE);
}

static void see_flat(SkepShape *shape, const SkepType *type)
{
    const SkepType *common = NULL;
    if (shape->flat != NULL)
        common = skep_tightest_type(shape->arena, shape->flat, type, false);
    if (common == NULL && shape->flat != NULL && skep_type_is_numeric(shape->flat) &&
        skep_type_is_numeric(type))
        common = common_number(shape->flat, type);
    set_flat(shape, common);
}

void skep_shape_see(SkepShape *shape, const SkepType *type)
{
    if (type == shape->flat || type->id == SKEP_TYPE_NULL)
        return;
    if (type->id == SKEP_TYPE_ARRAY) {
        if (skep_shape_see_array(shape) != NULL)
            skep_shape_see(shape->element, type->element);
    } else if (type->id != SKEP_TYPE_STRUCT) {
        see_flat(shape, type);
    } else if (skep_shape_see_object(shape)) {
        for (const SkepField *field = type->fields; field < type->fields + type->n_fields; field++)
            skep_shape_see(skep_shape_field(shape, field->name, strlen(field->name)), field->type);
    }
}

static bool see_nested(SkepShape *shape, SkepTypeId id)
{
    if (shape->id == SKEP_TYPE_NULL) {
        shape->id = id;
        shape->flat = NULL;
    } else if (shape->id != id) {
        set_flat(shape, NULL);
    }
    return shape->id == id;
}

SkepShape *skep_shape_see_array(SkepShape *shape)
{
    if (!see_nested(shape, SKEP_TYPE_ARRAY))
        return NULL;
    if (shape->element == NULL)
        shape->element = skep_shape_new(shape->arena, shape->fallback);
    return shape->element;
}

bool skep_shape_see_object(SkepShape *shape)
{
    if (!see_nested(shape, SKEP_TYPE_STRUCT))
        return false;
    if (shape->fields == NULL)
        shape->fields = skep_arena_own(shape->arena, g_hash_table_new(g_str_hash, g_str_equal),
                                       (GDestroyNotify) g_hash_table_unref);
    return true;
}

static SkepShape *find_or_add_field(SkepShape *shape, const char *name, size_t length)
{
    g_autofree char *key = g_strndup(name, length);
    SkepShape *field = g_hash_table_lookup(shape->fields, key);
    if (field == NULL) {
        field = skep_shape_new(shape->arena, shape->fallback);
        field->name = skep_arena_strdup(shape->arena, key);
        field->name_length = strlen(key);
        g_hash_table_insert(shape->fields, (char *) field->name, field);
    }
    return field;
}

SkepShape *skep_shape_field(SkepShape *shape, const char *name, size_t length)
{
    SkepShape *field = shape->last_field != NULL ? shape->last_field->follower : NULL;
    if (field == NULL || field->name_length != length || memcmp(field->name, name, length) != 0)
        field = find_or_add_field(shape, name, length);
    if (shape->last_field != NULL)
        shape->last_field->follower = field;
    shape->last_field = field;
    return field;
}

static int compare_fields(const void *a, const void *b)
{
    return strcmp(((const SkepField *) a)->name, ((const SkepField *) b)->name);
}

const SkepType *skep_shape_type(const SkepShape *shape, SkepArena *arena)
{
    if (shape->flat != NULL)
        return shape->flat;
    if (shape->id == SKEP_TYPE_ARRAY)
        return skep_type_array(arena, skep_shape_type(shape->element, arena), true);
    SkepField *fields = skep_new_array(arena, SkepField, g_hash_table_size(shape->fields));
    size_t n_fields = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, shape->fields);
    for (SkepShape *field; g_hash_table_iter_next(&iterator, NULL, (void **) &field);)
        fields[n_fields++] = (SkepField){ field->name, skep_shape_type(field, arena), true };
    qsort(fields, n_fields, sizeof(SkepField), compare_fields);
    return skep_type_struct(arena, fields, n_fields);
}
