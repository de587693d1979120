/* settings.c - layers of settings, and the checks on their values. */
#include "base/settings.h"

#include "base/names.h"
#include "base/settings_fixed.h"

typedef struct {
    int64_t number; /* for every type but TEXT */
    char text[];
} Value;

struct SkepSettings {
    const SkepSettings *parent;
    SkepSettings *_Atomic successor;
    GHashTable *values; /* key to Value; NULL until one is set, as most layers stay empty */
};

typedef struct {
    const char *suffix;
    int64_t multiplier;
} Unit;

static const Unit no_units[] = { { "", 1 }, { 0 } };

static const Unit byte_units[] = {
    { "", 1 },
    { "b", 1 },
    { "k", INT64_C(1) << 10 },
    { "kb", INT64_C(1) << 10 },
    { "m", INT64_C(1) << 20 },
    { "mb", INT64_C(1) << 20 },
    { "g", INT64_C(1) << 30 },
    { "gb", INT64_C(1) << 30 },
    { "t", INT64_C(1) << 40 },
    { "tb", INT64_C(1) << 40 },
    { 0 },
};

static const Unit duration_units[] = {
    { "", 1 },      { "ms", 1 },      { "msec", 1 },    { "s", 1000 },     { "sec", 1000 },
    { "m", 60000 }, { "min", 60000 }, { "h", 3600000 }, { "d", 86400000 }, { 0 },
};

static bool parse_quantity(const char *text, const Unit *units, const char *default_unit,
                           int64_t *number)
{
    size_t n_digits = strspn(text, "+-0123456789");
    g_autofree char *digits = g_strndup(text, n_digits);
    gint64 count = 0;
    if (!g_ascii_string_to_signed(digits, 10, INT64_MIN, INT64_MAX, &count, NULL))
        return false;
    const char *suffix = text + n_digits + strspn(text + n_digits, " ");
    if (*suffix == '\0' && default_unit != NULL)
        suffix = default_unit;
    for (const Unit *unit = units; unit->suffix != NULL; unit++) {
        if (g_ascii_strcasecmp(suffix, unit->suffix) == 0)
            return !__builtin_mul_overflow(count, unit->multiplier, number);
    }
    return false;
}

static bool parse_choice(const char *text, const char *const *choices, int64_t *number)
{
    for (int64_t index = 0; choices[index] != NULL; index++) {
        if (g_ascii_strcasecmp(text, choices[index]) == 0) {
            *number = index;
            return true;
        }
    }
    return false;
}

static bool parse_value(const SkepSetting *setting, const char *text, int64_t *number)
{
    static const char *const booleans[] = { "false", "true", NULL };
    switch (setting->type) {
    case SKEP_SETTING_BOOLEAN:
        return parse_choice(text, booleans, number);
    case SKEP_SETTING_INTEGER:
        return parse_quantity(text, no_units, NULL, number);
    case SKEP_SETTING_BYTES:
        return parse_quantity(text, byte_units, NULL, number);
    case SKEP_SETTING_DURATION:
        return parse_quantity(text, duration_units, setting->default_unit, number);
    case SKEP_SETTING_CHOICE:
        return parse_choice(text, setting->choices, number);
    case SKEP_SETTING_TEXT:
        break;
    }
    return true;
}

static bool fail_malformed(const SkepSetting *setting, const char *text, GError **error)
{
    static const char *const expected[] = {
        [SKEP_SETTING_BOOLEAN] = "true or false",
        [SKEP_SETTING_INTEGER] = "a whole number",
        [SKEP_SETTING_BYTES] = "a size such as 512MB or 4g",
        [SKEP_SETTING_DURATION] = "a duration such as 500ms, 30s or 7d",
    };
    if (setting->type != SKEP_SETTING_CHOICE)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE__TYPE_MISMATCH,
                         "Cannot set %s to '%s': it takes %s.", setting->name, text,
                         expected[setting->type]);
    g_autofree char *choices = g_strjoinv(", ", (char **) setting->choices);
    return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE__OUT_OF_RANGE_OF_OPTIONS,
                     "Cannot set %s to '%s': it takes one of %s.", setting->name, text, choices);
}

static bool is_default(const SkepSetting *setting, const char *text, int64_t number)
{
    if (setting->type == SKEP_SETTING_TEXT)
        return g_ascii_strcasecmp(text, setting->default_value) == 0;
    int64_t default_number = 0;
    return parse_value(setting, setting->default_value, &default_number) &&
           number == default_number;
}

static bool check_value(const SkepSetting *setting, const char *value, int64_t *number,
                        GError **error)
{
    g_autofree char *text = g_strstrip(g_strdup(value));
    if (!parse_value(setting, text, number))
        return fail_malformed(setting, value, error);
    bool bounded = setting->minimum != 0 || setting->maximum != 0;
    if (bounded && (*number < setting->minimum || *number > setting->maximum))
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE__REQUIREMENT,
                         "Cannot set %s to '%s': it must be between %" G_GINT64_FORMAT
                         " and %" G_GINT64_FORMAT ".",
                         setting->name, value, setting->minimum, setting->maximum);
    if (setting->only_default && !is_default(setting, text, *number))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "Cannot set %s to '%s': it changes answers, and Skep supports only '%s'.",
                         setting->name, value, setting->default_value);
    return setting->check == NULL || setting->check(value, error);
}

const SkepSetting *skep_setting_find(const char *name)
{
    for (const SkepSetting *const *setting = skep_declared_settings; *setting != NULL; setting++) {
        if (strcmp((*setting)->name, name) == 0)
            return *setting;
    }
    return NULL;
}

bool skep_setting_is_secret(const char *key)
{
    static const char *const words[] = {
        "secret",    "password",    "token",          "access.key",
        "accesskey", "account.key", "encryption.key", "credential"
    };
    const char *prefix_end = strrchr(key, ':'); /* of hiveconf: and its kin */
    const SkepSetting *setting = skep_setting_find(prefix_end != NULL ? prefix_end + 1 : key);
    bool is_secret = setting != NULL && setting->secret;
    for (size_t i = 0; i < G_N_ELEMENTS(words) && !is_secret; i++)
        is_secret = strcasestr(key, words[i]) != NULL;
    return is_secret;
}

const SkepSetting *skep_setting_find_nearest(const char *name)
{
    const SkepSetting *nearest = NULL;
    size_t least = SIZE_MAX;
    for (const SkepSetting *const *setting = skep_declared_settings; *setting != NULL; setting++) {
        size_t distance = skep_edit_distance(name, (*setting)->name);
        if (distance < least) {
            least = distance;
            nearest = *setting;
        }
    }
    return nearest;
}

static const SkepSettings *newest(const SkepSettings *settings)
{
    while (settings != NULL && settings->successor != NULL)
        settings = settings->successor;
    return settings;
}

SkepSettings *skep_settings_new(const SkepSettings *parent)
{
    SkepSettings *settings = g_new0(SkepSettings, 1);
    settings->parent = newest(parent);
    return settings;
}

/* The older layers stay, since sessions rest on them and readers have borrowed their texts. */
void skep_settings_supersede(SkepSettings *settings, SkepSettings *newer)
{
    ((SkepSettings *) newest(settings))->successor = newer;
}

static void store_value(SkepSettings *settings, const char *key, const char *text, int64_t number)
{
    size_t size = strlen(text) + 1;
    Value *value = g_malloc(sizeof(Value) + size);
    value->number = number;
    memcpy(value->text, text, size);
    if (settings->values == NULL)
        settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_replace(settings->values, g_strdup(key), value);
}

static void copy_value(gpointer key, gpointer data, gpointer into)
{
    const Value *value = data;
    store_value(into, key, value->text, value->number);
}

SkepSettings *skep_settings_copy(const SkepSettings *settings)
{
    settings = newest(settings);
    SkepSettings *copy = skep_settings_new(NULL);
    copy->parent = settings->parent;
    if (settings->values != NULL)
        g_hash_table_foreach(settings->values, copy_value, copy);
    return copy;
}

void skep_settings_free(SkepSettings *settings)
{
    while (settings != NULL) {
        g_autofree SkepSettings *layer = settings;
        settings = layer->successor;
        skep_settings_reset(layer, NULL);
    }
}

/* Hive's own, which a session would otherwise store as text, and seem to have changed. */
static bool is_about_security(const char *key)
{
    static const char *const prefixes[] = {
        "hive.security.",          "hive.server2.authentication", "hive.server2.enable.doAs",
        "hive.server2.keystore.",  "hive.conf.restricted.list",   "hive.conf.hidden.list",
        "hive.metastore.kerberos", "hive.metastore.sasl",         "spark.redaction.",
        "spark.sql.redaction.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(key, prefixes[i]))
            return true;
    }
    return false;
}

bool skep_settings_set(SkepSettings *settings, SkepSettingScope scope, const char *key,
                       const char *value, GError **error)
{
    const SkepSetting *setting = skep_setting_find(key);
    int64_t number = 0;
    if (setting == NULL && g_ascii_strncasecmp(key, "skep.", strlen("skep.")) == 0)
        return skep_fail(
            error, SKEP_ERROR_UNKNOWN_SETTING,
            "There is no setting called %s. The nearest is %s, and SET -v lists them all.", key,
            skep_setting_find_nearest(key)->name);
    bool is_daemons =
        setting != NULL ? setting->scope == SKEP_SCOPE_DAEMON : is_about_security(key);
    if (is_daemons && scope != SKEP_SCOPE_DAEMON)
        return skep_fail(error, SKEP_ERROR_CANNOT_MODIFY_STATIC_CONFIG,
                         "A session cannot change %s. Set it in hive-site.xml or with --hiveconf, "
                         "and restart the server.",
                         key);
    if (setting != NULL ? !check_value(setting, value, &number, error)
                        : !skep_fixed_setting_check(key, value, error))
        return false;
    store_value(settings, key, value, number);
    return true;
}

void skep_settings_reset(SkepSettings *settings, const char *key)
{
    if (key == NULL)
        g_clear_pointer(&settings->values, g_hash_table_destroy);
    else if (settings->values != NULL)
        g_hash_table_remove(settings->values, key);
}

static const Value *find_value(const SkepSettings *settings, const char *key)
{
    for (const SkepSettings *layer = newest(settings); layer != NULL; layer = layer->parent) {
        const Value *value = layer->values ? g_hash_table_lookup(layer->values, key) : NULL;
        if (value != NULL)
            return value;
    }
    return NULL;
}

static const Value *find_declared(const SkepSettings *settings, const SkepSetting *setting)
{
    while (setting->reloads && settings != NULL && settings->parent != NULL)
        settings = settings->parent;
    return find_value(settings, setting->name);
}

static const char *default_text(const SkepSettings *settings, const SkepSetting *setting)
{
    if (setting->hiveql_default == NULL)
        return setting->default_value;
    const Value *dialect = find_value(settings, skep_setting_dialect.name);
    bool hiveql = dialect != NULL && dialect->number == SKEP_DIALECT_HIVEQL;
    return hiveql ? setting->hiveql_default : setting->default_value;
}

const char *skep_settings_lookup(const SkepSettings *settings, const char *key)
{
    const SkepSetting *setting = skep_setting_find(key);
    if (setting != NULL)
        return skep_settings_text(settings, setting);
    const Value *value = find_value(settings, key);
    return value != NULL ? value->text : NULL;
}

static int compare_keys(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *skep_settings_keys(const SkepSettings *settings)
{
    GPtrArray *keys = g_ptr_array_new();
    settings = newest(settings);
    for (const SkepSettings *layer = settings; layer != NULL; layer = layer->parent) {
        if (layer->values == NULL)
            continue;
        GHashTableIter iterator;
        gpointer key = NULL;
        gpointer value = NULL;
        g_hash_table_iter_init(&iterator, layer->values);
        while (g_hash_table_iter_next(&iterator, &key, &value)) {
            if (find_value(settings, key) == value) /* no lower layer hides it */
                g_ptr_array_add(keys, key);
        }
    }
    g_ptr_array_sort(keys, compare_keys);
    return keys;
}

int64_t skep_settings_number(const SkepSettings *settings, const SkepSetting *setting)
{
    const Value *value = find_declared(settings, setting);
    if (value != NULL)
        return value->number;
    const char *text = default_text(settings, setting);
    int64_t number = 0;
    return text != NULL && parse_value(setting, text, &number) ? number : 0;
}

bool skep_settings_boolean(const SkepSettings *settings, const SkepSetting *setting)
{
    return skep_settings_number(settings, setting) != 0;
}

const char *skep_settings_text(const SkepSettings *settings, const SkepSetting *setting)
{
    const Value *value = find_declared(settings, setting);
    return value != NULL ? value->text : default_text(settings, setting);
}
