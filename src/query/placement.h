/* placement.h - whether a statement runs here or on the cluster; for query/ alone.
 *
 * Order: for a parsed statement, skep_place(); if it stays and then fails, skep_place_failed(); if
 * either sent it away, skep_prepare_hand_over(). */
#pragma once

#include "query/hand_over.h"

typedef struct {
    const SkepPlan *parsed;    /* NULL if it could not be, like the next */
    const SkepPlan *analyzed;  /* and so checked */
    const SkepPlan *optimized; /* NULL unless its size had to be known */
    bool is_remote;
    const char *reason; /* NULL if there was no choice to make */
} SkepPlacement;

/* Analyzes placement->parsed, which checks it, and decides. */
bool skep_place(SkepQueryExecution *execution, SkepPlacement *placement, GError **error);
/* For a statement that has changed nothing. True, with *failure cleared, if the cluster is to try
 * it. If only the user's privileges stand against that, *failure says so. */
bool skep_place_failed(SkepQueryExecution *execution, SkepPlacement *placement, GError **failure);

/* For execution->placement. */
bool skep_prepare_hand_over(SkepQueryExecution *execution, GError **error);
