/* expansion.c - refuses values that are small only because they share their bytes. */
#include "vector/expansion.h"

#define USUAL_TEXT_SIZE 16 /* of a number or a date, with its separator */

/* Adds about the length of some rows' text to *size, but stops once that is past `limit`. */
static void add_text_size(const SkepVector *vector, size_t first_row, size_t n_rows, size_t limit,
                          size_t *size)
{
    *size += n_rows * USUAL_TEXT_SIZE;
    for (size_t row = first_row;
         vector->physical >= SKEP_PHYSICAL_STRING && row < first_row + n_rows && *size <= limit;
         row++) {
        if (skep_vector_is_null(vector, row))
            continue;
        if (vector->physical == SKEP_PHYSICAL_STRING)
            *size += skep_vector_string(vector, row)->length;
        if (vector->physical == SKEP_PHYSICAL_LIST) {
            SkepRange range = skep_vector_range(vector, row);
            add_text_size(vector->children, range.offset, range.length, limit, size);
        }
        for (size_t i = 0; i < vector->type->n_fields; i++) {
            *size += strlen(vector->type->fields[i].name);
            add_text_size(&vector->children[i], skep_vector_slot(vector, row), 1, limit, size);
        }
    }
}

bool skep_vector_check_text_size(const SkepVector *vector, size_t n_rows, GError **error)
{
    size_t limit = MIN(skep_memory_limit() / 2, SKEP_STRING_MAX_LENGTH);
    size_t size = 0;
    if (skep_type_is_nested(vector->type))
        add_text_size(vector, 0, n_rows, limit, &size);
    return size <= limit ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                     "Some nested values would take more than %zu MB.", limit >> 20);
}

static size_t count_string_bytes(const SkepVector *vector, size_t n_rows)
{
    const SkepString *strings = vector->data;
    if (vector->constant)
        return n_rows * strings->length;
    size_t size = 0;
    for (size_t row = 0; row < n_rows; row++)
        size += strings[vector->codes != NULL ? vector->codes[row] : row].length;
    return size;
}

bool skep_vectors_check_copy_size(const SkepVector *vectors, size_t n_vectors, size_t n_rows,
                                  GError **error)
{
    size_t limit = skep_memory_limit() / 2;
    size_t size = 0;
    for (size_t i = 0; i < n_vectors; i++) {
        const SkepVector *vector = &vectors[i];
        if (vector->physical == SKEP_PHYSICAL_STRING)
            size += count_string_bytes(vector, n_rows);
        else if (vector->physical > SKEP_PHYSICAL_STRING)
            add_text_size(vector, 0, n_rows, limit, &size);
    }
    return size <= limit ||
           skep_fail(error, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED,
                     "The values of %zu rows would take more than half of skep.memory.limit.",
                     n_rows);
}
