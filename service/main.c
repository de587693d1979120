/* main.c - skepd: sets up the process, starts the service tree, and obeys signals. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "service/background.h"
#include "service/configuration.h"
#include "service/confinement.h"
#include "service/hive_server2.h"
#include "service/log.h"
#include "service/notifier.h"
#include "service/reference.h"

#define EXIT_USAGE 2
/* Statements are canceled at a stop, and the journal makes even a kill safe. */
#define STOP_SECONDS 30

static sigset_t signal_set(bool with_hangup)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (with_hangup)
        sigaddset(&signals, SIGHUP);
    return signals;
}

/* Before any thread starts, since each inherits the mask. */
static void set_up_process(void)
{
    sigset_t awaited = signal_set(true);
    pthread_sigmask(SIG_BLOCK, &awaited, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    skep_background_prepare();
}

static void reload(SkepService *server, SkepConfiguration *configuration)
{
    g_autoptr(GError) error = NULL;
    skep_notify_reloading();
    if (skep_configuration_reload(configuration, &error) &&
        skep_hive_server2_reload(server, &error))
        g_message("Reloaded.");
    else
        g_warning("Cannot reload: %s", error->message);
    skep_notify_reloaded(error);
}

static void serve_until_stopped(SkepService *server, SkepConfiguration *configuration)
{
    sigset_t awaited = signal_set(true);
    int received = 0;
    while (sigwait(&awaited, &received) == 0 && received == SIGHUP)
        reload(server, configuration);

    sigset_t stopping = signal_set(false);
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL); /* a second one ends the process at once */
    g_message("Stopping on SIG%s.", sigabbrev_np(received));
    if (received == SIGTERM)
        skep_service_drain(server);
    alarm(STOP_SECONDS);
    skep_service_stop(server);
}

static bool check_spelling(const SkepConfiguration *configuration, GError **error)
{
    if (configuration->n_misspelt > 0)
        return skep_fail(error, SKEP_ERROR_UNKNOWN_SETTING,
                         "The server would start, but a key above looks misspelt.");
    g_message("The configuration is sound.");
    return true;
}

static bool run(const SkepDaemonOptions *options, GError **error)
{
    set_up_process();
    g_auto(SkepConfiguration) configuration = { 0 };
    if (!skep_configuration_load(&configuration, options, error))
        return false;
    g_auto(GStrv) own_files = skep_configuration_list_files(&configuration);
    SkepEngineOptions engine_options = {
        .data_directory = options->data_directory,
        .readable_paths = (const char *const *) options->readable_paths,
        .writable_paths = (const char *const *) options->writable_paths,
        .hidden_files = (const char *const *) own_files,
        .settings = configuration.settings,
    };
    g_autoptr(SkepService) server = skep_hive_server2_new(&engine_options);
    if (!skep_confinement_check_folders(&engine_options, error) ||
        !skep_service_init(server, configuration.settings, error))
        return false;
    if (options->check_config)
        return check_spelling(&configuration, error);
    if (!skep_service_start(server, error))
        return false;
    serve_until_stopped(server, &configuration);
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
    skep_log_prepare();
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
    if (run(&options, &error))
        return EXIT_SUCCESS;
    g_warning("%s", error->message);
    return EXIT_FAILURE;
}
