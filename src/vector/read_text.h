/* read_text.h - text as a value of any flat type. */
#pragma once

#include "types/text.h"
#include "vector/vector.h"

/* Sets a slot of a flat vector as CAST does in ANSI mode. A string refers to `text`. After a
 * failure the slot holds anything. */
SkepReadStatus skep_vector_read_text(SkepVector *vector, size_t slot, const char *text,
                                     size_t length, const SkepTimeZone *zone);
