/* gatekeeper.c - turns the settings into a policy, and refuses those that are not safe. */
#include "service/auth/gatekeeper.h"

#include <stdlib.h>

#include "service/background.h"
#include "service/hive_server2.h"
#include "storage/fs/sandbox.h"

/* They mostly wait for a directory server. A password's hash takes 16 MB while it is made. */
#define CHECK_THREADS 8

const SkepSetting skep_setting_allow_unauthenticated = {
    .name = "skep.allow.unauthenticated",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether, where nobody signs in, anybody who reaches a port may read and change "
           "everything. It turns off the check of the caller's Unix account, and is needed to "
           "listen beyond loopback without sign-in.",
};

const SkepSetting skep_setting_allow_cleartext = {
    .name = "skep.allow.cleartext",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether passwords may travel between machines without TLS: from clients, and to the "
           "LDAP server.",
};

const SkepSetting skep_setting_authentication = {
    .name = "hive.server2.authentication",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "NONE",
    .choices = (const char *const[]){ "NONE", "NOSASL", "FILE", "PAM", "LDAP", NULL },
    .doc = "How users sign in. Under NONE and NOSASL the server takes clients with and without "
           "SASL PLAIN, checks no password, and admits callers by their Unix account.",
};

/* In the order of those choices. */
static const SkepPasswordMethod *const password_methods[] = {
    NULL, NULL, &skep_file_method, &skep_pam_method, &skep_ldap_method,
};

const SkepSetting skep_setting_authorization = {
    .name = "hive.security.authorization.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether statements need privileges.",
};

bool skep_gatekeeper_check_exposure(const SkepGatekeeper *gatekeeper, const char *where,
                                    GError **error)
{
    if (gatekeeper->accounts != NULL)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "Will not listen on %s: other machines could connect without signing in. "
                         "Set %s or, if that is meant, %s=true.",
                         where, skep_setting_authentication.name,
                         skep_setting_allow_unauthenticated.name);
    if (gatekeeper->passwords != NULL && gatekeeper->tls == NULL &&
        !skep_settings_boolean(gatekeeper->service.settings, &skep_setting_allow_cleartext))
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "Will not listen on %s: passwords would cross the network unencrypted. "
                         "Set %s=true or, if that is meant, %s=true.",
                         where, skep_setting_use_tls.name, skep_setting_allow_cleartext.name);
    return true;
}

/* Every user could read such a file with DFS, and perhaps replace it. */
static bool check_hidden_from_sql(const SkepGatekeeper *gatekeeper, const SkepSetting *setting,
                                  GError **error)
{
    g_autofree char *path =
        realpath(skep_settings_text(gatekeeper->service.settings, setting), NULL);
    if (path == NULL)
        return true;
    const SkepFileSystem *fs = skep_engine_get_fs(skep_cli_service_get_engine(gatekeeper->cli));
    g_auto(SkepDescriptor) reached = skep_sandbox_locate(fs, path, NULL);
    return reached < 0 ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "SQL could read %s, which %s names. Move it out of the warehouse and the "
                     "allowed folders.",
                     path, setting->name);
}

static bool init_tls(SkepGatekeeper *gatekeeper, GError **error)
{
    const SkepSettings *settings = gatekeeper->service.settings;
    if (!skep_settings_boolean(settings, &skep_setting_use_tls) &&
        skep_settings_number(settings, &skep_setting_transport_mode) != SKEP_TRANSPORT_HTTPS)
        return *skep_settings_text(settings, &skep_setting_client_authorities) == '\0' ||
               skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "%s needs %s=true.",
                         skep_setting_client_authorities.name, skep_setting_use_tls.name);
    gatekeeper->tls = skep_tls_context_new(settings, error);
    return gatekeeper->tls != NULL;
}

static bool init(SkepService *service, GError **error)
{
    SkepGatekeeper *gatekeeper = (SkepGatekeeper *) service;
    const SkepSettings *settings = service->settings;
    if (!init_tls(gatekeeper, error))
        return false;

    const SkepPasswordMethod *method =
        password_methods[skep_settings_number(settings, &skep_setting_authentication)];
    if (method != NULL) {
        gatekeeper->passwords = skep_passwords_new(method, settings, error);
        return gatekeeper->passwords != NULL;
    }
    if (!skep_settings_boolean(settings, &skep_setting_allow_unauthenticated))
        gatekeeper->accounts = skep_accounts_new();
    return true;
}

static bool start(SkepService *service, GError **error)
{
    SkepGatekeeper *gatekeeper = (SkepGatekeeper *) service;
    if (!check_hidden_from_sql(gatekeeper, &skep_setting_keystore, error) ||
        !check_hidden_from_sql(gatekeeper, &skep_setting_private_key, error) ||
        !check_hidden_from_sql(gatekeeper, &skep_setting_password_file, error))
        return false;
    gatekeeper->checks = skep_job_pool_new(CHECK_THREADS);
    return true;
}

static void stop(SkepService *service)
{
    skep_job_pool_free(((SkepGatekeeper *) service)->checks);
}

static void finalize(SkepService *service)
{
    SkepGatekeeper *gatekeeper = (SkepGatekeeper *) service;
    skep_accounts_free(gatekeeper->accounts);
    skep_passwords_free(gatekeeper->passwords);
    SSL_CTX_free(gatekeeper->tls);
}

static const SkepServiceClass gatekeeper_class = {
    .name = "Gatekeeper",
    .init = init,
    .start = start,
    .stop = stop,
    .finalize = finalize,
};

SkepGatekeeper *skep_gatekeeper_new(SkepCliService *cli)
{
    SkepGatekeeper *gatekeeper = skep_service_new(&gatekeeper_class, sizeof *gatekeeper);
    gatekeeper->cli = cli;
    gatekeeper->cookie_signer = skep_signer_random();
    return gatekeeper;
}
