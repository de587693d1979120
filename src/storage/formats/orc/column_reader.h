/* column_reader.h - reads one column of a stripe, front to back, in the type that the table gives
 * it. */
#pragma once

#include "storage/formats/columns.h"
#include "storage/formats/orc/runs.h"

/* What a stripe's footer says of one column. */
typedef struct {
    OrcEncoding encoding;
    uint64_t dictionary_size;
    uint64_t offsets[ORC_N_STREAM_KINDS], sizes[ORC_N_STREAM_KINDS];
} OrcColumnLayout;

typedef struct {
    SkepArena *arena;
    const OrcFooter *footer;
    SkepFile *file;
    OrcColumnLayout *layouts;
    const SkepTimeZone *writer_zone, *reader_zone;
} OrcStripeReader;

typedef struct OrcColumnReader OrcColumnReader;

struct OrcColumnReader {
    const OrcStripeReader *stripe;
    const OrcColumn *column; /* NULL if the file lacks it */
    const SkepType *wanted;
    OrcRuns *present; /* NULL if all are */
    OrcStream *data;
    OrcRuns *integers, *secondary; /* the latter has lengths, scales or nanoseconds */
    SkepColumnDictionary *dictionary;
    OrcColumnReader *children;
    size_t n_children;
};

bool skep_orc_column_open(OrcColumnReader *reader, const OrcStripeReader *stripe, size_t id,
                          const SkepType *wanted, GError **error);
/* The next slots, which last until the next read. Where `outer` is given and 0, the struct around
 * the column is NULL and it has stored nothing. The result is flat or a dictionary. */
bool skep_orc_column_read(OrcColumnReader *reader, const uint8_t *outer, size_t n_slots,
                          SkepArena *arena, SkepVector *out, GError **error);

/* The halves of those that deal with a scalar column's values, which are not NULL. */
bool skep_orc_scalars_open(OrcColumnReader *reader, const OrcColumnLayout *layout, GError **error);
bool skep_orc_scalars_read(OrcColumnReader *reader, size_t n_values, SkepArena *arena,
                           SkepVector *out, GError **error);

OrcRuns *skep_orc_open_runs(const OrcStripeReader *stripe, const OrcColumnLayout *layout,
                            OrcStreamKind kind, bool of_bytes, bool is_signed);
/* Reads integers into a new array. */
int64_t *skep_orc_take_integers(OrcRuns *runs, size_t n_values, SkepArena *arena, GError **error);
/* Likewise for lengths, whose sum it checks to be below 2^31. */
int64_t *skep_orc_take_lengths(OrcRuns *runs, size_t n_values, SkepArena *arena, size_t *total,
                               GError **error);
