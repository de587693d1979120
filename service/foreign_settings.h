/* foreign_settings.h - keys in the daemon's configuration that Skep does not act on.
 *
 * A hive-site.xml that was written for Hive has hundreds. Most tune what Skep does not have, but
 * some say who may do what, and to pass over one of those would leave a door open. */
#pragma once

#include "base/settings.h"

bool skep_setting_is_foreign(const char *key);

/* Fails if the key asks for protection that Skep cannot give. `settings` are all of the daemon's.
 */
bool skep_foreign_setting_check(const SkepSettings *settings, const char *key, GError **error);

/* The declared setting that the key is probably a misspelling of, or NULL. */
const SkepSetting *skep_foreign_setting_meant(const char *key);

/* Why the key has no effect. The caller frees it. */
char *skep_foreign_setting_explain(const char *key);
