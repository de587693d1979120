/* schema.h - SQL types as the protocol describes and carries them. */
#pragma once

#include "thrift/generated/skep_cli_service_types.h"
#include "types/type.h"

/* How a column's values travel. Each is the number of its arm of TColumn. */
typedef enum {
    SKEP_WIRE_BOOL = 1,
    SKEP_WIRE_BYTE,
    SKEP_WIRE_I16,
    SKEP_WIRE_I32,
    SKEP_WIRE_I64,
    SKEP_WIRE_DOUBLE,
    SKEP_WIRE_STRING,
    SKEP_WIRE_BINARY,
} SkepWireKind;

SkepWireKind skep_wire_kind(const SkepType *type);
/* The first type that the protocol calls so; STRING if none is. */
SkepTypeId skep_type_id_described_as(SkepTTypeId id);
/* The bytes of one value; 0 if they vary. */
size_t skep_wire_kind_width(SkepWireKind kind);
ThriftType skep_wire_kind_thrift_type(SkepWireKind kind);
const uint8_t *skep_wire_skip_values(const uint8_t *value, SkepWireKind kind, size_t n_values);

/* Adds a column for each field of `schema`. */
void skep_schema_describe(const SkepType *schema, SkepTTableSchema *description);
