/* pam_method.c - passwords and accounts as the system's PAM stack judges them. */
#include <security/pam_appl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/lists.h"
#include "service/auth/password_method.h"
#include "service/confinement.h"

#define PAM_FLAGS (PAM_SILENT | PAM_DISALLOW_NULL_AUTHTOK)

const SkepSetting skep_setting_pam_services = {
    .name = "hive.server2.authentication.pam.services",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "For sign-in by PAM, the services that must all accept the user, with commas between.",
};

const SkepSetting skep_setting_pam_directory = {
    .name = "skep.authentication.pam.directory",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "/etc/pam.d",
    .doc = "The folder that holds those services' files.",
};

static GStrv list_services(const SkepSettings *settings)
{
    return skep_list_split(skep_settings_text(settings, &skep_setting_pam_services), ",");
}

/* For a misspelt service PAM would use `other`, which on Debian admits every account. */
static bool prepare(const SkepSettings *settings, GError **error)
{
    g_auto(GStrv) services = list_services(settings);
    if (services[0] == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "Sign-in by PAM needs %s.",
                         skep_setting_pam_services.name);
    for (char **service = services; *service != NULL; service++) {
        g_autofree char *name = g_ascii_strdown(*service, -1); /* as PAM does */
        g_autofree char *path =
            g_build_filename(skep_settings_text(settings, &skep_setting_pam_directory), name, NULL);
        if (strchr(name, '/') != NULL || access(path, R_OK) != 0)
            return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "%s names %s, but there is no such service to read at %s.",
                             skep_setting_pam_services.name, *service, path);
        if (!skep_confinement_check_pam(path, error))
            return false;
    }
    return true;
}

/* The client has said all that it can: a hidden prompt gets the password, an open one the name. */
static int converse(int n_messages, const struct pam_message **messages,
                    struct pam_response **responses, void *data)
{
    const SkepCredentials *credentials = data;
    *responses = calloc(n_messages, sizeof **responses);
    if (*responses == NULL)
        return PAM_BUF_ERR;
    for (int i = 0; i < n_messages; i++) {
        if (messages[i]->msg_style == PAM_PROMPT_ECHO_OFF)
            (*responses)[i].resp = strdup(credentials->password);
        else if (messages[i]->msg_style == PAM_PROMPT_ECHO_ON)
            (*responses)[i].resp = strdup(credentials->user);
    }
    return PAM_SUCCESS;
}

/* Refusals are delayed on a timer, where they hold no thread. */
static void skip_delay(int status, unsigned microseconds, void *data)
{
}

static int authenticate(pam_handle_t *pam, const char *host, const void **user)
{
    int status = pam_set_item(pam, PAM_RHOST, host);
    if (status == PAM_SUCCESS)
        status = pam_set_item(pam, PAM_FAIL_DELAY, (const void *) skip_delay);
    if (status == PAM_SUCCESS)
        status = pam_authenticate(pam, PAM_FLAGS);
    if (status == PAM_SUCCESS)
        status = pam_acct_mgmt(pam, PAM_FLAGS);
    return status == PAM_SUCCESS ? pam_get_item(pam, PAM_USER, user) : status;
}

static char *ask_service(const char *directory, const char *service,
                         const SkepCredentials *credentials, GError **error)
{
    const struct pam_conv conversation = { converse, (void *) credentials };
    pam_handle_t *pam = NULL;
    int status = pam_start_confdir(service, credentials->user, &conversation, directory, &pam);
    if (status != PAM_SUCCESS) {
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN,
                       "Cannot start the PAM service %s: %s.", service, pam_strerror(NULL, status));
        return NULL;
    }
    const void *mapped_name = NULL;
    status = authenticate(pam, credentials->host, &mapped_name);
    char *user = NULL;
    if (status == PAM_SUCCESS && mapped_name != NULL)
        user = g_utf8_make_valid(mapped_name, -1);
    else
        skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                       "The PAM service %s says: %s.", service, pam_strerror(pam, status));
    pam_end(pam, status);
    return user;
}

static char *verify(const SkepSettings *settings, const SkepCredentials *credentials,
                    GError **error)
{
    const char *directory = skep_settings_text(settings, &skep_setting_pam_directory);
    g_auto(GStrv) services = list_services(settings);
    char *user = NULL;
    for (char **service = services; *service != NULL; service++) {
        g_free(user);
        user = ask_service(directory, *service, credentials, error);
        if (user == NULL)
            break;
    }
    return user;
}

const SkepPasswordMethod skep_pam_method = { prepare, verify };
