/* targets.h - fuzz targets: each takes any bytes, and aborts if Skep goes wrong on them.
 *
 * libFuzzer drives them (tests/libfuzzer), and a Check suite replays what it has found. */
#pragma once

#include "unit/statements.h"

typedef void SkepFuzzFunction(SkepTestEngine *engine, const uint8_t *bytes, size_t length);

typedef struct {
    const char *name;
    SkepFuzzFunction *run;
} SkepFuzzTarget;

/* NULL if there is none. */
const SkepFuzzTarget *skep_fuzz_target_find(const char *name);

/* An engine with little memory and little patience, since an input may ask for any amount of work.
 */
SkepTestEngine *skep_fuzz_engine_open(void);

SkepFuzzFunction skep_fuzz_wire;
SkepFuzzFunction skep_fuzz_sql;
SkepFuzzFunction skep_fuzz_parquet;
SkepFuzzFunction skep_fuzz_orc;
SkepFuzzFunction skep_fuzz_csv;
SkepFuzzFunction skep_fuzz_json;
SkepFuzzFunction skep_fuzz_date_pattern;
