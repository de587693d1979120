/* file_method.c - passwords from a file, which is read at each sign-in. */
#include "service/auth/password_file.h"
#include "service/auth/password_method.h"

const SkepSetting skep_setting_password_file = {
    .name = "skep.authentication.file",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "For sign-in by FILE, the file of password hashes that skep-passwd keeps.",
};

static bool prepare(const SkepSettings *settings, GError **error)
{
    const char *path = skep_settings_text(settings, &skep_setting_password_file);
    if (*path == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "Sign-in by FILE needs %s.",
                         skep_setting_password_file.name);
    return skep_password_file_check(path, error);
}

static char *verify(const SkepSettings *settings, const SkepCredentials *credentials,
                    GError **error)
{
    const char *path = skep_settings_text(settings, &skep_setting_password_file);
    return skep_password_file_verify(path, credentials->user, credentials->password, error)
               ? g_strdup(credentials->user)
               : NULL;
}

const SkepPasswordMethod skep_file_method = { prepare, verify };
