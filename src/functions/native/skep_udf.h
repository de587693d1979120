/* skep_udf.h - all that a library of native functions needs. See docs/user-functions.md.
 *
 * A library defines skep_udf_library. Its functions are called with a batch of rows, from several
 * threads at once, and must keep no pointer that they were given. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SKEP_UDF_VERSION 1
#define SKEP_UDF_MAX_PARAMETERS 16

typedef struct {
    const char *bytes; /* not ended by NUL */
    size_t length;
} SkepUdfBytes;

/* Each with the C type of a column's values. */
typedef enum {
    SKEP_UDF_BOOLEAN = 1, /* bool */
    SKEP_UDF_INT,         /* int32_t */
    SKEP_UDF_BIGINT,      /* int64_t */
    SKEP_UDF_DOUBLE,      /* double */
    SKEP_UDF_STRING,      /* SkepUdfBytes, in UTF-8 */
    SKEP_UDF_BINARY,      /* SkepUdfBytes */
    SKEP_UDF_DATE,        /* int32_t: days since 1970 */
    SKEP_UDF_TIMESTAMP,   /* int64_t: microseconds since 1970 UTC */
} SkepUdfType;

/* Two arrays, with an item for each row. */
typedef struct {
    void *values;
    bool *is_null;
} SkepUdfColumn;

typedef struct SkepUdfCall SkepUdfCall;

struct SkepUdfCall {
    size_t n_rows;
    const SkepUdfColumn *args; /* only to be read */
    SkepUdfColumn result;      /* starts as zeros, and not NULL */
    /* Memory for a result's bytes, which Skep frees. NULL when the statement may have no more. */
    void *(*allocate)(SkepUdfCall *call, size_t size);
};

typedef struct {
    const char *name;
    SkepUdfType type;
    bool takes_null; /* otherwise NULL here makes the result NULL, without a call */
} SkepUdfParameter;

typedef struct {
    const char *name;
    const char *doc;
    SkepUdfParameter parameters[SKEP_UDF_MAX_PARAMETERS]; /* up to the first without a name */
    SkepUdfType result;
    bool nondeterministic;
    /* Returns NULL, or a message that fails the statement. */
    const char *(*run)(SkepUdfCall *call);
} SkepUdf;

typedef struct {
    int version;              /* SKEP_UDF_VERSION */
    const SkepUdf *functions; /* up to the first without a name */
} SkepUdfLibrary;

extern const SkepUdfLibrary skep_udf_library;
