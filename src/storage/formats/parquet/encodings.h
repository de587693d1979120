/* encodings.h - a page's values, in any encoding but a dictionary's, as an array of stored values.
 * A buffer's padding must follow every input. */
#pragma once

#include "storage/formats/parquet/values.h"

/* The result may point into `input`, need not be aligned, and has at most `most_values`. */
bool skep_parquet_decode(SkepArena *arena, const ParquetElement *element, ParquetEncoding encoding,
                         SkepInput input, size_t most_values, SkepInput *stored, GError **error);

/* PLAIN strings, which are better walked as they are needed. Passes `n_values` of them, and makes
 * views of those that `picks` lists, or of all if it is NULL. False if the input ends first. */
bool skep_parquet_walk_strings(SkepInput *input, size_t n_values, const uint32_t *picks,
                               size_t n_picks, SkepString *strings);
