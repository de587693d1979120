/* notifier.h - tells systemd that the daemon is ready, and later that it is stopping.
 *
 * As the tree's last child it starts after the ports have opened, and stops before they close.
 * Outside systemd it does nothing. */
#pragma once

#include "service/service.h"

SkepService *skep_notifier_new(void);
