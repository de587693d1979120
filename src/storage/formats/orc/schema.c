/* schema.c - from ORC's Type messages to columns with SQL types. */
#include "storage/formats/orc/orc.h"
#include "storage/formats/orc/protobuf.h"
#include "storage/formats/spark_schema.h"

#define DEEPEST_TYPE 250
/* What a decimal is taken for when its writer gave it no precision. */
#define UNSTATED_SCALE 10

typedef struct {
    OrcFooter *footer;
    const SkepInput *types;
    size_t next;
    bool failed;
    GError **error;
} Walker;

/* What a Type message says besides its kind and children. */
typedef struct {
    const char **names;
    size_t n_names;
    uint64_t precision, scale;
    const char *spark_type;
} Details;

static const char *read_text(SkepArena *arena, SkepInput bytes)
{
    if (bytes.next == NULL)
        return "";
    g_autofree char *valid = g_utf8_make_valid((const char *) bytes.next, bytes.end - bytes.next);
    return skep_arena_strdup(arena, valid);
}

static void add_child(Walker *walker, OrcColumn *column, uint64_t id)
{
    walker->failed |= column->n_children == walker->footer->n_columns;
    if (walker->failed)
        return;
    column->children = skep_arena_grow_array(walker->footer->arena, column->children,
                                             column->n_children, sizeof(size_t));
    column->children[column->n_children++] = id;
}

static void read_attribute(SkepArena *arena, ProtoMessage pair, Details *details)
{
    for (bool is_spark_type = false; skep_proto_next(&pair);) {
        if (pair.id == 1)
            is_spark_type = strcmp(read_text(arena, pair.bytes), ORC_SPARK_TYPE_KEY) == 0;
        else if (pair.id == 2 && is_spark_type)
            details->spark_type = read_text(arena, pair.bytes);
    }
}

static Details read_type(Walker *walker, SkepInput message, OrcColumn *column)
{
    SkepArena *arena = walker->footer->arena;
    Details details = { 0 };
    for (ProtoMessage field = { message, &walker->failed }; skep_proto_next(&field);) {
        if (field.id == 1) {
            column->kind = MIN(field.number, ORC_N_KINDS);
        } else if (field.id == 2) {
            if (field.bytes.next == NULL)
                add_child(walker, column, field.number);
            while (field.bytes.next != field.bytes.end)
                add_child(walker, column, skep_input_varint(&field.bytes));
        } else if (field.id == 3 && details.n_names < walker->footer->n_columns) {
            details.names =
                skep_arena_grow_array(arena, details.names, details.n_names, sizeof(char *));
            details.names[details.n_names++] = read_text(arena, field.bytes);
        } else if (field.id == 5 || field.id == 6) {
            *(field.id == 5 ? &details.precision : &details.scale) = field.number;
        } else if (field.id == 7) {
            read_attribute(arena, skep_proto_child(&field), &details);
        }
    }
    return details;
}

static const SkepType *scalar_type(SkepArena *arena, OrcKind kind, const Details *details)
{
    static const SkepTypeId ids[ORC_N_KINDS] = {
        [ORC_BOOLEAN] = SKEP_TYPE_BOOLEAN, [ORC_BYTE] = SKEP_TYPE_TINYINT,
        [ORC_SHORT] = SKEP_TYPE_SMALLINT,  [ORC_INT] = SKEP_TYPE_INT,
        [ORC_LONG] = SKEP_TYPE_BIGINT,     [ORC_FLOAT] = SKEP_TYPE_FLOAT,
        [ORC_DOUBLE] = SKEP_TYPE_DOUBLE,   [ORC_STRING] = SKEP_TYPE_STRING,
        [ORC_BINARY] = SKEP_TYPE_BINARY,   [ORC_TIMESTAMP] = SKEP_TYPE_TIMESTAMP,
        [ORC_DATE] = SKEP_TYPE_DATE,       [ORC_VARCHAR] = SKEP_TYPE_STRING,
        [ORC_CHAR] = SKEP_TYPE_STRING,     [ORC_INSTANT] = SKEP_TYPE_TIMESTAMP,
    };
    if (kind == ORC_DECIMAL && details->precision == 0)
        return skep_type_decimal(SKEP_MAX_PRECISION, UNSTATED_SCALE);
    if (kind == ORC_DECIMAL)
        return details->precision <= SKEP_MAX_PRECISION && details->scale <= details->precision
                   ? skep_type_decimal((int) details->precision, (int) details->scale)
                   : NULL;
    const SkepType *type = skep_type(ids[kind]);
    const SkepType *own = g_strcmp0(details->spark_type, "timestamp_ntz") == 0
                              ? skep_type(SKEP_TYPE_TIMESTAMP_NTZ)
                              : skep_spark_interval_named(arena, details->spark_type);
    return own != NULL && skep_type_is_integral(type) && own->physical == type->physical ? own
                                                                                         : type;
}

/* A union reads as Spark reads Avro's: a struct with one member that is not NULL. */
static const SkepType *nested_type(const OrcFooter *footer, const OrcColumn *column)
{
    SkepField *fields = skep_new_array(footer->arena, SkepField, column->n_children);
    for (size_t i = 0; i < column->n_children; i++) {
        const OrcColumn *child = &footer->columns[column->children[i]];
        const char *name = column->kind == ORC_UNION
                               ? skep_arena_printf(footer->arena, "member%zu", i)
                               : child->name;
        fields[i] = (SkepField){ name, child->type, true };
    }
    if (column->kind == ORC_LIST)
        return column->n_children == 1 ? skep_type_array(footer->arena, fields->type, true) : NULL;
    if (column->kind != ORC_MAP)
        return skep_type_struct(footer->arena, fields, column->n_children);
    return column->n_children == 2
               ? skep_type_map(footer->arena, fields[0].type, fields[1].type, true)
               : NULL;
}

static bool fail_schema(const Walker *walker)
{
    return skep_fail(walker->error, SKEP_ERROR_FAILED_READ_FILE__CANNOT_READ_FILE_FOOTER,
                     "Its schema is damaged, has an unknown type, or nests more than %d deep.",
                     DEEPEST_TYPE);
}

static bool build_column(Walker *walker, size_t id, const char *name, int depth)
{
    OrcFooter *footer = walker->footer;
    if (id != walker->next++ || id >= footer->n_columns || depth > DEEPEST_TYPE)
        return fail_schema(walker);
    OrcColumn *column = &footer->columns[id];
    column->name = name;
    Details details = read_type(walker, walker->types[id], column);
    bool is_nested = column->kind >= ORC_LIST && column->kind <= ORC_UNION;
    if (walker->failed || column->kind == ORC_N_KINDS || (!is_nested && column->n_children > 0) ||
        (column->kind == ORC_STRUCT && details.n_names != column->n_children))
        return fail_schema(walker);
    for (size_t i = 0; i < column->n_children; i++) {
        if (!build_column(walker, column->children[i],
                          column->kind == ORC_STRUCT ? details.names[i] : name, depth + 1))
            return false;
    }
    column->type = is_nested ? nested_type(footer, column)
                             : scalar_type(footer->arena, column->kind, &details);
    return column->type != NULL || fail_schema(walker);
}

static bool is_transactional(const SkepType *schema)
{
    return schema->n_fields == 6 && strcmp(schema->fields[1].name, "originalTransaction") == 0 &&
           strcmp(schema->fields[5].name, "row") == 0;
}

bool skep_orc_build_columns(OrcFooter *footer, const SkepInput *types, size_t n_types,
                            GError **error)
{
    footer->base.schema = skep_type_struct(footer->arena, NULL, 0);
    if (n_types == 0)
        return true;
    footer->n_columns = n_types;
    footer->columns = skep_new_array(footer->arena, OrcColumn, n_types);
    if (!build_column(&(Walker){ footer, types, .error = error }, 0, "", 0))
        return false;
    if (footer->columns[0].kind != ORC_STRUCT)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "ORC files whose rows are not structs are not supported.");
    const SkepType *schema = footer->base.schema = footer->columns[0].type;
    bool unnamed = true;
    for (size_t i = 0; i < schema->n_fields; i++)
        unnamed &= g_str_has_prefix(schema->fields[i].name, "_col");
    footer->by_position |= unnamed;
    return !is_transactional(schema) ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "It belongs to a Hive ACID table, which is not supported.");
}
