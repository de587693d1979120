/* notifier.c - tells systemd that the daemon is ready, and later that it is stopping. */
#include "service/notifier.h"

#include <systemd/sd-daemon.h>

static bool start(SkepService *service, GError **error)
{
    sd_notify(false, "READY=1");
    return true;
}

static void stop(SkepService *service)
{
    sd_notify(false, "STOPPING=1");
}

SkepService *skep_notifier_new(void)
{
    static const SkepServiceClass class = { .name = "Notifier", .start = start, .stop = stop };
    return skep_service_new(&class, sizeof(SkepService));
}
