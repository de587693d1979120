/* report.h - what the cache keeps of each table, for those who watch it. */
#pragma once

#include "storage/relation.h"

typedef struct {
    const char *location;
    size_t n_files, n_columns, n_values;
    size_t column_bytes; /* without dictionaries and samples */
    size_t footer_bytes;
} SkepCacheUse;

/* Calls `report` for each table, with no lock held. */
void skep_cache_report(SkepCache *cache, void (*report)(const SkepCacheUse *use, void *data),
                       void *data);
