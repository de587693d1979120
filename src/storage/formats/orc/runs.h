/* runs.h - ORC's run-length encodings: of bytes, of bits, and two versions for integers. */
#pragma once

#include "storage/formats/orc/stream.h"

#define ORC_LONGEST_RUN 512

typedef enum {
    ORC_RUNS_OF_BYTES,
    ORC_RUNS_V1,
    ORC_RUNS_V2,
} OrcRunKind;

/* Starts with only the first three set. */
typedef struct {
    OrcStream *stream;
    OrcRunKind kind;
    bool is_signed;
    size_t next, length;
    int64_t run[ORC_LONGEST_RUN];
    unsigned bits, n_bits; /* what is left of a byte of booleans */
} OrcRuns;

bool skep_orc_read_integers(OrcRuns *runs, int64_t *values, size_t n_values, GError **error);
/* From runs of bytes, a byte of 0 or 1 for each bit. */
bool skep_orc_read_booleans(OrcRuns *runs, uint8_t *values, size_t n_values, GError **error);

/* In version 2. */
void skep_orc_write_integers(SkepBytes *out, const int64_t *values, size_t n_values,
                             bool is_signed);
void skep_orc_write_bytes(SkepBytes *out, const uint8_t *values, size_t n_values);
/* Packs `values` in place. */
void skep_orc_write_booleans(SkepBytes *out, uint8_t *values, size_t n_values);
