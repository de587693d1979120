/* proxy.c - the users that may open sessions in others' names. */
#include "service/auth/proxy.h"

#include "base/lists.h"

static bool check_rules(const char *value, GError **error)
{
    g_auto(GStrv) rules = skep_list_split(value, ";");
    for (char **rule = rules; *rule != NULL; rule++) {
        g_auto(GStrv) sides = skep_list_split(*rule, ":");
        if (g_strv_length(sides) != 2)
            return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "A rule of skep.authentication.proxyUsers is PROXY:USER,USER or "
                             "PROXY:*, not '%s'.",
                             *rule);
    }
    return true;
}

const SkepSetting skep_setting_proxy_users = {
    .name = "skep.authentication.proxyUsers",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "",
    .check = check_rules,
    .doc = "Who may open a session in another's name, as in hue:alice,bob;superset:* where * is "
           "anybody.",
};

static bool is_listed(const SkepSettings *settings, const char *user, const char *acts_for)
{
    g_auto(GStrv) rules =
        skep_list_split(skep_settings_text(settings, &skep_setting_proxy_users), ";");
    for (char **rule = rules; *rule != NULL; rule++) {
        g_auto(GStrv) sides = skep_list_split(*rule, ":");
        g_auto(GStrv) others = skep_list_split(sides[1], ",");
        const char *const *allowed = (const char *const *) others;
        if (strcmp(sides[0], user) == 0 &&
            (g_strv_contains(allowed, acts_for) || g_strv_contains(allowed, "*")))
            return true;
    }
    return false;
}

bool skep_proxy_check(const SkepSettings *settings, const char *user, const char *acts_for,
                      GError **error)
{
    if (strcmp(user, acts_for) == 0 || is_listed(settings, user, acts_for))
        return true;
    g_autofree char *shown = g_utf8_make_valid(acts_for, (gssize) strnlen(acts_for, 256));
    g_message("Refused to let '%s' act for '%s'.", user, shown);
    return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "%s may not act for %s: %s does not say so.",
                     user, shown, skep_setting_proxy_users.name);
}
