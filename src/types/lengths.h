/* lengths.h - CHAR(n) and VARCHAR(n) matter only to tables; expressions see them as STRING. */
#pragma once

#include "types/type.h"

/* With STRING for each CHAR and VARCHAR, at any depth; `type` itself if it has none. */
const SkepType *skep_type_without_lengths(SkepArena *arena, const SkepType *type);
