/* watchdog.h - feeds systemd's watchdog for as long as every event loop turns. */
#pragma once

#include <event2/event.h>

typedef struct SkepPulse SkepPulse;

/* Before the loop runs. NULL if systemd keeps no watch. */
SkepPulse *skep_pulse_new(struct event_base *base);
/* After the loop has stopped. */
void skep_pulse_free(SkepPulse *pulse);
