/* ldap_settings.c - the settings of sign-in by LDAP, and the checks on them at the start. */
#include "service/auth/ldap_settings.h"

#include <ldap.h>
#include <unistd.h>

#include "base/lists.h"
#include "service/auth/password_method.h"
#include "service/transport/listen.h"

#define HIVE_PREFIX "hive.server2.authentication.ldap."

const SkepSetting skep_setting_ldap_url = {
    .name = "hive.server2.authentication.ldap.url",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "For sign-in by LDAP, the servers to try in turn, with spaces between.",
};

const SkepSetting skep_setting_ldap_base = {
    .name = "hive.server2.authentication.ldap.baseDN",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The entry under which users and groups are sought.",
};

const SkepSetting skep_setting_ldap_user_patterns = {
    .name = "hive.server2.authentication.ldap.userDNPattern",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The DNs to try for a user, with %s for the name and colons between.",
};

const SkepSetting skep_setting_ldap_name_key = {
    .name = "hive.server2.authentication.ldap.guidKey",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "uid",
    .doc = "The attribute that holds a user's name.",
};

const SkepSetting skep_setting_ldap_user_search = {
    .name = "hive.server2.authentication.ldap.userSearchFilter",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The filter that finds a user's entry, with {0} for the name.",
};

const SkepSetting skep_setting_ldap_bind_name = {
    .name = "hive.server2.authentication.ldap.binddn",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The entry as which the server searches.",
};

const SkepSetting skep_setting_ldap_bind_password = {
    .name = "hive.server2.authentication.ldap.bindpw",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "",
    .secret = true,
    .doc = "That entry's password.",
};

const SkepSetting skep_setting_ldap_users = {
    .name = "hive.server2.authentication.ldap.userFilter",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "If set, only these users may sign in; with commas between.",
};

const SkepSetting skep_setting_ldap_groups = {
    .name = "hive.server2.authentication.ldap.groupFilter",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "If set, only members of these groups may sign in; with commas between.",
};

const SkepSetting skep_setting_ldap_group_patterns = {
    .name = "hive.server2.authentication.ldap.groupDNPattern",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The DNs to try for such a group, with %s for its name and colons between.",
};

const SkepSetting skep_setting_ldap_group_class = {
    .name = "hive.server2.authentication.ldap.groupClassKey",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "groupOfNames",
    .doc = "The object class of a group.",
};

const SkepSetting skep_setting_ldap_member_key = {
    .name = "hive.server2.authentication.ldap.groupMembershipKey",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "member",
    .doc = "The attribute of a group that holds its members' DNs or names.",
};

const SkepSetting skep_setting_ldap_start_tls = {
    .name = "skep.authentication.ldap.startTls",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether an ldap:// connection must change to TLS before a password is sent.",
};

const SkepSetting skep_setting_ldap_authorities = {
    .name = "skep.authentication.ldap.caPath",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "A PEM file of the authorities that vouch for the LDAP server; empty for those of "
           "ldap.conf.",
};

static bool is_set(const SkepSettings *settings, const SkepSetting *setting)
{
    return *skep_settings_text(settings, setting) != '\0';
}

bool skep_ldap_searches_for_users(const SkepSettings *settings)
{
    return is_set(settings, &skep_setting_ldap_user_search) ||
           (is_set(settings, &skep_setting_ldap_bind_name) &&
            !is_set(settings, &skep_setting_ldap_user_patterns));
}

static bool check_is_set(const SkepSettings *settings, const SkepSetting *setting, GError **error)
{
    return is_set(settings, setting) || skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                                                  "Sign-in by LDAP needs %s.", setting->name);
}

/* Without the name, one entry's password would sign in as anybody. */
static bool check_has_name(const SkepSettings *settings, const SkepSetting *setting,
                           const char *separators, const char *mark, GError **error)
{
    g_auto(GStrv) patterns = skep_list_split(skep_settings_text(settings, setting), separators);
    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        if (strstr(*pattern, mark) == NULL)
            return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "%s needs %s for the name in '%s'.", setting->name, mark, *pattern);
    }
    return true;
}

static bool check_url(const SkepSettings *settings, const char *url, GError **error)
{
    LDAPURLDesc *parts = NULL;
    if (ldap_url_parse(url, &parts) != LDAP_URL_SUCCESS)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "%s holds '%s', which is not an LDAP URL.", skep_setting_ldap_url.name,
                         url);
    bool is_exposed = strcmp(parts->lud_scheme, "ldap") == 0 && parts->lud_host != NULL &&
                      !skep_host_is_loopback(parts->lud_host);
    ldap_free_urldesc(parts);
    if (is_exposed && !skep_settings_boolean(settings, &skep_setting_ldap_start_tls) &&
        !skep_settings_boolean(settings, &skep_setting_allow_cleartext))
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "Will not send passwords to %s unencrypted. Use ldaps://, or set %s=true "
                         "or, if that is meant, %s=true.",
                         url, skep_setting_ldap_start_tls.name, skep_setting_allow_cleartext.name);
    return true;
}

static bool check_servers(const SkepSettings *settings, GError **error)
{
    g_auto(GStrv) urls =
        skep_list_split(skep_settings_text(settings, &skep_setting_ldap_url), " ,");
    for (char **url = urls; *url != NULL; url++) {
        if (!check_url(settings, *url, error))
            return false;
    }
    const char *authorities = skep_settings_text(settings, &skep_setting_ldap_authorities);
    if (*authorities != '\0' && access(authorities, R_OK) != 0)
        return skep_fail_errno(error, "read", authorities);
    return check_is_set(settings, &skep_setting_ldap_url, error);
}

bool skep_ldap_check_settings(const SkepSettings *settings, GError **error)
{
    bool needs_base = skep_ldap_searches_for_users(settings) ||
                      !is_set(settings, &skep_setting_ldap_user_patterns) ||
                      (is_set(settings, &skep_setting_ldap_groups) &&
                       !is_set(settings, &skep_setting_ldap_group_patterns));
    return check_servers(settings, error) &&
           (!needs_base || check_is_set(settings, &skep_setting_ldap_base, error)) &&
           (!is_set(settings, &skep_setting_ldap_bind_name) ||
            check_is_set(settings, &skep_setting_ldap_bind_password, error)) &&
           check_has_name(settings, &skep_setting_ldap_user_patterns, ":", "%s", error) &&
           check_has_name(settings, &skep_setting_ldap_group_patterns, ":", "%s", error) &&
           check_has_name(settings, &skep_setting_ldap_user_search, "", "{0}", error);
}
