/* encodings.h - a page's values, in any encoding but a dictionary's, as an array of stored values.
 * A buffer's padding must follow every input. */
#pragma once

#include "storage/formats/parquet/values.h"

/* The result may point into `input`, need not be aligned, and has at most `most_values`. */
bool skep_parquet_decode(SkepArena *arena, const ParquetElement *element, ParquetEncoding encoding,
                         SkepInput input, size_t most_values, SkepInput *stored, GError **error);
