/* shortcuts.h - finds most rows' groups without hashing their keys.
 *
 * If the keys are dictionary codes or integers in a narrow range, together they index an array of
 * groups. Failing that, if the input is clustered, only the first row of each run is looked up.
 * Both only remember what the table has said, so either can be dropped at any time. */
#pragma once

#include "exec/group/table.h"

typedef struct SkepGroupFinder SkepGroupFinder;

SkepGroupFinder *skep_group_finder_new(SkepGroupTable *table, bool takes_shortcuts);
/* When no more will be looked up: frees all but the groups. */
void skep_group_finder_end(SkepGroupFinder *finder);
/* As skep_group_table_find(). */
bool skep_group_finder_find(SkepGroupFinder *finder, SkepArena *arena, const SkepVector *keys,
                            size_t n_rows, char **groups, GError **error);
