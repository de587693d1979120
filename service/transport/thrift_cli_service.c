/* thrift_cli_service.c - ThriftCLIService: a port, and the event loops that serve it. */
#include "service/transport/thrift_cli_service.h"

#include <errno.h>

#include "service/background.h"
#include "service/transport/connection.h"
#include "service/transport/listen.h"

#define CORES_PER_LOOP 4
#define MAX_VALUES_IN_REQUEST 100000
/* Of a port's connections that have not signed in: at most so many, and so small a part of the
 * descriptors. */
#define MAX_NEWCOMERS ((size_t) 8192)
#define DESCRIPTORS_PER_NEWCOMER 12

const SkepSetting skep_setting_max_message_size = {
    .name = "hive.server2.thrift.max.message.size",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "100MB",
    .minimum = 1024,
    .maximum = INT32_MAX,
    .doc = "The largest request, and so the longest statement.",
};

const SkepSetting skep_setting_event_loops = {
    .name = "skep.server.eventLoops",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "0",
    .maximum = 256,
    .doc = "How many threads serve each port's connections; 0 for one to every four cores.",
};

static const SkepThriftCliServiceClass *class_of(const SkepThriftCliService *self)
{
    return (const SkepThriftCliServiceClass *) self->service.class;
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *peer, int peer_length, void *data)
{
    skep_connection_accept(data, socket, peer);
}

static void resume_accepting(evutil_socket_t unused, short what, void *listener)
{
    evconnlistener_enable(listener);
}

/* Without a free descriptor the socket stays readable, and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *unused)
{
    static const struct timeval pause = { .tv_sec = 1 };
    g_message("Cannot accept connections for now: %s.", g_strerror(errno));
    evconnlistener_disable(listener);
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting, listener,
                    &pause);
}

static gpointer run_loop(gpointer data)
{
    SkepEventLoop *loop = data;
    event_base_loop(loop->dispatcher.base, EVLOOP_NO_EXIT_ON_EMPTY);
    return NULL;
}

static SkepEventLoop *start_loop(SkepThriftCliService *self, GError **error)
{
    const SkepSettings *settings = self->service.settings;
    struct event_base *base = event_base_new();
    if (base == NULL) {
        skep_fail_errno(error, "start", "an event loop");
        return NULL;
    }
    size_t n_newcomers = MIN(skep_descriptor_limit() / DESCRIPTORS_PER_NEWCOMER, MAX_NEWCOMERS);
    SkepEventLoop *loop = g_new(SkepEventLoop, 1);
    *loop = (SkepEventLoop){
        .service = self,
        .connection_class = class_of(self)->connection_class,
        .dispatcher = { self->cli, settings, base, skep_message_codec_new() },
        .limits = { skep_settings_number(settings, &skep_setting_max_message_size),
                    MAX_VALUES_IN_REQUEST },
        .listeners = g_ptr_array_new_with_free_func((GDestroyNotify) evconnlistener_free),
        .pulse = skep_pulse_new(base),
        .max_newcomers = n_newcomers / self->n_loops + 1,
    };
    for (guint i = 0; i < self->sockets->len; i++) {
        struct evconnlistener *listener = evconnlistener_new(
            base, on_accept, loop, LEV_OPT_CLOSE_ON_EXEC, 0, g_array_index(self->sockets, int, i));
        evconnlistener_set_error_cb(listener, on_accept_error);
        g_ptr_array_add(loop->listeners, listener);
    }
    loop->thread = g_thread_new("skep-loop", run_loop, loop);
    return loop;
}

static void stop_loop(SkepEventLoop *loop)
{
    event_base_loopexit(loop->dispatcher.base, NULL);
    g_thread_join(loop->thread);
    while (!g_queue_is_empty(&loop->newcomers))
        skep_connection_free(g_queue_peek_head(&loop->newcomers));
    while (!g_queue_is_empty(&loop->enrolled))
        skep_connection_free(g_queue_peek_head(&loop->enrolled));
    g_ptr_array_unref(loop->listeners);
    skep_pulse_free(loop->pulse);
    skep_message_codec_free(loop->dispatcher.codec);
    event_base_free(loop->dispatcher.base);
    g_free(loop);
}

static size_t count_loops(const SkepSettings *settings)
{
    size_t n_loops = skep_settings_number(settings, &skep_setting_event_loops);
    return n_loops > 0 ? n_loops : (g_get_num_processors() + CORES_PER_LOOP - 1) / CORES_PER_LOOP;
}

static void announce(const SkepThriftCliService *self, int port)
{
    const SkepSettings *settings = self->service.settings;
    const SkepGatekeeper *gatekeeper = self->gatekeeper;
    bool takes_tickets = gatekeeper->proof == SKEP_PROOF_TICKET;
    g_autofree char *suffix = class_of(self)->url_suffix(settings);
    g_message("Listening at jdbc:hive2://%s:%d/%s%s%s%s", skep_listen_host(settings, self->host),
              port, suffix, gatekeeper->uses_tls ? ";ssl=true" : "",
              takes_tickets ? ";principal=" : "",
              takes_tickets ? skep_settings_text(settings, &skep_setting_kerberos_principal) : "");
}

bool skep_thrift_cli_service_start(SkepService *service, GError **error)
{
    SkepThriftCliService *self = (SkepThriftCliService *) service;
    int port = (int) skep_settings_number(service->settings, self->port);
    self->sockets = skep_listen(self->gatekeeper, self->host, port, error);
    if (self->sockets == NULL)
        return false;
    self->loops = g_ptr_array_new();
    if (self->n_loops == 0)
        self->n_loops = count_loops(service->settings);
    while (self->loops->len < self->n_loops) {
        SkepEventLoop *loop = start_loop(self, error);
        if (loop == NULL) {
            skep_thrift_cli_service_stop(service);
            return false;
        }
        g_ptr_array_add(self->loops, loop);
    }
    if (class_of(self)->url_suffix != NULL)
        announce(self, port);
    return true;
}

void skep_thrift_cli_service_stop(SkepService *service)
{
    SkepThriftCliService *self = (SkepThriftCliService *) service;
    for (guint i = 0; i < self->loops->len; i++)
        stop_loop(self->loops->pdata[i]);
    g_ptr_array_unref(self->loops);
    g_array_unref(self->sockets);
}

SkepService *skep_thrift_cli_service_new(const SkepThriftCliServiceClass *class,
                                         const SkepSetting *port, SkepCliService *cli,
                                         SkepGatekeeper *gatekeeper)
{
    SkepThriftCliService *self = skep_service_new(&class->service, class->size);
    self->cli = cli;
    self->gatekeeper = gatekeeper;
    self->host = &skep_setting_bind_host;
    self->port = port;
    return &self->service;
}
