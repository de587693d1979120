/* variant_encoding.h - the codes in the first byte of a VARIANT value. */
#pragma once

#define SKEP_VARIANT_VERSION 1 /* in the low four bits of the metadata */

/* Its two low bits. */
typedef enum {
    SKEP_VARIANT_PRIMITIVE,
    SKEP_VARIANT_SHORT_STRING,
    SKEP_VARIANT_OBJECT,
    SKEP_VARIANT_ARRAY,
} SkepVariantBasicType;

/* The other six, of a primitive. */
typedef enum {
    SKEP_VARIANT_NULL,
    SKEP_VARIANT_TRUE,
    SKEP_VARIANT_FALSE,
    SKEP_VARIANT_INT8,
    SKEP_VARIANT_INT16,
    SKEP_VARIANT_INT32,
    SKEP_VARIANT_INT64,
    SKEP_VARIANT_DOUBLE,
    SKEP_VARIANT_DECIMAL4,
    SKEP_VARIANT_DECIMAL8,
    SKEP_VARIANT_DECIMAL16,
    SKEP_VARIANT_DATE,
    SKEP_VARIANT_TIMESTAMP,
    SKEP_VARIANT_TIMESTAMP_NTZ,
    SKEP_VARIANT_FLOAT,
    SKEP_VARIANT_BINARY,
    SKEP_VARIANT_STRING,
} SkepVariantPrimitive;
