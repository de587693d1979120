/* targets.c - the list of fuzz targets, and the engine that they run in. */
#include "unit/targets/targets.h"

#define MEMORY_LIMIT ((size_t) 64 << 20)

static const SkepFuzzTarget targets[] = {
    { "wire", skep_fuzz_wire },
    { "sql", skep_fuzz_sql },
    { "parquet", skep_fuzz_parquet },
    { "orc", skep_fuzz_orc },
    { "csv", skep_fuzz_csv },
    { "json", skep_fuzz_json },
    { "date-pattern", skep_fuzz_date_pattern },
};

const SkepFuzzTarget *skep_fuzz_target_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (g_strcmp0(targets[i].name, name) == 0)
            return &targets[i];
    }
    return NULL;
}

SkepTestEngine *skep_fuzz_engine_open(void)
{
    SkepTestEngine *engine = skep_test_engine_open();
    engine->patience = G_TIME_SPAN_SECOND;
    skep_memory_set_limit(MEMORY_LIMIT);
    g_assert_true(skep_sql_context_set(engine->sql_context, "skep.execution.threads", "1", NULL));
    return engine;
}
