/* profile.h - each plan node's rows and time, counted while a query runs.
 *
 * A profile holds nothing of the statement, so it may outlive it. It is counted, and any thread may
 * read it at any time. */
#pragma once

#include "base/compiler.h"

typedef struct {
    char *text;   /* the start of its line in EXPLAIN */
    size_t depth; /* 0 for the root */
    double estimated_rows;
    _Atomic bool has_time, has_rows; /* a node may leave its work to another */
    _Atomic int64_t n_rows;
    _Atomic int64_t nanoseconds; /* summed over the lanes, and without the node's inputs */
} SkepProfileNode;

typedef struct {
    SkepProfileNode *nodes; /* each comes before its inputs */
    size_t n_nodes;
    size_t size; /* in bytes, with the texts */
} SkepProfile;

/* Both take NULL. */
SkepProfile *skep_profile_ref(SkepProfile *profile);
void skep_profile_unref(SkepProfile *profile);
