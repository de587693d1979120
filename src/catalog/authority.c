/* authority.c - who a statement acts for, and what they may do. */
#include "catalog/authority.h"

#include "catalog/warehouse.h"

const SkepSetting skep_setting_administrators = {
    .name = "hive.users.in.admin.role",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "",
    .doc = "The users who may do everything, with commas between. Without sign-in, everybody may.",
};

bool skep_user_is_administrator(const SkepWarehouse *warehouse, const SkepSettings *settings,
                                const char *user)
{
    if (!warehouse->checks_privileges)
        return true;
    g_auto(GStrv) names =
        g_strsplit(skep_settings_text(settings, &skep_setting_administrators), ",", -1);
    for (char **name = names; *name != NULL; name++) {
        if (*g_strstrip(*name) != '\0' && strcmp(*name, user) == 0)
            return true;
    }
    return false;
}

bool skep_is_administrator(SkepSessionCatalog *catalog, SkepContext *context)
{
    return skep_user_is_administrator(catalog->warehouse, context->settings, context->user);
}

bool skep_authorize_cluster(SkepSessionCatalog *catalog, SkepContext *context, GError **error)
{
    return skep_is_administrator(catalog, context) ||
           skep_fail(
               error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS,
               "Only an administrator may send the cluster a statement that was not checked.");
}
