/* encoding.h - a column as bytes in a spill file. Only the process that wrote them reads them. */
#pragma once

#include "vector/builder.h"

/* The most bytes that skep_column_encode() writes. */
size_t skep_column_encoded_size(const SkepBuilder *column);
/* Both return where the next column starts. Decoding leaves the values where they are. */
char *skep_column_encode(const SkepBuilder *column, char *bytes);
char *skep_column_decode(SkepArena *arena, const SkepType *type, char *bytes, SkepVector *column);
