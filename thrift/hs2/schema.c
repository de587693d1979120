/* schema.c - SQL types as the protocol describes and carries them. */
#include "thrift/hs2/schema.h"

#include "thrift/wire/bytes.h"

static const struct {
    ThriftType thrift_type;
    size_t width;
} wire_kinds[] = {
    [SKEP_WIRE_BOOL] = { T_BOOL, 1 },     [SKEP_WIRE_BYTE] = { T_BYTE, 1 },
    [SKEP_WIRE_I16] = { T_I16, 2 },       [SKEP_WIRE_I32] = { T_I32, 4 },
    [SKEP_WIRE_I64] = { T_I64, 8 },       [SKEP_WIRE_DOUBLE] = { T_DOUBLE, 8 },
    [SKEP_WIRE_STRING] = { T_STRING, 0 }, [SKEP_WIRE_BINARY] = { T_STRING, 0 },
};

static const struct {
    SkepTTypeId id;
    SkepWireKind kind;
} types[] = {
    [SKEP_TYPE_NULL] = { SKEP_T_TYPE_ID_VOID, SKEP_WIRE_STRING },
    [SKEP_TYPE_BOOLEAN] = { SKEP_T_TYPE_ID_BOOLEAN, SKEP_WIRE_BOOL },
    [SKEP_TYPE_TINYINT] = { SKEP_T_TYPE_ID_TINYINT, SKEP_WIRE_BYTE },
    [SKEP_TYPE_SMALLINT] = { SKEP_T_TYPE_ID_SMALLINT, SKEP_WIRE_I16 },
    [SKEP_TYPE_INT] = { SKEP_T_TYPE_ID_INT, SKEP_WIRE_I32 },
    [SKEP_TYPE_BIGINT] = { SKEP_T_TYPE_ID_BIGINT, SKEP_WIRE_I64 },
    [SKEP_TYPE_DECIMAL] = { SKEP_T_TYPE_ID_DECIMAL, SKEP_WIRE_STRING },
    [SKEP_TYPE_FLOAT] = { SKEP_T_TYPE_ID_FLOAT, SKEP_WIRE_DOUBLE },
    [SKEP_TYPE_DOUBLE] = { SKEP_T_TYPE_ID_DOUBLE, SKEP_WIRE_DOUBLE },
    [SKEP_TYPE_STRING] = { SKEP_T_TYPE_ID_STRING, SKEP_WIRE_STRING },
    [SKEP_TYPE_BINARY] = { SKEP_T_TYPE_ID_BINARY, SKEP_WIRE_BINARY },
    [SKEP_TYPE_DATE] = { SKEP_T_TYPE_ID_DATE, SKEP_WIRE_STRING },
    [SKEP_TYPE_TIMESTAMP] = { SKEP_T_TYPE_ID_TIMESTAMP, SKEP_WIRE_STRING },
    [SKEP_TYPE_TIMESTAMP_NTZ] = { SKEP_T_TYPE_ID_TIMESTAMP, SKEP_WIRE_STRING },
    [SKEP_TYPE_TIME] = { SKEP_T_TYPE_ID_STRING, SKEP_WIRE_STRING },
    [SKEP_TYPE_YEAR_MONTH] = { SKEP_T_TYPE_ID_INTERVAL_YEAR_MONTH, SKEP_WIRE_STRING },
    [SKEP_TYPE_DAY_TIME] = { SKEP_T_TYPE_ID_INTERVAL_DAY_TIME, SKEP_WIRE_STRING },
    [SKEP_TYPE_INTERVAL] = { SKEP_T_TYPE_ID_STRING, SKEP_WIRE_STRING },
    [SKEP_TYPE_VARIANT] = { SKEP_T_TYPE_ID_STRING, SKEP_WIRE_STRING },
    [SKEP_TYPE_ARRAY] = { SKEP_T_TYPE_ID_ARRAY, SKEP_WIRE_STRING },
    [SKEP_TYPE_MAP] = { SKEP_T_TYPE_ID_MAP, SKEP_WIRE_STRING },
    [SKEP_TYPE_STRUCT] = { SKEP_T_TYPE_ID_STRUCT, SKEP_WIRE_STRING },
};

SkepWireKind skep_wire_kind(const SkepType *type)
{
    return types[type->id].kind;
}

SkepTypeId skep_type_id_described_as(SkepTTypeId id)
{
    for (size_t own = 0; own < G_N_ELEMENTS(types) && id != SKEP_T_TYPE_ID_STRING; own++) {
        if (types[own].id == id && types[own].kind != 0)
            return (SkepTypeId) own;
    }
    return SKEP_TYPE_STRING;
}

size_t skep_wire_kind_width(SkepWireKind kind)
{
    return wire_kinds[kind].width;
}

ThriftType skep_wire_kind_thrift_type(SkepWireKind kind)
{
    return wire_kinds[kind].thrift_type;
}

const uint8_t *skep_wire_skip_values(const uint8_t *value, SkepWireKind kind, size_t n_values)
{
    size_t width = skep_wire_kind_width(kind);
    if (width != 0)
        return value + n_values * width;
    for (; n_values > 0; n_values--)
        value += sizeof(int32_t) + skep_wire_get_i32(value);
    return value;
}

static void add_qualifier(SkepTPrimitiveTypeEntry *entry, const char *name, int32_t number)
{
    SkepTTypeQualifierValue *value = g_object_new(SKEP_TYPE_T_TYPE_QUALIFIER_VALUE, NULL);
    value->i32Value = number;
    value->__isset_i32Value = true;
    g_hash_table_insert(entry->typeQualifiers->qualifiers, g_strdup(name), value);
}

static SkepTTypeEntry *describe_type(const SkepType *type)
{
    SkepTTypeEntry *description = g_object_new(SKEP_TYPE_T_TYPE_ENTRY, NULL);
    SkepTPrimitiveTypeEntry *entry = description->primitiveEntry;
    description->__isset_primitiveEntry = true;
    entry->__isset_typeQualifiers = true;
    entry->type = types[type->id].id;
    if (type->id == SKEP_TYPE_DECIMAL) {
        add_qualifier(entry, "precision", type->precision);
        add_qualifier(entry, "scale", type->scale);
    } else if (type->id == SKEP_TYPE_STRING && type->bounded) {
        entry->type = type->padded ? SKEP_T_TYPE_ID_CHAR : SKEP_T_TYPE_ID_VARCHAR;
        add_qualifier(entry, "characterMaximumLength", type->length);
    }
    return description;
}

void skep_schema_describe(const SkepType *schema, SkepTTableSchema *description)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        const SkepField *field = &schema->fields[i];
        SkepTColumnDesc *column = g_object_new(SKEP_TYPE_T_COLUMN_DESC, NULL);
        column->columnName = g_utf8_make_valid(field->name, -1);
        column->position = (int32_t) i;
        column->comment = g_utf8_make_valid(field->comment != NULL ? field->comment : "", -1);
        column->__isset_comment = true;
        g_ptr_array_add(column->typeDesc->types, describe_type(field->type));
        g_ptr_array_add(description->columns, column);
    }
}
