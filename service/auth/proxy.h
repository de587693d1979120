/* proxy.h - the users that may open sessions in others' names, as a shared web tool does. */
#pragma once

#include "base/settings.h"

bool skep_proxy_check(const SkepSettings *settings, const char *user, const char *acts_for,
                      GError **error);
