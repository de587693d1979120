/* type.h - SQL types, and how their values are laid out.
 *
 * Types are immutable. Plain ones and decimals are static; the rest live in an arena. Compare
 * them with skep_type_equal(), or by `id`. */
#pragma once

#include "base/arena.h"

typedef enum {
    SKEP_TYPE_NULL,          /* INT8, and always NULL */
    SKEP_TYPE_BOOLEAN,       /* INT8: 0 or 1 */
    SKEP_TYPE_TINYINT,       /* INT8 */
    SKEP_TYPE_SMALLINT,      /* INT16 */
    SKEP_TYPE_INT,           /* INT32 */
    SKEP_TYPE_BIGINT,        /* INT64 */
    SKEP_TYPE_DECIMAL,       /* INT64 up to 18 digits, else INT128: the unscaled value */
    SKEP_TYPE_FLOAT,         /* FLOAT */
    SKEP_TYPE_DOUBLE,        /* DOUBLE */
    SKEP_TYPE_STRING,        /* STRING; also CHAR(n) and VARCHAR(n) */
    SKEP_TYPE_BINARY,        /* STRING */
    SKEP_TYPE_DATE,          /* INT32: days since 1970, proleptic Gregorian */
    SKEP_TYPE_TIMESTAMP,     /* INT64: microseconds since 1970 UTC */
    SKEP_TYPE_TIMESTAMP_NTZ, /* INT64: the same, of a wall clock */
    SKEP_TYPE_TIME,          /* INT64: nanoseconds since midnight */
    SKEP_TYPE_YEAR_MONTH,    /* INT32: months */
    SKEP_TYPE_DAY_TIME,      /* INT64: microseconds */
    SKEP_TYPE_INTERVAL,      /* INT128: a SkepInterval */
    SKEP_TYPE_VARIANT,       /* STRING: the binary metadata, then the binary value */
    SKEP_TYPE_ARRAY,         /* LIST of `element` */
    SKEP_TYPE_MAP,           /* LIST of `element`, a STRUCT<key, value> */
    SKEP_TYPE_STRUCT,        /* STRUCT */
} SkepTypeId;

typedef enum {
    SKEP_PHYSICAL_INT8,
    SKEP_PHYSICAL_INT16,
    SKEP_PHYSICAL_INT32,
    SKEP_PHYSICAL_INT64,
    SKEP_PHYSICAL_INT128,
    SKEP_PHYSICAL_FLOAT,
    SKEP_PHYSICAL_DOUBLE,
    SKEP_PHYSICAL_STRING, /* SkepString */
    SKEP_PHYSICAL_LIST,   /* SkepRange into one child vector */
    SKEP_PHYSICAL_STRUCT, /* no data; a child vector for each field */
    SKEP_N_PHYSICAL
} SkepPhysical;

typedef enum {
    SKEP_UNIT_YEAR,
    SKEP_UNIT_MONTH,
    SKEP_UNIT_DAY,
    SKEP_UNIT_HOUR,
    SKEP_UNIT_MINUTE,
    SKEP_UNIT_SECOND,
} SkepIntervalUnit;

typedef struct {
    int32_t months;
    int32_t days;
    int64_t microseconds;
} SkepInterval;

typedef struct SkepType SkepType;

typedef struct {
    const char *name;
    const SkepType *type;
    bool nullable;
    const char *comment; /* or NULL */
} SkepField;

#define SKEP_MAX_PRECISION 38
#define SKEP_MAX_INT64_PRECISION 18

struct SkepType {
    SkepTypeId id;
    SkepPhysical physical;
    int precision;                          /* DECIMAL, TIME */
    int scale;                              /* DECIMAL */
    SkepIntervalUnit first_unit, last_unit; /* YEAR_MONTH, DAY_TIME */
    bool bounded, padded;                   /* STRING: VARCHAR is bounded, CHAR is both */
    int32_t length;                         /* of a bounded STRING */
    const char *collation;                  /* STRING: NULL for UTF8_BINARY */
    const SkepType *element;                /* ARRAY, MAP */
    bool contains_null;                     /* ARRAY's elements, MAP's values */
    const SkepField *fields;                /* STRUCT, which also serves as a schema */
    size_t n_fields;
};

/* The type that a bare `id` means: DECIMAL(10,0), TIME(6), YEAR TO MONTH, DAY TO SECOND. Not for
 * nested types. */
const SkepType *skep_type(SkepTypeId id);
const SkepType *skep_type_decimal(int precision, int scale); /* 0 <= scale <= precision <= 38 */
const SkepType *skep_type_time(SkepArena *arena, int precision);
const SkepType *skep_type_interval(SkepArena *arena, SkepIntervalUnit first, SkepIntervalUnit last);
const SkepType *skep_type_varchar(SkepArena *arena, int32_t length, bool padded);
const SkepType *skep_type_array(SkepArena *arena, const SkepType *element, bool contains_null);
const SkepType *skep_type_map(SkepArena *arena, const SkepType *key, const SkepType *value,
                              bool contains_null);
/* Copies the array, but not what its fields point to. */
const SkepType *skep_type_struct(SkepArena *arena, const SkepField *fields, size_t n_fields);
const SkepType *skep_type_copy(SkepArena *arena, const SkepType *type); /* deep */

/* Ignores what may be NULL, comments, and the letter case of field names. */
bool skep_type_equal(const SkepType *a, const SkepType *b);
/* Ignores field names too. */
bool skep_type_same_shape(const SkepType *a, const SkepType *b);

/* As in SQL and messages: DECIMAL(10,2), STRUCT<a: INT>. */
char *skep_type_sql(SkepArena *arena, const SkepType *type);
/* As DESCRIBE and typeof show it: decimal(10,2), struct<a:int>. */
char *skep_type_name(SkepArena *arena, const SkepType *type);

/* Whether `type`, or any type inside it, has this id. */
bool skep_type_contains(const SkepType *type, SkepTypeId id);
/* Whether values can be compared and sorted: all but maps, variants and calendar intervals. */
bool skep_type_is_orderable(const SkepType *type);

/* Bytes that a value takes in a vector's `data`; 0 for STRUCT. */
size_t skep_physical_size(SkepPhysical physical);

static inline const SkepType *skep_map_key_type(const SkepType *map)
{
    return map->element->fields[0].type;
}

static inline const SkepType *skep_map_value_type(const SkepType *map)
{
    return map->element->fields[1].type;
}

static inline bool skep_type_is_integral(const SkepType *type)
{
    return type->id >= SKEP_TYPE_TINYINT && type->id <= SKEP_TYPE_BIGINT;
}

static inline bool skep_type_is_floating(const SkepType *type)
{
    return type->id == SKEP_TYPE_FLOAT || type->id == SKEP_TYPE_DOUBLE;
}

static inline bool skep_type_is_numeric(const SkepType *type)
{
    return type->id >= SKEP_TYPE_TINYINT && type->id <= SKEP_TYPE_DOUBLE;
}

static inline bool skep_type_is_timestamp(const SkepType *type)
{
    return type->id == SKEP_TYPE_TIMESTAMP || type->id == SKEP_TYPE_TIMESTAMP_NTZ;
}

static inline bool skep_type_is_ansi_interval(const SkepType *type)
{
    return type->id == SKEP_TYPE_YEAR_MONTH || type->id == SKEP_TYPE_DAY_TIME;
}

static inline bool skep_type_is_nested(const SkepType *type)
{
    return type->id >= SKEP_TYPE_ARRAY;
}

/* Whether values are stored as integers of at most 64 bits, which order as the values do. */
static inline bool skep_type_fits_word(const SkepType *type)
{
    return type->physical <= SKEP_PHYSICAL_INT64;
}
