/* pager.h - memory that lies in a spill file: the last resort, for what cannot be split.
 *
 * One window partition or one group's values may be larger than the limit. They are then kept in
 * blocks that are mapped from a file, which the kernel writes out and reads back as it must. A
 * thread drops those pages from the process whenever too many are resident, so this suits data that
 * is read mostly in order. Everything here is safe from any thread. */
#pragma once

#include "base/error.h"

typedef struct SkepPager SkepPager;

/* About `allowance` bytes of its blocks are resident at a time. */
SkepPager *skep_pager_new(size_t allowance);
/* After all its blocks. */
void skep_pager_free(SkepPager *pager);

/* Zeroed. NULL if the disk or the quota is full, which skep_pager_check() reports from then on. */
void *skep_pager_take(SkepPager *pager, size_t size);
void skep_pager_give_back(SkepPager *pager, void *block);

bool skep_pager_check(SkepPager *pager, GError **error);
