/* notifier.c - tells systemd that the daemon is ready, reloading or stopping. */
#include "service/notifier.h"

#include <inttypes.h>
#include <systemd/sd-daemon.h>

#include "service/cli_service.h"
#include "service/transport/listen.h"

static bool start(SkepService *service, GError **error)
{
    if (!skep_listen_check_all_taken(error))
        return false;
    sd_notify(false, "READY=1");
    return true;
}

/* systemd would otherwise kill the daemon at a deadline of its own. */
static void drain(SkepService *service)
{
    int64_t milliseconds = skep_settings_number(service->settings, &skep_setting_drain_timeout);
    sd_notifyf(false,
               "STOPPING=1\nSTATUS=Waiting for running statements\nEXTEND_TIMEOUT_USEC=%" PRId64,
               milliseconds * G_TIME_SPAN_MILLISECOND + G_TIME_SPAN_MINUTE);
}

static void stop(SkepService *service)
{
    sd_notify(false, "STOPPING=1\nSTATUS=");
}

SkepService *skep_notifier_new(void)
{
    static const SkepServiceClass class = {
        .name = "Notifier",
        .start = start,
        .drain = drain,
        .stop = stop,
    };
    return skep_service_new(&class, sizeof(SkepService));
}

void skep_notify_reloading(void)
{
    sd_notifyf(false, "RELOADING=1\nMONOTONIC_USEC=%" PRId64, g_get_monotonic_time());
}

void skep_notify_reloaded(const GError *problem)
{
    sd_notifyf(false, "READY=1\nSTATUS=%s",
               problem != NULL ? "The last reload failed; see the log" : "");
}
