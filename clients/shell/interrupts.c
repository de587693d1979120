/* interrupts.c - Ctrl-C, and the time of a long statement. */
#include "clients/shell/interrupts.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "service/background.h"

#define TICK_MILLISECONDS 50
#define QUIET_MILLISECONDS 1000
#define ERASE_LINE "\r\033[K"
#define EXIT_INTERRUPTED 130
/* For a server that does not answer the cancel. */
#define PRESSES_TO_QUIT 3

static _Atomic int n_presses;
static _Atomic bool is_working;

static struct {
    SkepTicker *ticker;
    SkepClient *client;
    bool shows_time;
    GMutex lock;
    int64_t began; /* 0 while the time is not to be shown */
    bool is_shown;
} watch;

static void on_signal(int number)
{
    if (++n_presses >= PRESSES_TO_QUIT && is_working)
        _exit(EXIT_INTERRUPTED);
}

static void handle_signal(int flags)
{
    sigaction(SIGINT, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = flags }, NULL);
}

/* It asks at every tick, since the statement may have had no handle at the first. */
static void tick(void *unused)
{
    if (is_working && n_presses > 0)
        skep_client_cancel(watch.client);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    int64_t elapsed = skep_monotonic_milliseconds() - watch.began;
    if (watch.began == 0 || elapsed < QUIET_MILLISECONDS)
        return;
    fprintf(stderr, ERASE_LINE "Running for %.1f s. Ctrl-C cancels.", (double) elapsed / 1e3);
    watch.is_shown = true;
}

void skep_interrupts_start(SkepClient *client, bool shows_time)
{
    watch.client = client;
    watch.shows_time = shows_time;
    watch.ticker = skep_ticker_new(TICK_MILLISECONDS, tick, NULL);
    handle_signal(0);
}

void skep_interrupts_stop(void)
{
    g_clear_pointer(&watch.ticker, skep_ticker_free);
    signal(SIGINT, SIG_DFL);
}

void skep_interrupts_begin_statement(void)
{
    handle_signal(SA_RESTART);
    is_working = true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    watch.began = watch.shows_time ? skep_monotonic_milliseconds() : 0;
}

void skep_interrupts_hide_time(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    if (watch.is_shown)
        fputs(ERASE_LINE, stderr);
    watch.is_shown = false;
    watch.began = 0;
}

void skep_interrupts_end_statement(void)
{
    skep_interrupts_hide_time();
    is_working = false;
    handle_signal(0);
}

bool skep_interrupted(void)
{
    return n_presses > 0;
}

void skep_interrupts_reset(void)
{
    n_presses = 0;
}
