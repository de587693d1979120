/* column_writer.h - collects one ORC column's streams for a stripe. */
#pragma once

#include "storage/formats/dictionary_builder.h"
#include "storage/formats/orc/orc.h"

typedef struct {
    const SkepType *type;
    /* PRESENT, a BOOLEAN's DATA and strings that may get a dictionary are encoded only when the
     * stripe ends. Until then the first two have a byte for each slot, and the strings lie in
     * `strings`. */
    SkepBytes streams[ORC_N_STREAM_KINDS];
    SkepBytes strings;
    size_t n_values; /* in the stripe, without NULLs */
    bool has_null;
    OrcEncoding encoding;
    uint32_t dictionary_size;
    DictionaryLuck luck;
} OrcColumnWriter;

void skep_orc_column_writer_init(OrcColumnWriter *column, SkepMemory *memory, const SkepType *type);
void skep_orc_column_writer_clear(OrcColumnWriter *column);

/* Adds a flat vector to *next and to the columns below it, which follow it; moves *next on. */
bool skep_orc_column_append(OrcColumnWriter **next, SkepArena *arena, const SkepVector *vector,
                            size_t n_slots, GError **error);
size_t skep_orc_column_buffered(const OrcColumnWriter *column);

/* Brings the streams to their final form, and sets the encoding. */
void skep_orc_column_encode(OrcColumnWriter *column, DictionaryBuilder *dictionary);
void skep_orc_column_start_stripe(OrcColumnWriter *column);
