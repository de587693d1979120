/* cookie.c - signed cookies: hive.server2.auth=EXPIRY&USER&SIGNATURE.
 *
 * The expiry is in Unix milliseconds, the user is percent-encoded, and the signature covers both.
 */
#include "service/auth/cookie.h"

#include "service/transport/listen.h"

#define COOKIE_PREFIX "hive.server2.auth="

const SkepSetting skep_setting_cookies = {
    .name = "hive.server2.thrift.http.cookie.auth.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "true",
    .doc = "Whether an HTTP client that has signed in gets a cookie to send in place of its "
           "password or ticket.",
};

const SkepSetting skep_setting_cookie_age = {
    .name = "hive.server2.thrift.http.cookie.max.age",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "86400s",
    .default_unit = "s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long that cookie is good for.",
};

static int64_t unix_milliseconds(void)
{
    return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
}

char *skep_cookie_issue(const SkepGatekeeper *gatekeeper, const char *user, const char *host)
{
    const SkepSettings *settings = gatekeeper->service.settings;
    bool may_travel = gatekeeper->uses_tls || skep_host_is_loopback(host) ||
                      skep_settings_boolean(settings, &skep_setting_allow_cleartext);
    if (!may_travel || !skep_settings_boolean(settings, &skep_setting_cookies))
        return NULL;
    int64_t age = skep_settings_number(settings, &skep_setting_cookie_age);
    g_autofree char *name = g_uri_escape_string(user, NULL, false);
    g_autofree char *claim =
        g_strdup_printf("%" G_GINT64_FORMAT "&%s", unix_milliseconds() + age, name);
    g_autofree char *signature = skep_signer_sign(&gatekeeper->cookie_signer, claim);
    return g_strdup_printf(COOKIE_PREFIX "%s&%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", claim,
                           signature, (int) ((age + 999) / 1000),
                           gatekeeper->uses_tls ? "; Secure" : "");
}

static char *check_value(const SkepSigner *signer, const char *value, GError **error)
{
    const char *last_mark = strrchr(value, '&');
    g_autofree char *claim = g_strndup(value, last_mark != NULL ? last_mark - value : 0);
    g_autofree char *signature = skep_signer_sign(signer, claim);
    if (last_mark == NULL || !skep_secrets_equal(signature, last_mark + 1)) {
        skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                       "The cookie was altered, or is from before the server started.");
        return NULL;
    }
    char *first_mark = NULL;
    if (g_ascii_strtoll(claim, &first_mark, 10) <= unix_milliseconds()) {
        skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN, "The cookie has expired.");
        return NULL;
    }
    return g_uri_unescape_string(first_mark + 1, NULL);
}

char *skep_cookie_check(const SkepGatekeeper *gatekeeper, const char *header, GError **error)
{
    g_auto(GStrv) cookies = g_strsplit(header != NULL ? header : "", ";", -1);
    for (char **cookie = cookies; *cookie != NULL; cookie++) {
        if (g_str_has_prefix(g_strstrip(*cookie), COOKIE_PREFIX))
            return check_value(&gatekeeper->cookie_signer, *cookie + strlen(COOKIE_PREFIX), error);
    }
    return NULL;
}
