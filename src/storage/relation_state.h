/* relation_state.h - a relation's ties to the cache during one statement. For storage/ alone. */
#pragma once

#include "storage/cache/cache.h"

typedef struct {
    SkepCachedColumn *cached; /* NULL until it is needed, like `sample` */
    const SkepSample *sample;
    bool is_scanned;
    uint64_t last_scanned; /* by an earlier statement, on the cache's clock */
} SkepColumnState;

struct SkepRelationState {
    SkepCachedTable *table;
    SkepCachedFile **files;
    uint64_t fingerprint; /* of the list of files; 0 if one is too new to be remembered */
    uint64_t n_bytes;
    bool has_objects;            /* some of its files lie in an object store */
    double n_rows;               /* an estimate; negative until one is made */
    const SkepType *file_schema; /* the schema without the partition columns */
    SkepColumnState *columns;
};

/* These are for the planning thread. */
SkepRelationState *skep_relation_state(SkepContext *context, const SkepRelation *relation);
SkepColumnState *skep_relation_column(SkepContext *context, const SkepRelation *relation,
                                      size_t column);

SkepStoredColumn skep_relation_stored_column(const SkepRelation *relation, size_t column);
/* The format's read_column(), and then the field that lies `depth` structs down. */
bool skep_read_stored_column(const SkepFormat *format, SkepPieceReader *reader, size_t column,
                             size_t depth, const uint32_t *rows, size_t n_rows, SkepArena *arena,
                             SkepVector *out, GError **error);

/* One file of a relation, opened only if it must be read. Any thread may have one, once the
 * relation has its state. */
typedef struct {
    const SkepRelation *relation;
    size_t index;
    SkepFile *file; /* or NULL */
} SkepFileHandle;

/* Fails if the file is no longer the one that the statement listed. */
SkepFile *skep_file_handle_open(SkepFileHandle *handle, GError **error);
const SkepFooter *skep_file_handle_footer(SkepFileHandle *handle, GError **error);
void skep_file_handle_close(SkepFileHandle *handle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepFileHandle, skep_file_handle_close)

/* Fills in the request, which must outlive the reader, from the handle. */
SkepPieceReader *skep_file_handle_read(SkepFileHandle *handle, SkepReadRequest *request,
                                       size_t piece, GError **error);
