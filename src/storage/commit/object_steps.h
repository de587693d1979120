/* object_steps.h - the steps of a record that lie in an object store. Each function here passes
 * over the others. */
#pragma once

#include "storage/commit/journal.h"

/* A store cannot move a folder, so this puts a step for each of its objects in that step's place.
 * It is called under the COMMIT lock. */
bool skep_object_steps_spell_out(SkepFileSystem *fs, SkepArena *arena, SkepStepList *steps,
                                 GError **error);

/* The store's parts of skep_steps_check() and skep_steps_apply(). */
bool skep_object_steps_check(SkepFileSystem *fs, SkepStepList steps, GError **error);
bool skep_object_steps_apply(SkepFileSystem *fs, SkepStepList steps, GError **error);
