/* admission.h - decides whether the caller at the other end of a connection may use the server.
 *
 * Nobody signs in, so the server admits by Unix account: its own, root, the one that started it
 * through sudo, and the members of the group `skep`. */
#pragma once

#include <event2/event.h>

#include "base/settings.h"

extern const SkepSetting skep_setting_allow_unauthenticated;

/* Safe from any thread. */
typedef struct SkepGatekeeper SkepGatekeeper;

SkepGatekeeper *skep_gatekeeper_new(const SkepSettings *settings);
/* After all its admissions. */
void skep_gatekeeper_free(SkepGatekeeper *gatekeeper);

/* One decision, which belongs to an event loop. Groups may come from a directory server, so they
 * are looked up on another thread. */
typedef struct SkepAdmission SkepAdmission;

/* `refusal` is NULL if the caller is admitted. It lasts as long as the admission. */
typedef void (*SkepAdmissionDecided)(void *data, const char *refusal);

/* Calls `decided` from the loop, later, unless it is freed before. */
SkepAdmission *skep_admission_new(SkepGatekeeper *gatekeeper, struct event_base *base,
                                  int connection, SkepAdmissionDecided decided, void *data);
void skep_admission_free(SkepAdmission *admission);
