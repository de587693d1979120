/* context.c - what every stage knows about the statement at hand. */
#include "plan/context.h"

#define FAULT_STEP ((size_t) 2 << 20) /* a huge page */

SkepContext *skep_context_new(const SkepSettings *settings)
{
    SkepContext *context = g_new0(SkepContext, 1);
    context->memory = skep_memory_new();
    context->arena = skep_arena_new(context->memory);
    context->user = "";
    context->database = "default";
    context->now = g_get_real_time();
    skep_context_use_settings(context, settings);
    return context;
}

void skep_context_free(SkepContext *context)
{
    if (context == NULL)
        return;
    skep_arena_free(context->arena);
    skep_memory_free(context->memory);
    g_free(context);
}

void skep_context_use_settings(SkepContext *context, const SkepSettings *settings)
{
    context->settings = settings;
    context->ansi = skep_settings_boolean(settings, &skep_setting_ansi);
    context->case_sensitive = skep_settings_boolean(settings, &skep_setting_case_sensitive);
    context->fast_paths = skep_settings_boolean(settings, &skep_setting_fast_paths);

    /* The name was checked when it was set, and zones once found are kept. */
    const char *zone = skep_settings_text(settings, &skep_setting_time_zone);
    context->time_zone = skep_time_zone_find(zone, strlen(zone), NULL);
}

bool skep_context_check(const SkepContext *context, GError **error)
{
    if (context->canceled)
        return skep_fail(error, SKEP_ERROR_QUERY_CANCELED, "The statement was canceled.");
    return skep_memory_check(context->memory, error);
}

bool skep_context_clear(const SkepContext *context, void *memory, size_t size, GError **error)
{
    for (size_t done = 0; done < size; done += FAULT_STEP) {
        if (done > 0 && !skep_context_check(context, error))
            return false;
        memset((char *) memory + done, 0, MIN(size - done, FAULT_STEP));
    }
    return true;
}

bool skep_context_touch(const SkepContext *context, void *memory, size_t size, GError **error)
{
    for (size_t done = FAULT_STEP; done < size; done += FAULT_STEP) {
        if (!skep_context_check(context, error))
            return false;
        ((volatile char *) memory)[done] = 0;
    }
    return true;
}
