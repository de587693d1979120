/* spark_schema.h - the schema, as JSON, that Spark keeps among a Parquet file's metadata. */
#pragma once

#include "types/type.h"

#define SKEP_SPARK_SCHEMA_KEY "org.apache.spark.sql.parquet.row.metadata"
#define SKEP_SPARK_VERSION_KEY "org.apache.spark.version"
/* Spark takes the calendar of a file from this, so files that Skep writes carry it too. */
#define SKEP_SPARK_VERSION "4.1.2"

/* With NULL allowed everywhere. */
char *skep_spark_schema_write(SkepArena *arena, const SkepType *schema);

/* As a catalog keeps it: with what may be NULL, and with the pairs that `describe` appends to each
 * field's metadata. */
typedef void (*SkepFieldDescriber)(GString *json, SkepArena *arena, const SkepField *field,
                                   const void *data);
char *skep_spark_schema_write_described(SkepArena *arena, const SkepType *schema,
                                        SkepFieldDescriber describe, const void *data);

/* To an object that has been opened. A NULL text adds nothing. */
void skep_json_append_pair(GString *json, const char *key, const char *text);

/* `schema` with the intervals that only the JSON tells from integers. */
const SkepType *skep_spark_schema_refine(SkepArena *arena, const SkepType *schema,
                                         const char *json);

/* The interval type of this name, such as "interval day to hour"; else NULL. */
const SkepType *skep_spark_interval_named(SkepArena *arena, const char *name);
