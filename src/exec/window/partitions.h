/* partitions.h - finds the partitions and the peers among sorted rows. */
#pragma once

#include "eval/window_function.h"

/* A byte for each position says what begins there. */
typedef enum {
    SKEP_BEGINS_NOTHING,
    SKEP_BEGINS_PEERS,
    SKEP_BEGINS_PARTITION,
} SkepBeginning;

/* Sets `beginning` at each position where the flat `key` differs from the position
 * before. Keys of the order go first, so that those of the partition overwrite their marks. */
bool skep_mark_changes(const SkepContext *context, const SkepVector *key, const uint32_t *order,
                       size_t n_positions, SkepBeginning beginning, uint8_t *marks, GError **error);

/* The partition and the peers of the last row that was described. Zeroed at a bucket's start. */
typedef struct {
    uint32_t partition_start, partition_end;
    uint32_t peer_start, peer_end, peer_number;
} SkepPartitionCursor;

/* Lets the rows be described from `position` on. It must lie after the last that was. */
void skep_partition_cursor_seek(SkepPartitionCursor *cursor, const uint8_t *marks,
                                size_t n_positions, size_t position, bool with_peers);

/* Fills in the partitions of so many rows from rows->first on, and their peers if asked. */
void skep_describe_rows(SkepArena *arena, const uint8_t *marks, bool with_peers,
                        SkepPartitionCursor *cursor, SkepWindowRows *rows, size_t n_rows);
