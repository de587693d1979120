/* columns.h - what the columnar formats share in making a table's vectors from a file's values. */
#pragma once

#include "storage/formats/format.h"

/* Whether a file's scalar column of type `stored` can serve a table's column of type `wanted`. */
bool skep_column_can_convert(const SkepType *stored, const SkepType *wanted);
/* Whether converting leaves every stored integer as it is, so that bounds carry over. */
bool skep_column_keeps_integers(const SkepType *stored, const SkepType *wanted);
/* Converts a flat vector without NULLs. A value that does not fit is an error. */
bool skep_column_convert(SkepArena *arena, SkepVector *vector, size_t n_values,
                         const SkepType *wanted, GError **error);
bool skep_fail_column_type(SkepArena *arena, const char *name, const SkepType *stored,
                           const SkepType *wanted, GError **error);

/* Sets *index to the field of this name, or to `n_fields` if there is none. Fails if several
 * differ only in letter case and none is spelled as `name` is. */
bool skep_column_find(const SkepType *structure, const char *name, size_t *index, GError **error);

/* A flat vector of NULLs. */
SkepVector skep_column_of_nulls(SkepArena *arena, const SkepType *type, size_t n_slots);

/* How many of the bytes, each 0 or 1, are 1. */
size_t skep_count_present(const uint8_t *present, size_t n_slots);
/* Spreads the values of a flat or dictionary vector over the slots that are present, and makes the
 * others NULL. A dictionary's last slot must be NULL. */
void skep_column_spread(SkepArena *arena, SkepVector *vector, size_t n_values,
                        const uint8_t *present, size_t n_slots);
/* Gives a flat vector the NULLs of `present`. */
void skep_column_set_present(SkepArena *arena, SkepVector *vector, const uint8_t *present,
                             size_t n_slots);

/* A file's dictionary: its entries, then a NULL. */
typedef struct {
    SkepVector entries;
    SkepDictionary identity;
    uint32_t n_entries;
} SkepColumnDictionary;

bool skep_column_dictionary_init(SkepColumnDictionary *dictionary, SkepArena *arena,
                                 SkepVector entries, size_t n_entries, GError **error);
/* The entries that `codes` name: still coded if they are strings. Checks the codes. */
bool skep_column_dictionary_look_up(const SkepColumnDictionary *dictionary, SkepArena *arena,
                                    const uint32_t *codes, size_t n_codes, SkepVector *out,
                                    GError **error);
