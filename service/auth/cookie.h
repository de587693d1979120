/* cookie.h - the cookie that stands for a password or a ticket over HTTP, until it expires or the
 * server stops. */
#pragma once

#include "service/auth/gatekeeper.h"

/* The value of a Set-Cookie header, which the caller frees; NULL if cookies are turned off, or if
 * one could be read on its way to `host`. */
char *skep_cookie_issue(const SkepGatekeeper *gatekeeper, const char *user, const char *host);
/* The user that a Cookie header proves, which the caller frees. `header` may be NULL. Without our
 * cookie the result is NULL and there is no error. */
char *skep_cookie_check(const SkepGatekeeper *gatekeeper, const char *header, GError **error);
