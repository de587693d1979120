/* lineage.h - what a query's columns keep of the table columns that they only pass on. */
#pragma once

#include "plan/plan.h"

/* The query's schema, with those columns' comments and their CHAR and VARCHAR lengths. */
const SkepType *skep_declared_schema(SkepArena *arena, const SkepPlan *analyzed);
