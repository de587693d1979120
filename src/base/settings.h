/* settings.h - the daemon's and each session's settings.
 *
 * A setting that Skep acts on is declared once, as a const SkepSetting beside the code that reads
 * it, in exactly this form so that the build can list it:
 *
 *     const SkepSetting skep_setting_cache_enabled = { .name = "skep.cache.enabled", ... };
 *
 * SET, SET -v, the checks on hive-site.xml and the annotated conf/hive-site.xml all come from that
 * list. A SkepSettings is one layer of values over a parent: statement over session over daemon.
 * A layer is changed by one thread at a time, and not while another reads it. */
#pragma once

#include "base/error.h"

typedef enum {
    SKEP_SETTING_BOOLEAN,
    SKEP_SETTING_INTEGER,
    SKEP_SETTING_BYTES,    /* 512MB, 4g; read as bytes */
    SKEP_SETTING_DURATION, /* 500ms, 7d; read as milliseconds */
    SKEP_SETTING_CHOICE,   /* one of `choices`, in any letter case; read as its index */
    SKEP_SETTING_TEXT,
} SkepSettingType;

typedef enum {
    SKEP_SCOPE_SESSION, /* SET may change it */
    SKEP_SCOPE_DAEMON,  /* only hive-site.xml and the command line */
} SkepSettingScope;

typedef struct {
    const char *name;
    SkepSettingType type;
    SkepSettingScope scope;
    const char *default_value;
    const char *hiveql_default; /* when the hiveql dialect has another default */
    const char *const *choices; /* ends with NULL */
    int64_t minimum, maximum;   /* of a number; both 0 for no bounds */
    const char *default_unit;   /* of a duration written without one */
    bool only_default;          /* it changes answers and other values are not built: refuse them */
    bool secret;                /* no client, log or message gets its value */
    bool reloads; /* of the daemon's: it is read at each use, so SIGHUP can change it */
    bool (*check)(const char *value, GError **error);
    const char *doc;
} SkepSetting;

/* Every declared setting; ends with NULL. Made by the build. */
extern const SkepSetting *const skep_declared_settings[];
const SkepSetting *skep_setting_find(const char *name);
/* The one whose name is most like this. */
const SkepSetting *skep_setting_find_nearest(const char *name);

/* Whether the value under this key is shown only as SKEP_REDACTED: it is declared secret, or the
 * key, which may be any, suggests a password. */
bool skep_setting_is_secret(const char *key);
#define SKEP_REDACTED "*********(redacted)"

typedef struct SkepSettings SkepSettings;

/* The parent, which may be NULL, must outlive the layer. */
SkepSettings *skep_settings_new(const SkepSettings *parent);
/* A layer with the same parent and its own copy of the values. */
SkepSettings *skep_settings_copy(const SkepSettings *settings);
void skep_settings_free(SkepSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSettings, skep_settings_free)

/* Makes a layer without a parent read as `newer` does, which it takes. Other threads may be reading
 * it. Layers that were made over it before keep the old values, but for settings that reload. */
void skep_settings_supersede(SkepSettings *settings, SkepSettings *newer);

/* Checks and stores a value on behalf of `scope`. An unknown `skep.` key is an error; any other
 * unknown key is stored as text. */
bool skep_settings_set(SkepSettings *settings, SkepSettingScope scope, const char *key,
                       const char *value, GError **error);
/* Forgets this layer's value of `key`, or all its values when `key` is NULL. */
void skep_settings_reset(SkepSettings *settings, const char *key);

/* The value as it was set, or else the default; NULL for an unknown key that was never set. */
const char *skep_settings_lookup(const SkepSettings *settings, const char *key);
/* The keys set in this layer or above, sorted. The array is the caller's; the keys are lent. */
GPtrArray *skep_settings_keys(const SkepSettings *settings);

bool skep_settings_boolean(const SkepSettings *settings, const SkepSetting *setting);
int64_t skep_settings_number(const SkepSettings *settings, const SkepSetting *setting);
const char *skep_settings_text(const SkepSettings *settings, const SkepSetting *setting);

/* Settings that many parts read. */
typedef enum {
    SKEP_DIALECT_SQL,
    SKEP_DIALECT_HIVEQL,
} SkepDialect;

extern const SkepSetting skep_setting_dialect;        /* spark.sql.dialect: a SkepDialect */
extern const SkepSetting skep_setting_layouts;        /* skep.sql.layouts: a SkepDialect */
extern const SkepSetting skep_setting_ansi;           /* spark.sql.ansi.enabled */
extern const SkepSetting skep_setting_case_sensitive; /* spark.sql.caseSensitive */
extern const SkepSetting skep_setting_fast_paths;     /* skep.execution.fastPaths */
