/* path.h - paths into JSON and VARIANT values, such as $.items[0].name. */
#pragma once

#include "functions/arguments.h"

typedef enum {
    SKEP_STEP_END,
    SKEP_STEP_KEY,
    SKEP_STEP_INDEX,
    SKEP_STEP_EACH, /* [*] */
} SkepStepKind;

typedef struct {
    SkepStepKind kind;
    SkepString key;
    size_t index;
} SkepPathStep;

typedef enum {
    SKEP_PATH_FOR_JSON,    /* may have [*] */
    SKEP_PATH_FOR_VARIANT, /* may have keys in double quotes */
} SkepPathDialect;

/* Compiles the second argument, if it is constant, into the implementation's `prepared`. */
void skep_path_prepare(SkepBinding *binding, SkepPathDialect dialect);
/* The steps for a row, up to one of SKEP_STEP_END; NULL if its path is malformed. */
const SkepPathStep *skep_path_of_row(const SkepCall *call, size_t row, SkepPathDialect dialect);
