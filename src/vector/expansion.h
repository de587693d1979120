/* expansion.h - refuses values that are small only because they share their bytes.
 *
 * Rows can share a string, and arrays their elements, so a small vector can stand for more than
 * memory holds. Copying into an arena cannot fail, so these come first. */
#pragma once

#include "vector/vector.h"

/* Before nested values are written as text. */
bool skep_vector_check_text_size(const SkepVector *vector, size_t n_rows, GError **error);
/* Before rows are kept or sent. */
bool skep_vectors_check_copy_size(const SkepVector *vectors, size_t n_vectors, size_t n_rows,
                                  GError **error);
