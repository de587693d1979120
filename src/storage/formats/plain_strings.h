/* plain_strings.h - strings one after the other, each behind its 32-bit length: Parquet's PLAIN
 * encoding, and the form in which writers collect strings. */
#pragma once

#include "storage/formats/bytes.h"
#include "types/string_view.h"

/* Passes `n_values` strings, and makes views of those that `picks` lists, or of all if it is NULL.
 * False if the input, which a buffer's padding must follow, ends first. */
bool skep_plain_strings_walk(SkepInput *input, size_t n_values, const uint32_t *picks,
                             size_t n_picks, SkepString *strings);
void skep_plain_strings_append(SkepBytes *bytes, const SkepString *strings, size_t n_values);
