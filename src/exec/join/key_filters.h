/* key_filters.h - what a join's build side tells the scans below its probe side. */
#pragma once

#include "exec/join/index.h"

/* Adds the step that fills in `offers`, one for each of the index's keys. */
void skep_add_key_filters(SkepPlanner *planner, const SkepPlan *plan, SkepStore *store,
                          const SkepJoinIndex *index, SkepOfferedFilter **offers);
