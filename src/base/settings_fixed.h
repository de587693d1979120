/* settings_fixed.h - settings of Spark's and Hive's that change answers, and that Skep does not act
 * on. Storing another value than the default would be a silent lie. For base/settings.c alone. */
#pragma once

#include "base/error.h"

/* Fails if `key` is one of them and `value` is not its default. */
bool skep_fixed_setting_check(const char *key, const char *value, GError **error);
