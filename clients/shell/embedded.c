/* embedded.c - CLIService inside the shell, with a link that hands messages to a dispatcher. */
#include "clients/shell/embedded.h"

#include "catalog/warehouse.h"
#include "service/background.h"
#include "service/configuration.h"
#include "service/rpc/rpc.h"
#include "service/transport/thrift_cli_service.h"

struct SkepEmbeddedServer {
    char *data_directory;
    char *working_directory;
    SkepSettings *settings;
    SkepCliService *cli;
};

typedef struct {
    SkepLink link;
    SkepCaller caller;
    SkepEmbeddedServer *server;
    SkepDispatcher dispatcher;
    SkepRpc *parked;
} LocalLink;

static void on_answered(SkepCaller *caller)
{
    ((LocalLink *) ((char *) caller - offsetof(LocalLink, caller)))->parked = NULL;
}

static bool send_message(SkepLink *link, struct evbuffer *message, GError **error)
{
    LocalLink *self = (LocalLink *) link;
    size_t length = evbuffer_get_length(message);
    self->parked =
        skep_rpc_dispatch(&self->dispatcher, &self->caller, evbuffer_pullup(message, -1), length);
    evbuffer_drain(message, length);
    return true;
}

static GBytes *receive_message(SkepLink *link, GError **error)
{
    LocalLink *self = (LocalLink *) link;
    while (self->parked != NULL)
        event_base_loop(self->dispatcher.base, EVLOOP_ONCE | EVLOOP_NO_EXIT_ON_EMPTY);
    size_t length = evbuffer_get_length(self->caller.reply);
    void *bytes = g_malloc(length);
    evbuffer_remove(self->caller.reply, bytes, length);
    return g_bytes_new_take(bytes, length);
}

static SkepLink *clone_link(const SkepLink *link, GError **error)
{
    return skep_embedded_server_link(((const LocalLink *) link)->server);
}

static void free_link(SkepLink *link)
{
    LocalLink *self = (LocalLink *) link;
    skep_rpc_abandon(self->parked);
    evbuffer_free(self->caller.reply);
    skep_message_codec_free(self->dispatcher.codec);
    event_base_free(self->dispatcher.base);
    g_free(self);
}

SkepLink *skep_embedded_server_link(SkepEmbeddedServer *server)
{
    LocalLink *self = g_new(LocalLink, 1);
    *self = (LocalLink){
        .link = { send_message, receive_message, clone_link, free_link },
        .caller = { .reply = evbuffer_new(), .answered = on_answered },
        .server = server,
        .dispatcher = { server->cli, server->settings, event_base_new(), skep_message_codec_new() },
    };
    return &self->link;
}

static bool start(SkepEmbeddedServer *server, char **assignments, GError **error)
{
    server->settings = skep_configuration_load_personal(assignments, error);
    if (server->settings == NULL)
        return false;
    server->cli = skep_cli_service_new(&(SkepEngineOptions){
        .data_directory = g_get_tmp_dir(), .working_directory = server->working_directory });
    SkepService *service = (SkepService *) server->cli;
    return skep_service_init(service, server->settings, error) &&
           skep_service_start(service, error);
}

SkepEmbeddedServer *skep_embedded_server_new(const char *data_directory, char **assignments,
                                             GError **error)
{
    skep_background_prepare();
    SkepEmbeddedServer *server = g_new0(SkepEmbeddedServer, 1);
    server->data_directory = data_directory != NULL ? g_canonicalize_filename(data_directory, NULL)
                                                    : skep_default_data_directory();
    server->working_directory = g_get_current_dir();
    if (start(server, assignments, error))
        return server;
    skep_embedded_server_free(server);
    return NULL;
}

void skep_embedded_server_free(SkepEmbeddedServer *server)
{
    if (server == NULL)
        return;
    skep_service_free((SkepService *) server->cli);
    skep_settings_free(server->settings);
    g_free(server->working_directory);
    g_free(server->data_directory);
    g_free(server);
}

static SkepWarehouse *warehouse_of(SkepEmbeddedServer *server)
{
    return skep_engine_get_warehouse(skep_cli_service_get_engine(server->cli));
}

bool skep_embedded_server_missed_data(SkepEmbeddedServer *server)
{
    return skep_warehouse_was_missed(warehouse_of(server));
}

bool skep_embedded_server_open_data(SkepEmbeddedServer *server, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (skep_warehouse_attach(warehouse_of(server), server->data_directory, server->settings,
                              &failure))
        return true;
    return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                     "The statement needs the stored tables. %s To use a daemon's tables, connect "
                     "to it: skep -u jdbc:hive2://localhost:%s",
                     failure->message,
                     skep_settings_text(server->settings, &skep_setting_binary_port));
}
