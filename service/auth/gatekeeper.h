/* gatekeeper.h - who may use the server, and how they prove it: one policy for every port.
 *
 * Init reads the settings and the files that they name, and fails on any that it cannot honour.
 * From then on it is safe from any thread. */
#pragma once

#include "service/auth/accounts.h"
#include "service/auth/passwords.h"
#include "service/auth/signer.h"
#include "service/auth/tickets.h"
#include "service/auth/tls.h"
#include "service/cli_service.h"
#include "service/quota.h"

/* What a caller's name rests on. */
typedef enum {
    SKEP_PROOF_NONE, /* everybody is admitted under the name that they give */
    SKEP_PROOF_ACCOUNT,
    SKEP_PROOF_PASSWORD,
    SKEP_PROOF_TICKET,
} SkepProof;

typedef struct {
    SkepService service;
    SkepCliService *cli;

    SkepProof proof;
    SkepAccounts *accounts; /* each is set for its proof */
    SkepPasswords *passwords;

    bool uses_tls; /* then the ports take nothing else */
    GMutex tls_lock;
    SSL_CTX *tls;

    SkepQuota *connections;
    SkepSigner cookie_signer;
    GThreadPool *checks; /* between start and stop */
} SkepGatekeeper;

/* The CLIService must start before it and outlive it. It must outlive its admissions. */
SkepGatekeeper *skep_gatekeeper_new(SkepCliService *cli);

static inline bool skep_gatekeeper_has_sign_in(const SkepGatekeeper *gatekeeper)
{
    return gatekeeper->proof == SKEP_PROOF_PASSWORD || gatekeeper->proof == SKEP_PROOF_TICKET;
}

/* After the start: reads the certificates again, for connections to come. If it fails, the old ones
 * stay. */
bool skep_gatekeeper_reload(SkepGatekeeper *gatekeeper, GError **error);
/* The caller frees it with SSL_CTX_free. NULL without TLS. */
SSL_CTX *skep_gatekeeper_ref_tls(SkepGatekeeper *gatekeeper);

/* A place for a connection that has signed in, on any port. `user` may be NULL. */
SkepQuotaPlace *skep_gatekeeper_count_connection(SkepGatekeeper *gatekeeper, const char *user,
                                                 GError **error);

/* Whether a port may be opened at `where`, which other machines reach. */
bool skep_gatekeeper_check_exposure(const SkepGatekeeper *gatekeeper, const char *where,
                                    GError **error);
