/* remote_rows.h - another server's rows, as chunks for an operation. Values stay as they travel. */
#pragma once

#include "thrift/client/client.h"
#include "thrift/hs2/row_chunk.h"

/* A STRUCT that the protocol describes as that server did. */
const SkepType *skep_remote_schema(SkepArena *arena, const SkepOutcome *outcome);

/* Sets *chunk to NULL after the last row. */
bool skep_remote_read_chunk(SkepClient *client, const SkepType *schema, SkepMemory *memory,
                            SkepRowChunk **chunk, GError **error);
