/* tickets.c - checks clients' Kerberos tickets against the server's keytabs. */
#include "service/auth/tickets.h"

const SkepSetting skep_setting_spnego_principal = {
    .name = "hive.server2.authentication.spnego.principal",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "A second principal that HTTP clients may have a ticket for. Browsers and curl ask for "
           "HTTP/_HOST@EXAMPLE.COM.",
};

const SkepSetting skep_setting_spnego_keytab = {
    .name = "hive.server2.authentication.spnego.keytab",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The keytab file with that principal's keys.",
};

const SkepSetting skep_setting_protection = {
    .name = "hive.server2.thrift.sasl.qop",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "auth",
    .choices = skep_protection_names,
    .doc = "What Kerberos does for a binary connection: auth only signs the user in, auth-int also "
           "signs every message, and auth-conf also encrypts it.",
};

typedef struct {
    const SkepSetting *principal, *keytab;
} Identity;

static const Identity own_identity = { &skep_setting_kerberos_principal,
                                       &skep_setting_kerberos_keytab };
static const Identity http_identity = { &skep_setting_spnego_principal,
                                        &skep_setting_spnego_keytab };

void skep_ticket_clear(SkepTicket *ticket)
{
    g_clear_pointer(&ticket->token, g_bytes_unref);
    g_clear_pointer(&ticket->kerberos, skep_kerberos_free);
    g_clear_pointer(&ticket->reply, g_bytes_unref);
}

SkepProtection skep_tickets_protection(const SkepSettings *settings)
{
    return 1 << skep_settings_number(settings, &skep_setting_protection);
}

static bool is_named(const SkepSettings *settings, const Identity *identity)
{
    return *skep_settings_text(settings, identity->principal) != '\0';
}

static SkepKerberos *assume(const SkepSettings *settings, const Identity *identity,
                            SkepKerberosUse use, GError **error)
{
    return skep_kerberos_new_server(skep_settings_text(settings, identity->principal),
                                    skep_settings_text(settings, identity->keytab), use, error);
}

static bool check_identity(const SkepSettings *settings, const Identity *identity, GError **error)
{
    if (!is_named(settings, identity) || *skep_settings_text(settings, identity->keytab) == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE, "Kerberos needs both %s and %s.",
                         identity->principal->name, identity->keytab->name);
    g_autoptr(SkepKerberos) kerberos = assume(settings, identity, SKEP_KERBEROS_IN_SASL, error);
    if (kerberos == NULL)
        g_prefix_error(error, "Cannot take the key of %s from %s. ", identity->principal->name,
                       identity->keytab->name);
    return kerberos != NULL;
}

bool skep_tickets_prepare(const SkepSettings *settings, GError **error)
{
    const char *rules = skep_settings_lookup(settings, "hadoop.security.auth_to_local");
    g_autofree char *trimmed = g_strstrip(g_strdup(rules != NULL ? rules : "DEFAULT"));
    if (strcmp(trimmed, "DEFAULT") != 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The setting hadoop.security.auth_to_local is not supported. Write its "
                         "rules as auth_to_local in krb5.conf.");
    return check_identity(settings, &own_identity, error) &&
           (!is_named(settings, &http_identity) || check_identity(settings, &http_identity, error));
}

static bool accept_as(const SkepSettings *settings, const Identity *identity, SkepTicket *ticket,
                      GError **error)
{
    skep_kerberos_free(ticket->kerberos);
    ticket->kerberos = assume(settings, identity, ticket->use, error);
    if (ticket->kerberos != NULL)
        ticket->reply = skep_kerberos_step(ticket->kerberos, g_bytes_get_data(ticket->token, NULL),
                                           g_bytes_get_size(ticket->token), error);
    return ticket->reply != NULL;
}

char *skep_tickets_check(const SkepSettings *settings, SkepTicket *ticket, const char *host,
                         GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GError) second_cause = NULL;
    if (accept_as(settings, &own_identity, ticket, &cause) ||
        (ticket->use == SKEP_KERBEROS_IN_HTTP && is_named(settings, &http_identity) &&
         accept_as(settings, &http_identity, ticket, &second_cause)))
        return skep_kerberos_client_user(ticket->kerberos);

    g_message("Failed sign-in from %s: %s%s%s", host, cause->message,
              second_cause != NULL ? " As the SPNEGO principal: " : "",
              second_cause != NULL ? second_cause->message : "");
    skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                   "The Kerberos ticket was refused. The server's log says why.");
    return NULL;
}
