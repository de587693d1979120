/* builder.h - a flat vector of any type and length, grown by appending.
 *
 * It copies what it is given, except lasting strings, into its arena. Appending may move the
 * vector's data, so read `vector` afterwards. */
#pragma once

#include "vector/vector.h"

typedef struct SkepBuilder SkepBuilder;

struct SkepBuilder {
    SkepVector *vector;
    size_t n_rows;
    SkepBuilder *children; /* fill a nested value's parts here, then end it */
    SkepArena *arena;
    size_t capacity;
    size_t n_elements; /* of a LIST's child, that rows have taken */
};

SkepBuilder *skep_builder_new(SkepArena *arena, const SkepType *type);

/* Makes room for this many more rows. */
void skep_builder_reserve(SkepBuilder *builder, size_t n_rows);

void skep_builder_append(SkepBuilder *builder, const SkepVector *from, size_t n_rows);
/* The same, but long strings' bytes stay where they are. */
void skep_builder_append_borrowing(SkepBuilder *builder, const SkepVector *from, size_t n_rows);
void skep_builder_append_row(SkepBuilder *builder, const SkepVector *from, size_t row);
void skep_builder_append_null(SkepBuilder *builder);
void skep_builder_append_integer(SkepBuilder *builder, SkepInt128 value);
void skep_builder_append_double(SkepBuilder *builder, double value);
void skep_builder_append_bytes(SkepBuilder *builder, const char *bytes, size_t length);
void skep_builder_append_text(SkepBuilder *builder, const char *text); /* NULL appends NULL */

/* Appends the array or map whose elements went to children[0] since the last row, or the struct
 * of which each child has been given one more value. */
void skep_builder_end_nested(SkepBuilder *builder);

/* Makes long strings refer to copies of their bytes. */
void skep_strings_copy_bytes(SkepArena *arena, SkepString *strings, size_t n_strings);

/* Rows with a schema, as commands and metadata calls report them. */
typedef struct {
    const SkepType *schema; /* a STRUCT */
    SkepBuilder *columns;   /* one for each field, all of the same length */
} SkepRows;

SkepRows *skep_rows_new(SkepArena *arena, const SkepType *schema);
/* With nullable STRING columns of these names; the list ends with NULL. */
SkepRows *skep_rows_new_text(SkepArena *arena, const char *first_name, ...) G_GNUC_NULL_TERMINATED;
size_t skep_rows_count(const SkepRows *rows);
/* Up to SKEP_VECTOR_SIZE rows from `first_row` on. */
SkepBatch skep_rows_batch(SkepArena *arena, const SkepRows *rows, size_t first_row);
