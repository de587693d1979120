/* native.h - functions from the operator's shared objects. */
#pragma once

#include "functions/bind.h"
#include "functions/native/skep_udf.h"

extern const SkepSetting skep_setting_udf_directory;

/* Adds the functions of each *.so in the folder to the built-in ones, for the life of the process.
 * Only before the first statement. */
bool skep_native_functions_load(const char *directory, GError **error);

/* The `prepared` of each such function is its SkepUdf. */
bool skep_native_kernel(SkepCall *call, SkepVector *out, GError **error);
