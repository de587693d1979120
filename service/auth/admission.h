/* admission.h - one decision on a caller, by its Unix account or by its password.
 *
 * It belongs to an event loop. What may block is done on the gatekeeper's threads, and what is
 * delayed waits on a timer, so a slow or failing caller holds no thread. */
#pragma once

#include <event2/event.h>

#include "service/auth/gatekeeper.h"

typedef struct SkepAdmission SkepAdmission;

/* Either `user` or `refusal` is set, and lasts as long as the admission. A refusal is for the
 * client's eyes: ACCESS_DENIED, or another condition if the fault is the server's. */
typedef void (*SkepAdmissionDecided)(void *data, const char *user, const GError *refusal);

/* These call `decided` from the loop, later, unless the admission is freed before. The first is for
 * a gatekeeper that has accounts, and the second, which copies the credentials, for one that has
 * passwords. */
SkepAdmission *skep_admission_by_account(SkepGatekeeper *gatekeeper, struct event_base *base,
                                         int connection, SkepAdmissionDecided decided, void *data);
SkepAdmission *skep_admission_by_password(SkepGatekeeper *gatekeeper, struct event_base *base,
                                          const SkepCredentials *credentials,
                                          SkepAdmissionDecided decided, void *data);
void skep_admission_free(SkepAdmission *admission);
