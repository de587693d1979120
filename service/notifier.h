/* notifier.h - tells systemd how the daemon is. Without systemd it does nothing. */
#pragma once

#include "service/service.h"

/* It is the last to start, so that the ports are open when it says so, and the first to stop. */
SkepService *skep_notifier_new(void);

/* Around a reload. `problem` is NULL if all of it took effect. */
void skep_notify_reloading(void);
void skep_notify_reloaded(const GError *problem);
