/* admission.h - one decision on a caller, by its Unix account, its password or its ticket.
 *
 * It belongs to an event loop. What may block is done on the gatekeeper's threads, and what is
 * delayed waits on a timer, so a slow or failing caller holds no thread. */
#pragma once

#include <event2/event.h>

#include "service/auth/gatekeeper.h"

typedef struct SkepAdmission SkepAdmission;

/* Each is for a gatekeeper that asks for that proof, and copies what it is given. */
SkepAdmission *skep_admission_by_account(SkepGatekeeper *gatekeeper, int connection);
SkepAdmission *skep_admission_by_password(SkepGatekeeper *gatekeeper,
                                          const SkepCredentials *credentials);
SkepAdmission *skep_admission_by_ticket(SkepGatekeeper *gatekeeper, SkepKerberosUse use,
                                        const void *token, size_t length, const char *host);
void skep_admission_free(SkepAdmission *admission);

/* Either `user` or `refusal` is set, and lasts as long as the admission. A refusal is for the
 * client's eyes: ACCESS_DENIED, or another condition if the fault is the server's. */
typedef void (*SkepAdmissionDecided)(void *data, const char *user, const GError *refusal);

/* Calls `decided` from the loop, later, unless the admission is freed before. */
void skep_admission_start(SkepAdmission *admission, struct event_base *base,
                          SkepAdmissionDecided decided, void *data);
/* Once a ticket has been accepted. The caller may take its parts. */
SkepTicket *skep_admission_get_ticket(SkepAdmission *admission);
