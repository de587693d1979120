/* settings_shared.c - the settings that many parts read. */
#include "base/settings.h"

static const char *const dialects[] = {
    [SKEP_DIALECT_SQL] = "sql",
    [SKEP_DIALECT_HIVEQL] = "hiveql",
    NULL,
};

const SkepSetting skep_setting_dialect = {
    .name = "spark.sql.dialect",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "sql",
    .choices = dialects,
    .doc = "Whose habits give other settings their defaults: Spark's (sql) or Hive's (hiveql).",
};

const SkepSetting skep_setting_layouts = {
    .name = "skep.sql.layouts",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "sql",
    .hiveql_default = "hiveql",
    .choices = dialects,
    .doc = "Whether SHOW, DESCRIBE, SET and nested values look as in Spark (sql) or Hive (hiveql).",
};

const SkepSetting skep_setting_ansi = {
    .name = "spark.sql.ansi.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .hiveql_default = "false",
    .doc = "Whether overflow, division by zero and bad casts are errors. Otherwise they wrap "
           "around or give NULL.",
};

const SkepSetting skep_setting_case_sensitive = {
    .name = "spark.sql.caseSensitive",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether letter case tells names of columns and fields apart.",
};

const SkepSetting skep_setting_fast_paths = {
    .name = "skep.execution.fastPaths",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "true",
    .doc = "Whether operators take shortcuts that suit the data. Answers are the same without "
           "them, which the tests check.",
};
