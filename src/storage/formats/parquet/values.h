/* values.h - from the values that a page stores to those of SQL.
 *
 * Stored values lie in an array, as PLAIN has them, except that a BOOLEAN takes a byte and a
 * BYTE_ARRAY is a SkepString. */
#pragma once

#include "storage/formats/parquet/parquet.h"

size_t skep_parquet_value_size(const ParquetElement *element);

typedef struct {
    const ParquetField *field;
    const SkepType *wanted;
    bool julian;
    bool refuses_ancient;
    const SkepTimeZone *writer_zone;
} ParquetConversion;

bool skep_parquet_conversion_init(ParquetConversion *conversion, const SkepReadRequest *request,
                                  const ParquetField *field, const SkepType *wanted,
                                  GError **error);

/* `stored` is aligned; the flat result may change it and keep it. */
bool skep_parquet_convert(const ParquetConversion *conversion, SkepArena *arena, void *stored,
                          size_t n_values, SkepVector *out, GError **error);

/* Two's complement. False if it needs more than 128 bits. */
bool skep_parquet_read_big_endian(const uint8_t *bytes, size_t size, SkepInt128 *value);
/* Brings a TIME or TIMESTAMP to SQL's unit and leaves any other value alone. False on overflow. */
bool skep_parquet_scale_time(const ParquetElement *element, int64_t *value);
