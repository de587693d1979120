/* arguments.h - the schema and the options that from_json and its kin take as arguments. */
#pragma once

#include "functions/arguments.h"

/* A constant string: 'a INT, b STRING', or a type. */
const SkepType *skep_schema_argument(SkepBinding *binding, size_t index, GError **error);

typedef bool (*SkepOptionSetter)(void *options, const char *key, const char *value, GError **error);

/* Passes on each entry of a constant MAP<STRING, STRING>, if the call has that argument. */
bool skep_options_argument(SkepBinding *binding, size_t index, SkepOptionSetter set, void *options,
                           GError **error);

/* The first argument of schema_of_json and its kin: a constant string that is not NULL. */
bool skep_sample_argument(SkepBinding *binding, SkepSlice *sample, GError **error);
/* Makes the call stand for the name of a type. */
void skep_binding_give_schema(SkepBinding *binding, const SkepType *type);
