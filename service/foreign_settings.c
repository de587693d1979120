/* foreign_settings.c - judges the keys that Skep does not act on. */
#include "service/foreign_settings.h"

#include "base/names.h"

#define MAX_TYPOS 2
#define ANY ".*"
#define SIGN_IN "hive.server2.authentication"
#define AUTHORIZATION "hive.security.authorization.enabled"

/* `keys` is a glob. `harmless` and `condition` are regular expressions for a whole value. */
typedef struct {
    const char *keys;
    const char *harmless; /* what Skep does anyway */
    const char *only_if;  /* the key counts only if this setting meets the condition */
    const char *condition;
} Rule;

/* The first that matches a key holds. */
static const Rule rules[] = {
    { SIGN_IN ".ldap.*", NULL, SIGN_IN, "LDAP" },
    { SIGN_IN ".kerberos.*", NULL, SIGN_IN, "KERBEROS" },
    { SIGN_IN ".jwt.*", ANY }, /* for methods that are refused by name */
    { SIGN_IN ".saml2.*", ANY },
    { SIGN_IN "*" },
    { "hive.server2.trusted.*", "false" },
    { "hive.server2.*.ciphersuites" },
    { "hive.server2.webui.use.*", "false" },
    { "hive.server2.xsrf.filter.enabled", "false" },
    { "hive.server2.session.hook" },
    { "hive.semantic.analyzer.hook" },
    { "hive.server2.builtin.udf.whitelist" },
    { "hive.server2.builtin.udf.blacklist", "(\\s*(reflect2?|java_method|in_file)\\s*,?)*" },
    { "hive.security.command.whitelist", "set,reset,dfs,add,list,delete,reload,compile(,llap)?" },
    { "hive.security.authenticator.manager",
      ".*\\.(HadoopDefault|SessionStateUser|ProxyUser)Authenticator" },
    { "hive.security.authorization.manager", ".*\\.SQLStdHiveAuthorizerFactory", AUTHORIZATION,
      "true" },
    { "hive.security.authorization.task.factory", ".*\\.HiveAuthorizationTaskFactoryImpl" },
    { "hive.security.authorization.createtable.owner.grants", "ALL", AUTHORIZATION, "true" },
    { "hive.security.authorization.sqlstd.confwhitelist.append", ANY }, /* it only allows more */
    { "hive.security.authorization.*", NULL, AUTHORIZATION, "true" },
    { "hive.zookeeper.ssl.client.enable", "false" },
};

/* Keys that are honoured without being declared, as other names for settings that are. */
#define ALIASES "hive\\.metastore\\.warehouse\\.dir|fs\\.s3a\\.(bucket\\.|server-side-encryption).*"
#define HADOOP_PREFIX "spark.hadoop."

static bool matches(const char *pattern, const char *value)
{
    if (pattern == NULL || value == NULL)
        return false;
    g_autofree char *whole = g_strdup_printf("^\\s*(?:%s)\\s*$", pattern);
    return g_regex_match_simple(whole, value, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0);
}

bool skep_setting_is_foreign(const char *key)
{
    if (g_str_has_prefix(key, HADOOP_PREFIX "fs."))
        key += strlen(HADOOP_PREFIX);
    return skep_setting_find(key) == NULL && !matches(ALIASES, key);
}

static bool asks_for_protection(const SkepSettings *settings, const char *key)
{
    for (const Rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        if (g_pattern_match_simple(rule->keys, key))
            return !matches(rule->harmless, skep_settings_lookup(settings, key)) &&
                   (rule->only_if == NULL ||
                    matches(rule->condition, skep_settings_lookup(settings, rule->only_if)));
    }
    return false;
}

const SkepSetting *skep_foreign_setting_meant(const char *key)
{
    const SkepSetting *nearest = skep_setting_find_nearest(key);
    return skep_edit_distance(key, nearest->name) <= MAX_TYPOS ? nearest : NULL;
}

bool skep_foreign_setting_check(const SkepSettings *settings, const char *key, GError **error)
{
    const SkepSetting *meant = skep_foreign_setting_meant(key);
    if (meant != NULL && matches(".*(auth|ssl|tls|sasl|keystore|admin).*", meant->name))
        return skep_fail(error, SKEP_ERROR_UNKNOWN_SETTING,
                         "There is no setting called %s. Did you mean %s?", key, meant->name);
    return !asks_for_protection(settings, key) ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "%s is not supported, and it concerns security. To run without what it asks "
                     "for, remove it.",
                     key);
}

char *skep_foreign_setting_explain(const char *key)
{
    if (strcmp(key, "hive.server2.enable.doAs") == 0)
        return g_strdup_printf("%s does not apply: files are always read and written as %s.", key,
                               g_get_user_name());
    const SkepSetting *meant = skep_foreign_setting_meant(key);
    return meant != NULL
               ? g_strdup_printf("%s has no effect. Did you mean %s?", key, meant->name)
               : g_strdup_printf("%s does not apply to Skep, and serves only as a variable.", key);
}
