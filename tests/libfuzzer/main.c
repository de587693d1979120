/* main.c - hands libFuzzer the target that $SKEP_FUZZ_TARGET names. */
#include <stdlib.h>

#include "unit/targets/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const SkepFuzzTarget *target;
static SkepTestEngine *engine;

static void close_engine(void)
{
    skep_test_engine_close(engine);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    target = skep_fuzz_target_find(g_getenv("SKEP_FUZZ_TARGET"));
    if (target == NULL)
        g_error("SKEP_FUZZ_TARGET names no target.");
    engine = skep_fuzz_engine_open();
    return atexit(close_engine);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    target->run(engine, bytes, length);
    return 0;
}
