/* stored_settings.c - the settings that a view or a function keeps from its creation. */
#include "catalog/session_catalog.h"

static bool decides_meaning(const SkepSetting *setting)
{
    static const char *const about_running[] = {
        "spark.sql.analyzer.",    "spark.sql.optimizer.", "spark.sql.planChange",
        "spark.sql.thriftServer", "spark.sql.sources.",   "spark.sql.variable.",
        "spark.sql.view.",
    };
    if (setting->scope != SKEP_SCOPE_SESSION || setting->only_default ||
        !g_str_has_prefix(setting->name, "spark.sql."))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(about_running); i++) {
        if (g_str_has_prefix(setting->name, about_running[i]))
            return false;
    }
    return true;
}

SkepOptions skep_stored_settings_capture(SkepContext *context)
{
    SkepOption *items = NULL;
    size_t n_items = 0;
    for (const SkepSetting *const *setting = skep_declared_settings; *setting != NULL; setting++) {
        const char *name = (*setting)->name;
        const char *value = skep_settings_lookup(context->settings, name);
        if (!decides_meaning(*setting) || value == NULL)
            continue;
        items = skep_arena_grow_array(context->arena, items, n_items, sizeof(SkepOption));
        items[n_items++] = (SkepOption){ name, skep_arena_strdup(context->arena, value) };
    }
    return (SkepOptions){ items, n_items };
}

const SkepSettings *skep_stored_settings_apply(SkepContext *context, SkepOptions stored,
                                               GError **error)
{
    SkepSettings *settings = skep_arena_own(context->arena, skep_settings_new(context->settings),
                                            (GDestroyNotify) skep_settings_free);
    /* The dialect moves other settings' defaults, so a second round sees what the first changed. */
    bool changed = true;
    for (int round = 0; round < 2 && changed; round++) {
        changed = false;
        for (const SkepOption *item = stored.items; item < stored.items + stored.n; item++) {
            if (g_strcmp0(skep_settings_lookup(settings, item->key), item->value) == 0)
                continue;
            if (!skep_settings_set(settings, SKEP_SCOPE_SESSION, item->key, item->value, error))
                return NULL;
            changed = true;
        }
    }
    return settings;
}
