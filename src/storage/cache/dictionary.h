/* dictionary.h - the strings of one table column, each under one code.
 *
 * It only grows, and what it has handed out stays where it is for as long as it lives, so readers
 * need no lock. All of it is safe from any thread. */
#pragma once

#include "vector/vector.h"

typedef struct SkepColumnDictionary SkepColumnDictionary;

SkepColumnDictionary *skep_column_dictionary_new(SkepMemory *memory, size_t most_slots);
SkepColumnDictionary *skep_column_dictionary_ref(SkepColumnDictionary *dictionary);
void skep_column_dictionary_unref(SkepColumnDictionary *dictionary);

/* Finds or adds a code for each row, NULL included. False once the dictionary is full. */
bool skep_column_dictionary_encode(SkepColumnDictionary *dictionary, const SkepVector *strings,
                                   size_t n_rows, uint32_t *codes);

/* The slots as they are now, as a flat vector that points to *description. */
SkepVector skep_column_dictionary_view(SkepColumnDictionary *dictionary, const SkepType *type,
                                       SkepDictionary *description);
