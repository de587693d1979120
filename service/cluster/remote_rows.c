/* remote_rows.c - another server's rows, as chunks for an operation. */
#include "service/cluster/remote_rows.h"

#include "vector/builder.h"

#define MOST_CHUNK_BYTES ((size_t) 4 << 20)

/* The protocol does not tell what a nested value holds, or an interval's units. */
static const SkepType *type_of(SkepArena *arena, SkepTTypeId id, SkepColumnSize size)
{
    const SkepType *text = skep_type(SKEP_TYPE_STRING);
    switch (id) {
    case SKEP_T_TYPE_ID_DECIMAL:
        return size.scale >= 0 && size.scale <= size.size && size.size > 0 && size.size <= 38
                   ? skep_type_decimal(size.size, size.scale)
                   : text;
    case SKEP_T_TYPE_ID_CHAR:
    case SKEP_T_TYPE_ID_VARCHAR:
        return skep_type_varchar(arena, size.size, id == SKEP_T_TYPE_ID_CHAR);
    case SKEP_T_TYPE_ID_ARRAY:
        return skep_type_array(arena, text, true);
    case SKEP_T_TYPE_ID_MAP:
        return skep_type_map(arena, text, text, true);
    case SKEP_T_TYPE_ID_STRUCT:
        return skep_type_struct(arena, &(SkepField){ .name = "value", .type = text }, 1);
    default:
        return skep_type(skep_type_id_described_as(id));
    }
}

const SkepType *skep_remote_schema(SkepArena *arena, const SkepOutcome *outcome)
{
    SkepField *fields = skep_new_array(arena, SkepField, outcome->n_columns);
    for (size_t i = 0; i < outcome->n_columns; i++)
        fields[i] = (SkepField){
            .name = skep_arena_strdup(arena, outcome->names[i]),
            .type = type_of(arena, outcome->types[i], outcome->sizes[i]),
            .nullable = true,
        };
    return skep_type_struct(arena, fields, outcome->n_columns);
}

/* With the types whose values are encoded without any change. */
static const SkepType *as_it_travels(SkepArena *arena, const SkepType *schema)
{
    SkepField *fields = skep_arena_copy(arena, schema->fields, schema->n_fields * sizeof *fields);
    for (size_t i = 0; i < schema->n_fields; i++) {
        SkepWireKind kind = skep_wire_kind(fields[i].type);
        if (kind == SKEP_WIRE_STRING || kind == SKEP_WIRE_DOUBLE)
            fields[i].type =
                skep_type(kind == SKEP_WIRE_STRING ? SKEP_TYPE_STRING : SKEP_TYPE_DOUBLE);
    }
    return skep_type_struct(arena, fields, schema->n_fields);
}

static bool append_row(SkepRows *rows, const SkepWireValue *values, GError **error)
{
    for (size_t i = 0; i < rows->schema->n_fields; i++) {
        const SkepWireValue *value = &values[i];
        SkepBuilder *column = &rows->columns[i];
        if (value->kind == 0)
            skep_builder_append_null(column);
        else if (value->kind != skep_wire_kind(rows->schema->fields[i].type))
            return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION,
                             "The values of `%s` are not of the type that was described.",
                             rows->schema->fields[i].name);
        else if (value->kind == SKEP_WIRE_DOUBLE)
            skep_builder_append_double(column, value->real);
        else if (value->kind >= SKEP_WIRE_STRING)
            skep_builder_append_bytes(column, value->bytes.text, value->bytes.length);
        else
            skep_builder_append_integer(column, value->integer);
    }
    return true;
}

bool skep_remote_read_chunk(SkepClient *client, const SkepType *schema, SkepMemory *memory,
                            SkepRowChunk **chunk, GError **error)
{
    *chunk = NULL;
    g_autoptr(SkepArena) arena = skep_arena_new(memory);
    SkepRows *rows = skep_rows_new(arena, as_it_travels(arena, schema));
    do {
        const SkepWireValue *values = NULL;
        if (!skep_client_next_values(client, &values, error))
            return false;
        if (values == NULL)
            break;
        if (!append_row(rows, values, error))
            return false;
    } while (skep_rows_count(rows) < SKEP_VECTOR_SIZE && skep_arena_used(arena) < MOST_CHUNK_BYTES);
    if (skep_rows_count(rows) == 0)
        return true;
    SkepBatch batch = skep_rows_batch(arena, rows, 0);
    SkepRowFormat format = { rows->schema, SKEP_TEXT_CLIENT, skep_time_zone_utc() };
    *chunk = skep_row_chunk_encode(&format, &batch, error);
    return *chunk != NULL;
}
