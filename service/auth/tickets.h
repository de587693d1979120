/* tickets.h - checks clients' Kerberos tickets against the server's keytabs.
 *
 * The keytabs are read for each ticket, so new keys need no restart. It may block, and is safe from
 * any thread. */
#pragma once

#include "base/kerberos_settings.h"
#include "thrift/wire/sasl_layer.h"

extern const SkepSetting skep_setting_spnego_keytab;
extern const SkepSetting skep_setting_protection;

typedef struct {
    SkepKerberosUse use;
    GBytes *token;
    /* Once it has been taken. */
    SkepKerberos *kerberos;
    GBytes *reply; /* for the client; it may be empty */
} SkepTicket;

void skep_ticket_clear(SkepTicket *ticket);

/* Whether the keytabs have keys for the principals. */
bool skep_tickets_prepare(const SkepSettings *settings, GError **error);
/* What the frames of a binary connection must have. */
SkepProtection skep_tickets_protection(const SkepSettings *settings);

/* Returns the user's name, which the caller frees. The cause of a failure goes to the log, with
 * `host`, and the error is for the client. */
char *skep_tickets_check(const SkepSettings *settings, SkepTicket *ticket, const char *host,
                         GError **error);
