/* variables.h - settings by the names that users give them, and ${...} in statements. */
#pragma once

#include "base/settings.h"

#define SKEP_ENVIRONMENT_PREFIX "env:"

/* The key under which `SET key=...` stores. It points into `key`. Spark keeps variables among the
 * settings, and Hive apart from them. */
const char *skep_variable_stored_key(const SkepSettings *settings, const char *key);
/* The value for a name with any prefix; NULL if there is none. */
const char *skep_variable_lookup(const SkepSettings *settings, const char *name);

/* `sql` with each ${name} replaced. An undefined name is an error, except that one without a prefix
 * stays as it is inside quotes or a comment. */
GString *skep_substitute_variables(const SkepSettings *settings,
                                   const SkepSettings *daemon_settings, const char *sql,
                                   size_t length, GError **error);
