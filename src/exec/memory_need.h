/* memory_need.h - a guess at the memory that a plan would like to have. It decides no answer. */
#pragma once

#include "plan/plan.h"

/* In bytes, if nothing spilled. 0 for a plan that only works on rows that it holds already,
 * as do a command's result and a look at a system table. */
double skep_plan_memory_need(const SkepPlan *optimized, size_t n_workers);
