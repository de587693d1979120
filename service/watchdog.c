/* watchdog.c - each loop has a timer, and the last of a round to fire tells systemd. */
#include "service/watchdog.h"

#include <systemd/sd-daemon.h>

#include "service/background.h"

#define BEATS_PER_TIMEOUT 4

struct SkepPulse {
    struct event *timer;
    uint64_t last_round; /* in which it has beaten */
};

static GMutex lock;
static uint64_t round_number = 1;
static size_t n_pulses, n_beaten;

static void beat(evutil_socket_t unused, short what, void *data)
{
    SkepPulse *pulse = data;
    g_mutex_lock(&lock);
    n_beaten += pulse->last_round != round_number;
    pulse->last_round = round_number;
    bool ends_round = n_beaten >= n_pulses;
    if (ends_round) {
        round_number++;
        n_beaten = 0;
    }
    g_mutex_unlock(&lock);
    if (ends_round)
        sd_notify(false, "WATCHDOG=1");
}

static void count_pulses(int change)
{
    g_mutex_lock(&lock);
    n_pulses += change;
    g_mutex_unlock(&lock);
}

SkepPulse *skep_pulse_new(struct event_base *base)
{
    uint64_t timeout = 0;
    if (sd_watchdog_enabled(false, &timeout) <= 0)
        return NULL;
    struct timeval period =
        skep_timeval_of((int64_t) timeout / G_TIME_SPAN_MILLISECOND / BEATS_PER_TIMEOUT + 1);
    SkepPulse *pulse = g_new0(SkepPulse, 1);
    pulse->timer = event_new(base, -1, EV_PERSIST, beat, pulse);
    event_add(pulse->timer, &period);
    count_pulses(1);
    return pulse;
}

void skep_pulse_free(SkepPulse *pulse)
{
    if (pulse == NULL)
        return;
    count_pulses(-1);
    event_free(pulse->timer);
    g_free(pulse);
}
