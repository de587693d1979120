/* schema.h - a table's columns in the metastore's two forms: Hive's list of names and types, and
 * Spark's JSON, which also has letter case, collations, defaults and the types that Hive lacks.
 *
 * Reading needs a context, for the parser of types; results are in its arena. */
#pragma once

#include "catalog/definitions.h"
#include "thrift/wire/value.h"

typedef struct {
    const SkepType *schema;
    const char *const *defaults; /* as in SkepTable */
    SkepOptions fillings;        /* likewise */
} SkepColumns;

bool skep_columns_from_json(SkepContext *context, const char *json, SkepColumns *columns,
                            GError **error);
const char *skep_columns_to_json(SkepArena *arena, SkepColumns columns);

/* Adds the fields for a list of Hive's columns. On failure, the types not understood are STRING. */
bool skep_fields_from_hive(SkepContext *context, SkepWireValue list, SkepField *fields,
                           GError **error);
/* A type that Hive lacks becomes STRING. */
SkepWireValue skep_fields_to_hive(SkepArena *arena, int16_t id, const SkepField *fields,
                                  size_t n_fields);
bool skep_hive_can_hold(const SkepField *fields, size_t n_fields);
/* Whether two lists of Hive's columns have the same types as far as both go, and the same names. */
bool skep_hive_types_agree(SkepWireValue a, SkepWireValue b);
bool skep_hive_columns_equal(SkepWireValue a, SkepWireValue b);

/* What Spark stores in place of columns that Hive cannot hold or read. */
SkepWireValue skep_hive_placeholder(SkepArena *arena, int16_t id);
