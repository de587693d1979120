/* settings.c - layers of settings, the checks on values, and the declarations themselves. */
#include "base/settings.h"

#include "unit/suites.h"

#define SUCCESS (-1)

static int try_setting(SkepSettings *settings, SkepSettingScope scope, const char *key,
                       const char *value)
{
    g_autoptr(GError) error = NULL;
    return skep_settings_set(settings, scope, key, value, &error) ? SUCCESS : error->code;
}

static int try_in_session(SkepSettings *settings, const char *key, const char *value)
{
    return try_setting(settings, SKEP_SCOPE_SESSION, key, value);
}

START_TEST(a_layer_hides_its_parent_until_it_is_reset)
{
    g_autoptr(SkepSettings) daemon = skep_settings_new(NULL);
    g_autoptr(SkepSettings) session = skep_settings_new(daemon);
    ck_assert_int_eq(try_in_session(daemon, "apiary", "north"), SUCCESS);
    ck_assert_int_eq(try_in_session(session, "apiary", "south"), SUCCESS);
    g_autoptr(SkepSettings) copy = skep_settings_copy(session);
    g_autoptr(GPtrArray) keys = skep_settings_keys(session);
    ck_assert_uint_eq(keys->len, 1);
    skep_settings_reset(session, "apiary");
    ck_assert_str_eq(skep_settings_lookup(session, "apiary"), "north");
    ck_assert_str_eq(skep_settings_lookup(copy, "apiary"), "south");
    ck_assert_ptr_null(skep_settings_lookup(session, "orchard"));
}
END_TEST

START_TEST(the_dialect_gives_defaults_that_can_be_overridden)
{
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    ck_assert(skep_settings_boolean(settings, &skep_setting_ansi));
    ck_assert_int_eq(try_in_session(settings, "spark.sql.dialect", "HiveQL"), SUCCESS);
    ck_assert(!skep_settings_boolean(settings, &skep_setting_ansi));
    ck_assert_int_eq(try_in_session(settings, "spark.sql.ansi.enabled", " TRUE "), SUCCESS);
    ck_assert(skep_settings_boolean(settings, &skep_setting_ansi));
}
END_TEST

START_TEST(bad_values_are_refused)
{
    static const struct {
        const char *key, *value;
        int condition;
    } refusals[] = {
        { "spark.sql.ansi.enabled", "yes", SKEP_ERROR_INVALID_CONF_VALUE__TYPE_MISMATCH },
        { "spark.sql.dialect", "pig", SKEP_ERROR_INVALID_CONF_VALUE__OUT_OF_RANGE_OF_OPTIONS },
        { "skep.execution.threads", "-1", SKEP_ERROR_INVALID_CONF_VALUE__REQUIREMENT },
        { "skep.cache.enable", "true", SKEP_ERROR_UNKNOWN_SETTING },
        { "skep.memory.limit", "1g", SKEP_ERROR_CANNOT_MODIFY_STATIC_CONFIG },
        { "spark.sql.legacy.negativeIndexInArrayInsert", "true", SKEP_ERROR_FEATURE_NOT_SUPPORTED },
    };
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        ck_assert_int_eq(try_in_session(settings, refusals[i].key, refusals[i].value),
                         refusals[i].condition);
    g_autoptr(GPtrArray) keys = skep_settings_keys(settings);
    ck_assert_uint_eq(keys->len, 0);
}
END_TEST

START_TEST(sizes_take_units)
{
    const SkepSetting *limit = skep_setting_find("skep.memory.limit");
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    ck_assert_int_eq(try_setting(settings, SKEP_SCOPE_DAEMON, limit->name, "512 MB"), SUCCESS);
    ck_assert_int_eq(skep_settings_number(settings, limit), 512 << 20);
    ck_assert_int_eq(try_setting(settings, SKEP_SCOPE_DAEMON, limit->name, "99999999999t"),
                     SKEP_ERROR_INVALID_CONF_VALUE__TYPE_MISMATCH);
}
END_TEST

START_TEST(each_setting_is_declared_once_with_a_valid_default)
{
    g_autoptr(SkepSettings) settings = skep_settings_new(NULL);
    for (const SkepSetting *const *each = skep_declared_settings; *each != NULL; each++) {
        const SkepSetting *setting = *each;
        ck_assert_msg(skep_setting_find(setting->name) == setting, "%s twice", setting->name);
        ck_assert_msg(setting->doc != NULL, "%s has no text", setting->name);
        if (setting->default_value != NULL && setting->default_value[0] != '\0')
            ck_assert_msg(try_setting(settings, SKEP_SCOPE_DAEMON, setting->name,
                                      setting->default_value) == SUCCESS,
                          "%s refuses its default", setting->name);
    }
}
END_TEST

Suite *skep_settings_suite(void)
{
    TCase *tests = tcase_create("settings");
    tcase_add_test(tests, a_layer_hides_its_parent_until_it_is_reset);
    tcase_add_test(tests, the_dialect_gives_defaults_that_can_be_overridden);
    tcase_add_test(tests, bad_values_are_refused);
    tcase_add_test(tests, sizes_take_units);
    tcase_add_test(tests, each_setting_is_declared_once_with_a_valid_default);
    Suite *suite = suite_create("settings");
    suite_add_tcase(suite, tests);
    return suite;
}
