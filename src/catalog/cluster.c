/* cluster.c - whether a Spark cluster shares this catalog. */
#include "catalog/cluster.h"

const SkepSetting skep_setting_cluster_url = {
    .name = "skep.cluster.url",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .secret = true,
    .doc = "The JDBC URL of a Spark Thrift Server on the same metastore, such as "
           "jdbc:hive2://spark:10000. skep.execution.target says which statements go there.",
};

bool skep_has_cluster(const SkepSettings *settings)
{
    return skep_settings_text(settings, &skep_setting_cluster_url)[0] != '\0';
}

const char *skep_cluster_quote(SkepArena *arena, const char *text)
{
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return skep_arena_printf(arena, "'%s'", quoted->str);
}
