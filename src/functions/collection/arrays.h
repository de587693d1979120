/* arrays.h - the array forms of functions that also take strings. */
#pragma once

#include "eval/function.h"

/* Sets the kernel and the result type, for arguments that are all arrays. */
bool skep_bind_array_concat(SkepBinding *binding, GError **error);

bool skep_reverse_arrays(SkepCall *call, SkepVector *out, GError **error);

/* The kernel of concat, which also joins the entries of maps. */
bool skep_concatenate_lists(SkepCall *call, SkepVector *out, GError **error);
