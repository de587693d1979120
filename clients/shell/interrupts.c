/* interrupts.c - Ctrl-C, and the progress of a long statement. */
#include "clients/shell/interrupts.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "clients/shell/output.h"
#include "service/background.h"

#define TICK_MILLISECONDS 100
#define QUIET_MILLISECONDS 1000
#define BAR_WIDTH 30
#define ERASE_LINE "\r\033[K"
#define EXIT_INTERRUPTED 130
/* For a server that does not answer the cancel. */
#define PRESSES_TO_QUIT 3

static _Atomic int n_presses;
static _Atomic bool is_working;

static struct {
    SkepTicker *ticker;
    GMutex lock;
    SkepClient *client; /* while a statement is at work */
    int64_t began;      /* 0 while progress is not to be shown */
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

/* It is cut to the terminal, since a line that wraps cannot be erased. */
static void draw_progress(double fraction, double seconds)
{
    g_autoptr(GString) line = g_string_new("Running for ");
    if (fraction >= 0) {
        g_string_printf(line, "%3d%% [", (int) (100 * fraction));
        for (int i = 0; i < BAR_WIDTH; i++)
            g_string_append_c(line, i < (int) (BAR_WIDTH * fraction) ? '#' : '.');
        g_string_append(line, "] ");
    }
    g_string_append_printf(line, "%.1f s. Ctrl-C cancels.", seconds);
    fprintf(stderr, ERASE_LINE "%.*s", (int) skep_terminal_width(STDERR_FILENO) - 1, line->str);
}

/* It cancels at every tick, since the statement may have had no handle at the first. */
static void tick(void *unused)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    if (watch.client != NULL && n_presses > 0)
        skep_client_cancel(watch.client);
    int64_t elapsed = skep_monotonic_milliseconds() - watch.began;
    if (watch.began == 0 || elapsed < QUIET_MILLISECONDS)
        return;
    draw_progress(skep_client_get_progress(watch.client), (double) elapsed / 1e3);
    watch.is_shown = true;
}

void skep_interrupts_start(void)
{
    watch.ticker = skep_ticker_new(TICK_MILLISECONDS, tick, NULL);
    handle_signal(0);
}

void skep_interrupts_stop(void)
{
    g_clear_pointer(&watch.ticker, skep_ticker_free);
    signal(SIGINT, SIG_DFL);
}

void skep_interrupts_begin_statement(SkepClient *client, bool shows_progress)
{
    handle_signal(SA_RESTART);
    is_working = true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    watch.client = client;
    watch.began = shows_progress ? skep_monotonic_milliseconds() : 0;
}

void skep_interrupts_hide_progress(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    if (watch.is_shown)
        fputs(ERASE_LINE, stderr);
    watch.is_shown = false;
    watch.began = 0;
}

void skep_interrupts_end_statement(void)
{
    skep_interrupts_hide_progress();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch.lock);
    watch.client = NULL;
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
