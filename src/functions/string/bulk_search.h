/* bulk_search.h - looks for one piece of text in many strings at once.
 *
 * The strings of a cached block or of a file's page lie side by side in memory. One pass over all
 * their bytes costs far less than starting a search in each. */
#pragma once

#include "functions/string/characters.h"

/* Lists, in no order, each of a batch's strings that holds `part`, and perhaps others. `part` is
 * not empty. */
size_t skep_find_in_strings(const SkepString *strings, size_t n_strings, SkepSlice part,
                            uint32_t *rows);
