/* gatekeeper.h - who may use the server, and how they prove it: one policy for every port.
 *
 * Init reads the settings and the files that they name, and fails on any that it cannot honour.
 * From then on nothing in the struct changes, and its parts are safe from any thread. */
#pragma once

#include "service/auth/accounts.h"
#include "service/auth/passwords.h"
#include "service/auth/signer.h"
#include "service/auth/tls.h"
#include "service/cli_service.h"

typedef struct {
    SkepService service;
    SkepCliService *cli;

    /* At most one is set. With neither, everybody is admitted under the name that they give. */
    SkepAccounts *accounts;
    SkepPasswords *passwords;

    SSL_CTX *tls; /* if set, the ports take nothing else */
    SkepSigner cookie_signer;
    GThreadPool *checks; /* between start and stop */
} SkepGatekeeper;

/* The CLIService must start before it and outlive it. It must outlive its admissions. */
SkepGatekeeper *skep_gatekeeper_new(SkepCliService *cli);

/* Whether a port may be opened at `where`, which other machines reach. */
bool skep_gatekeeper_check_exposure(const SkepGatekeeper *gatekeeper, const char *where,
                                    GError **error);
