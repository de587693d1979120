/* main.c - skepd: sets up the process, starts the service tree, and stops it on a signal. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "service/background.h"
#include "service/hive_server2.h"
#include "service/options.h"
#include "service/reference.h"

#define EXIT_USAGE 2
/* Statements are canceled at a stop, and the journal makes even a kill safe. */
#define STOP_SECONDS 30

/* A message may quote a client, and must stay one line. */
static void write_log(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    g_autofree char *line = g_strdup(message);
    for (char *at = line; *at != '\0'; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    if ((level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO)) == 0)
        fprintf(stderr, "skepd: %s\n", line);
}

/* Before any thread starts, since each inherits the mask. */
static void set_up_process(const sigset_t *stop_signals)
{
    pthread_sigmask(SIG_BLOCK, stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    skep_background_prepare();
}

static bool serve(const SkepDaemonOptions *options, GError **error)
{
    sigset_t stop_signals;
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    set_up_process(&stop_signals);

    g_autoptr(SkepSettings) settings = skep_daemon_options_load_settings(options, error);
    if (settings == NULL)
        return false;
    SkepEngineOptions engine_options = {
        .data_directory = options->data_directory,
        .readable_paths = (const char *const *) options->readable_paths,
        .writable_paths = (const char *const *) options->writable_paths,
    };
    g_autoptr(SkepService) server = skep_hive_server2_new(&engine_options);
    if (!skep_service_init(server, settings, error) || !skep_service_start(server, error))
        return false;

    int received = 0;
    sigwait(&stop_signals, &received);
    g_message("Stopping on SIG%s.", sigabbrev_np(received));
    pthread_sigmask(SIG_UNBLOCK, &stop_signals, NULL); /* a second one ends the process at once */
    alarm(STOP_SECONDS);
    skep_service_stop(server);
    return true;
}

static int print(GString *text)
{
    bool written = fputs(text->str, stdout) >= 0 && fflush(stdout) == 0;
    g_string_free(text, true);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    g_log_set_default_handler(write_log, NULL);
    g_autoptr(GError) error = NULL;
    g_auto(SkepDaemonOptions) options = { 0 };
    if (!skep_daemon_options_parse(&options, argc, argv, &error)) {
        g_message("%s. skepd --help lists the options.", error->message);
        return EXIT_USAGE;
    }
    if (options.print_version)
        return print(g_string_new("skepd " PACKAGE_VERSION "\n"));
    if (options.print_config)
        return print(skep_settings_reference());
    if (options.print_functions)
        return print(skep_functions_reference());
    if (serve(&options, &error))
        return EXIT_SUCCESS;
    g_message("%s", error->message);
    return EXIT_FAILURE;
}
