/* variant.h - VARIANT values, in the binary encoding that Parquet specifies.
 *
 * A stored value is the metadata, which lists the keys, and then the value proper. These functions
 * trust their bytes, so a value from a file must first pass skep_variant_is_sound(). */
#pragma once

#include "types/time_zone.h"
#include "vector/vector.h"

/* A value, or a part of one. It refers to the stored bytes. */
typedef struct {
    const uint8_t *metadata;
    const uint8_t *value;
} SkepVariant;

#define SKEP_VARIANT_MAX_DEPTH 1000

/* Whether the two parts are well formed, and hold only the kinds below. */
bool skep_variant_is_sound(const SkepString *metadata, const SkepString *value);

SkepVariant skep_variant(const SkepString *stored);

/* NULL for JSON's null, BIGINT for any integer, ARRAY, STRUCT for an object, or a flat type. */
SkepTypeId skep_variant_kind(SkepVariant variant);

/* Of an array or an object, whose keys are sorted. */
size_t skep_variant_count(SkepVariant variant);
SkepVariant skep_variant_item(SkepVariant variant, size_t index);
SkepString skep_variant_key(SkepVariant object, size_t index);
bool skep_variant_find(SkepVariant object, const SkepString *key, SkepVariant *found);

/* Any other value, as a vector of one row that points into this struct. */
typedef struct {
    SkepVector vector;
    union {
        SkepInt128 integer;
        SkepString string;
    } storage;
} SkepVariantScalar;

const SkepVector *skep_variant_scalar(SkepVariant variant, SkepVariantScalar *scalar);

void skep_variant_append_json(GString *text, SkepVariant variant, const SkepTimeZone *zone);

/* Building. Add one value and finish, any number of times. An array's items, or an object's keys
 * each followed by its value, are added between open and close. */

typedef struct SkepVariantBuilder SkepVariantBuilder;

SkepVariantBuilder *skep_variant_builder_new(SkepArena *arena);

/* A row of any type but times and intervals. Maps have string keys, and become objects. */
void skep_variant_add_row(SkepVariantBuilder *builder, const SkepVector *vector, size_t row);
void skep_variant_add_variant(SkepVariantBuilder *builder, SkepVariant variant);
void skep_variant_add_null(SkepVariantBuilder *builder);
void skep_variant_add_boolean(SkepVariantBuilder *builder, bool value);
void skep_variant_add_integer(SkepVariantBuilder *builder, int64_t value);
void skep_variant_add_decimal(SkepVariantBuilder *builder, SkepInt128 value, int scale);
void skep_variant_add_double(SkepVariantBuilder *builder, double value);
void skep_variant_add_string(SkepVariantBuilder *builder, const char *bytes, size_t length);

typedef struct {
    size_t start, first_item;
} SkepVariantMark;

SkepVariantMark skep_variant_open(SkepVariantBuilder *builder);
/* Before each of an array's items, with a NULL key; or before each of an object's. */
void skep_variant_start_item(SkepVariantBuilder *builder, const char *key, size_t length);
void skep_variant_close(SkepVariantBuilder *builder, SkepVariantMark mark, bool is_object);

/* Fails if an object has a key twice, or the value is too large or too deep. */
bool skep_variant_builder_finish(SkepVariantBuilder *builder, SkepArena *arena, SkepString *stored,
                                 GError **error);
