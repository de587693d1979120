/* schema.c - from Parquet's schema elements to fields with SQL types, by the specification's rules
 * for older lists and maps. */
#include "storage/formats/parquet/parquet.h"
#include "storage/formats/parquet/variants.h"

typedef struct {
    ParquetFooter *footer;
    const ParquetElement *next, *end;
    GError **error;
} Walker;

/* Where in the tree an element stands. */
typedef struct {
    uint8_t repetition, slot_definition, definition;
    int depth;
} Place;

static bool fail_schema(const Walker *walker)
{
    return skep_fail(walker->error, SKEP_ERROR_FAILED_READ_FILE__CANNOT_READ_FILE_FOOTER,
                     "Its schema is damaged, or nested more than %d deep.", PARQUET_MAX_DEPTH);
}

static const SkepType *integer_type(const ParquetElement *element)
{
    const ParquetAnnotation *annotation = &element->annotation;
    bool annotated = annotation->kind == PARQUET_LOGICAL_INTEGER;
    bool is_unsigned = annotated && annotation->is_unsigned;
    if (element->type == PARQUET_INT64)
        return is_unsigned ? skep_type_decimal(20, 0) : skep_type(SKEP_TYPE_BIGINT);
    int bits = (annotated && annotation->bits < 32 ? annotation->bits : 32) << is_unsigned;
    if (bits <= 16)
        return skep_type(bits <= 8 ? SKEP_TYPE_TINYINT : SKEP_TYPE_SMALLINT);
    return skep_type(bits <= 32 ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT);
}

static const SkepType *unannotated_type(const ParquetElement *element)
{
    switch (element->type) {
    case PARQUET_BOOLEAN:
        return skep_type(SKEP_TYPE_BOOLEAN);
    case PARQUET_INT32:
    case PARQUET_INT64:
        return integer_type(element);
    case PARQUET_INT96:
        return skep_type(SKEP_TYPE_TIMESTAMP);
    case PARQUET_FLOAT:
        return skep_type(SKEP_TYPE_FLOAT);
    case PARQUET_DOUBLE:
        return skep_type(SKEP_TYPE_DOUBLE);
    default:
        return skep_type(SKEP_TYPE_BINARY);
    }
}

/* NULL for an annotation that the element cannot have, or that SQL has no type for. */
static const SkepType *leaf_type(const ParquetElement *element)
{
    const ParquetAnnotation *annotation = &element->annotation;
    bool is_integer = element->type == PARQUET_INT32 || element->type == PARQUET_INT64;
    bool is_bytes = element->type >= PARQUET_BYTE_ARRAY;
    bool has_unit = annotation->unit >= PARQUET_MILLIS && annotation->unit <= PARQUET_NANOS;
    switch (annotation->kind) {
    case PARQUET_LOGICAL_STRING:
    case PARQUET_LOGICAL_ENUM:
    case PARQUET_LOGICAL_JSON:
        return is_bytes ? skep_type(SKEP_TYPE_STRING) : NULL;
    case PARQUET_LOGICAL_DECIMAL:
        if (!(is_integer || is_bytes) || annotation->scale < 0 ||
            annotation->precision < MAX(annotation->scale, 1) ||
            annotation->precision > SKEP_MAX_PRECISION)
            return NULL;
        return skep_type_decimal(annotation->precision, annotation->scale);
    case PARQUET_LOGICAL_DATE:
        return element->type == PARQUET_INT32 ? skep_type(SKEP_TYPE_DATE) : NULL;
    case PARQUET_LOGICAL_TIME:
        return is_integer && has_unit ? skep_type(SKEP_TYPE_TIME) : NULL;
    case PARQUET_LOGICAL_TIMESTAMP:
        if (element->type != PARQUET_INT64 || !has_unit)
            return NULL;
        return skep_type(annotation->utc ? SKEP_TYPE_TIMESTAMP : SKEP_TYPE_TIMESTAMP_NTZ);
    default:
        return unannotated_type(element);
    }
}

static bool build_leaf(Walker *walker, const ParquetElement *element, ParquetField *field)
{
    field->element = element;
    field->leaf = walker->footer->n_leaves++;
    field->type = leaf_type(element);
    if (element->type == PARQUET_FIXED_BYTES && element->length <= 0)
        return fail_schema(walker);
    return field->type != NULL ||
           skep_fail(walker->error, SKEP_ERROR_PARQUET_TYPE_ILLEGAL,
                     "The Parquet type of its column `%s` has no SQL type.", element->name);
}

static bool build_field(Walker *walker, Place place, ParquetField *field);
static bool build_value(Walker *walker, const ParquetElement *element, Place place,
                        ParquetField *field);

static ParquetField field_at(Place place, const char *name)
{
    return (ParquetField){
        .name = name,
        .slot_repetition = place.repetition,
        .slot_definition = place.slot_definition,
        .definition = place.definition,
    };
}

static Place inside_repeated(Place place)
{
    uint8_t definition = place.definition + 1;
    return (Place){ place.repetition + 1, definition, definition, place.depth + 1 };
}

static bool build_struct(Walker *walker, const ParquetElement *element, Place place,
                         ParquetField *field)
{
    SkepArena *arena = walker->footer->arena;
    SkepField *members = NULL;
    for (size_t i = 0; i < element->n_children; i++) {
        field->children = skep_arena_grow_array(arena, field->children, i, sizeof(ParquetField));
        members = skep_arena_grow_array(arena, members, i, sizeof(SkepField));
        if (!build_field(walker, place, &field->children[i]))
            return false;
        members[i] = (SkepField){ field->children[i].name, field->children[i].type, true };
    }
    field->n_children = element->n_children;
    field->type = field->group = skep_type_struct(arena, members, field->n_children);
    return true;
}

static ParquetField *add_only_child(Walker *walker, ParquetField *field, Place place)
{
    field->n_children = 1;
    field->children = skep_new(walker->footer->arena, ParquetField);
    *field->children = field_at(place, field->name);
    return field->children;
}

/* An array whose elements are the repetitions of `repeated` itself. */
static bool build_bare_array(Walker *walker, const ParquetElement *repeated, Place place,
                             ParquetField *field)
{
    Place inside = inside_repeated(place);
    if (!build_value(walker, repeated, inside, add_only_child(walker, field, inside)))
        return false;
    field->type = skep_type_array(walker->footer->arena, field->children->type, true);
    return true;
}

/* Whether a list's repeated group only wraps the element. */
static bool is_wrapper(const ParquetElement *list, const ParquetElement *repeated)
{
    g_autofree char *tuple = g_strconcat(list->name, "_tuple", NULL);
    return repeated->n_children == 1 && strcmp(repeated->name, "array") != 0 &&
           strcmp(repeated->name, tuple) != 0;
}

static bool build_collection(Walker *walker, const ParquetElement *element, Place place,
                             ParquetField *field)
{
    SkepArena *arena = walker->footer->arena;
    const ParquetElement *repeated = walker->next++;
    Place inside = inside_repeated(place);
    bool is_map = element->annotation.kind == PARQUET_LOGICAL_MAP;
    if (is_map && repeated->n_children == 2) {
        ParquetField *entry = add_only_child(walker, field, inside);
        if (!build_struct(walker, repeated, inside, entry))
            return false;
        field->type = skep_type_map(arena, entry->children[0].type, entry->children[1].type, true);
        return true;
    }
    if (is_map && repeated->n_children != 1) /* one without values is a list of its keys */
        return fail_schema(walker);
    if (!is_wrapper(element, repeated) && !is_map)
        return build_bare_array(walker, repeated, place, field);
    if (!build_field(walker, inside, add_only_child(walker, field, inside)))
        return false;
    field->type = skep_type_array(arena, field->children->type, true);
    return true;
}

/* One occurrence of `element`, whatever its repetition. */
static bool build_value(Walker *walker, const ParquetElement *element, Place place,
                        ParquetField *field)
{
    if (place.depth > PARQUET_MAX_DEPTH)
        return fail_schema(walker);
    if (element->type != PARQUET_GROUP)
        return build_leaf(walker, element, field);
    if (element->n_children == 0 || walker->next == walker->end)
        return fail_schema(walker);
    ParquetLogical kind = element->annotation.kind;
    if ((kind == PARQUET_LOGICAL_LIST || kind == PARQUET_LOGICAL_MAP) && element->n_children == 1 &&
        walker->next->repetition == PARQUET_REPEATED)
        return build_collection(walker, element, place, field);
    if (!build_struct(walker, element, place, field))
        return false;
    if (kind != PARQUET_LOGICAL_VARIANT)
        return true;
    field->type = skep_type(SKEP_TYPE_VARIANT);
    return skep_parquet_is_variant_group(field->group) ||
           skep_fail(walker->error, SKEP_ERROR_PARQUET_TYPE_NOT_SUPPORTED,
                     "Its column `%s` is a VARIANT in a layout that is not supported.",
                     element->name);
}

static bool build_field(Walker *walker, Place place, ParquetField *field)
{
    if (walker->next == walker->end)
        return fail_schema(walker);
    const ParquetElement *element = walker->next++;
    place.definition += element->repetition == PARQUET_OPTIONAL;
    place.depth++;
    *field = field_at(place, element->name);
    return element->repetition == PARQUET_REPEATED ? build_bare_array(walker, element, place, field)
                                                   : build_value(walker, element, place, field);
}

bool skep_parquet_build_fields(ParquetFooter *footer, const ParquetElement *elements,
                               size_t n_elements, GError **error)
{
    Walker walker = { footer, elements + 1, elements + n_elements, error };
    if (!build_struct(&walker, elements, (Place){ 0 }, &footer->root))
        return false;
    return walker.next == walker.end || fail_schema(&walker);
}
