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
    .choices = (const char *const[]){ "NONE", "NOSASL", "FILE", "PAM", "LDAP", "KERBEROS", NULL },
    .doc = "How users sign in. Under NONE and NOSASL the server takes clients with and without "
           "SASL PLAIN, checks no password, and admits callers by their Unix account.",
};

/* In the order of those choices. */
static const struct {
    SkepProof proof;
    const SkepPasswordMethod *passwords;
} methods[] = {
    { SKEP_PROOF_ACCOUNT },
    { SKEP_PROOF_ACCOUNT },
    { SKEP_PROOF_PASSWORD, &skep_file_method },
    { SKEP_PROOF_PASSWORD, &skep_pam_method },
    { SKEP_PROOF_PASSWORD, &skep_ldap_method },
    { SKEP_PROOF_TICKET },
};

const SkepSetting skep_setting_max_connections = {
    .name = "skep.server.maxConnections",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "50000",
    .maximum = INT32_MAX,
    .doc =
        "The most connections that may be open at once, on all ports; 0 for no limit. They never "
        "get more than half of the process's descriptors.",
};

const SkepSetting skep_setting_max_user_connections = {
    .name = "skep.server.maxConnectionsPerUser",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "10000",
    .maximum = INT32_MAX,
    .doc = "The most that one user may have.",
};

static const SkepQuotaLimits connection_limits = {
    .things = "connections",
    .in_all = &skep_setting_max_connections,
    .per_user = &skep_setting_max_user_connections,
};

SkepQuotaPlace *skep_gatekeeper_count_connection(SkepGatekeeper *gatekeeper, const char *user,
                                                 GError **error)
{
    /* The others are for tables' files, and for callers that have not signed in yet. */
    size_t n_descriptors = skep_descriptor_limit();
    if (skep_quota_count(gatekeeper->connections) < n_descriptors / 2)
        return skep_quota_take(gatekeeper->connections, gatekeeper->service.settings, user, NULL,
                               error);
    skep_error_set(error, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                   "Connections hold half of the server's %zu descriptors. Its operator can raise "
                   "LimitNOFILE or ulimit -n.",
                   n_descriptors);
    return NULL;
}

/* What would cross the network as it is, and should not; NULL for nothing. */
static const char *find_cleartext(const SkepGatekeeper *gatekeeper)
{
    const SkepSettings *settings = gatekeeper->service.settings;
    if (gatekeeper->uses_tls || skep_settings_boolean(settings, &skep_setting_allow_cleartext))
        return NULL;
    if (skep_tickets_protection(settings) != SKEP_PROTECTION_NONE &&
        skep_settings_number(settings, &skep_setting_transport_mode) != SKEP_TRANSPORT_BINARY)
        return "hive.server2.thrift.sasl.qop does not cover HTTP, whose rows";
    return gatekeeper->proof == SKEP_PROOF_PASSWORD ? "passwords" : NULL;
}

bool skep_gatekeeper_check_exposure(const SkepGatekeeper *gatekeeper, const char *where,
                                    GError **error)
{
    if (gatekeeper->proof == SKEP_PROOF_ACCOUNT)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "Will not listen on %s: other machines could connect without signing in. "
                         "Set %s or, if that is meant, %s=true.",
                         where, skep_setting_authentication.name,
                         skep_setting_allow_unauthenticated.name);
    const char *cleartext = find_cleartext(gatekeeper);
    return cleartext == NULL ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "Will not listen on %s: %s would cross the network unencrypted. Set %s=true "
                     "or, if that is meant, %s=true.",
                     where, cleartext, skep_setting_use_tls.name,
                     skep_setting_allow_cleartext.name);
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

static bool check_secrets_hidden(const SkepGatekeeper *gatekeeper, GError **error)
{
    static const SkepSetting *const secret_files[] = {
        &skep_setting_keystore,        &skep_setting_private_key,   &skep_setting_password_file,
        &skep_setting_kerberos_keytab, &skep_setting_spnego_keytab,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(secret_files); i++) {
        if (!check_hidden_from_sql(gatekeeper, secret_files[i], error))
            return false;
    }
    return true;
}

bool skep_gatekeeper_reload(SkepGatekeeper *gatekeeper, GError **error)
{
    if (!gatekeeper->uses_tls)
        return true;
    SSL_CTX *tls = check_secrets_hidden(gatekeeper, error)
                       ? skep_tls_context_new(gatekeeper->service.settings, error)
                       : NULL;
    if (tls == NULL)
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gatekeeper->tls_lock);
    SSL_CTX_free(gatekeeper->tls);
    gatekeeper->tls = tls;
    return true;
}

SSL_CTX *skep_gatekeeper_ref_tls(SkepGatekeeper *gatekeeper)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gatekeeper->tls_lock);
    if (gatekeeper->tls != NULL)
        SSL_CTX_up_ref(gatekeeper->tls);
    return gatekeeper->tls;
}

static bool init_tls(SkepGatekeeper *gatekeeper, GError **error)
{
    const SkepSettings *settings = gatekeeper->service.settings;
    if (!skep_settings_boolean(settings, &skep_setting_use_tls) &&
        skep_settings_number(settings, &skep_setting_transport_mode) != SKEP_TRANSPORT_HTTPS)
        return *skep_settings_text(settings, &skep_setting_client_authorities) == '\0' ||
               skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "%s needs %s=true.",
                         skep_setting_client_authorities.name, skep_setting_use_tls.name);
    gatekeeper->uses_tls = true;
    gatekeeper->tls = skep_tls_context_new(settings, error);
    return gatekeeper->tls != NULL;
}

static bool init(SkepService *service, GError **error)
{
    SkepGatekeeper *gatekeeper = (SkepGatekeeper *) service;
    const SkepSettings *settings = service->settings;
    if (!init_tls(gatekeeper, error))
        return false;

    int64_t choice = skep_settings_number(settings, &skep_setting_authentication);
    gatekeeper->proof = methods[choice].proof;
    if (skep_gatekeeper_has_sign_in(gatekeeper))
        skep_cli_service_check_privileges(gatekeeper->cli);
    if (gatekeeper->proof == SKEP_PROOF_TICKET)
        return skep_tickets_prepare(settings, error);
    if (skep_tickets_protection(settings) != SKEP_PROTECTION_NONE)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "%s needs %s=KERBEROS.",
                         skep_setting_protection.name, skep_setting_authentication.name);
    if (gatekeeper->proof == SKEP_PROOF_PASSWORD) {
        gatekeeper->passwords = skep_passwords_new(methods[choice].passwords, settings, error);
        return gatekeeper->passwords != NULL;
    }
    if (skep_settings_boolean(settings, &skep_setting_allow_unauthenticated))
        gatekeeper->proof = SKEP_PROOF_NONE;
    else
        gatekeeper->accounts = skep_accounts_new();
    return true;
}

static bool start(SkepService *service, GError **error)
{
    SkepGatekeeper *gatekeeper = (SkepGatekeeper *) service;
    if (!check_secrets_hidden(gatekeeper, error))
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
    g_mutex_clear(&gatekeeper->tls_lock);
    skep_quota_free(gatekeeper->connections);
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
    g_mutex_init(&gatekeeper->tls_lock);
    gatekeeper->connections = skep_quota_new(&connection_limits);
    gatekeeper->cookie_signer = skep_signer_random();
    return gatekeeper;
}
