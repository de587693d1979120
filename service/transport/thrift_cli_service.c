/* thrift_cli_service.c - ThriftCLIService: a port, and the event loops that serve it. */
#include "service/transport/thrift_cli_service.h"

#include <errno.h>

#include "service/transport/listen.h"

#define CORES_PER_LOOP 4
#define MAX_VALUES_IN_REQUEST 100000

const SkepSetting skep_setting_max_message_size = {
    .name = "hive.server2.thrift.max.message.size",
    .type = SKEP_SETTING_BYTES,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "100MB",
    .minimum = 1024,
    .maximum = INT32_MAX,
    .doc = "The largest request, and so the longest statement.",
};

const SkepSetting skep_setting_login_timeout = {
    .name = "hive.server2.thrift.login.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "20s",
    .default_unit = "s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long a new connection may take to sign in.",
};

const SkepSetting skep_setting_event_loops = {
    .name = "skep.server.eventLoops",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "0",
    .maximum = 256,
    .doc = "How many threads serve each port's connections; 0 for one to every four cores.",
};

typedef struct {
    SkepService service;
    SkepCliService *cli;
    SkepGatekeeper *gatekeeper;
    GArray *sockets;
    GPtrArray *loops;
} ThriftCliService;

static const SkepThriftCliServiceClass *class_of(const ThriftCliService *self)
{
    return (const SkepThriftCliServiceClass *) self->service.class;
}

void skep_event_loop_adopt(SkepEventLoop *loop, SkepChannel *channel, SkepCaller *caller,
                           int socket, const struct sockaddr *peer)
{
    const SkepGatekeeper *gatekeeper = loop->gatekeeper;
    caller->is_verified = gatekeeper->accounts != NULL || gatekeeper->passwords != NULL;
    skep_channel_open(channel, loop->dispatcher.base, socket, peer, gatekeeper->tls);
    skep_channel_set_deadline(
        channel, skep_settings_number(loop->dispatcher.settings, &skep_setting_login_timeout));
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *peer, int peer_length, void *data)
{
    SkepEventLoop *loop = data;
    loop->class->accept(loop, socket, peer);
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

static SkepEventLoop *start_loop(ThriftCliService *self, GError **error)
{
    const SkepSettings *settings = self->service.settings;
    struct event_base *base = event_base_new();
    if (base == NULL) {
        skep_fail_errno(error, "start", "an event loop");
        return NULL;
    }
    SkepEventLoop *loop = g_new(SkepEventLoop, 1);
    *loop = (SkepEventLoop){
        .class = class_of(self),
        .dispatcher = { self->cli, settings, base, skep_message_codec_new() },
        .gatekeeper = self->gatekeeper,
        .limits = { skep_settings_number(settings, &skep_setting_max_message_size),
                    MAX_VALUES_IN_REQUEST },
        .listeners = g_ptr_array_new_with_free_func((GDestroyNotify) evconnlistener_free),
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
    while (loop->connections.head != NULL)
        loop->class->drop(loop->connections.head->data);
    g_ptr_array_unref(loop->listeners);
    skep_message_codec_free(loop->dispatcher.codec);
    event_base_free(loop->dispatcher.base);
    g_free(loop);
}

static size_t count_loops(const SkepSettings *settings)
{
    size_t n_loops = skep_settings_number(settings, &skep_setting_event_loops);
    return n_loops > 0 ? n_loops : (g_get_num_processors() + CORES_PER_LOOP - 1) / CORES_PER_LOOP;
}

bool skep_thrift_cli_service_start(SkepService *service, GError **error)
{
    ThriftCliService *self = (ThriftCliService *) service;
    int port = (int) skep_settings_number(service->settings, class_of(self)->port);
    self->sockets = skep_listen(self->gatekeeper, port, error);
    if (self->sockets == NULL)
        return false;
    self->loops = g_ptr_array_new();
    while (self->loops->len < count_loops(service->settings)) {
        SkepEventLoop *loop = start_loop(self, error);
        if (loop == NULL) {
            skep_thrift_cli_service_stop(service);
            return false;
        }
        g_ptr_array_add(self->loops, loop);
    }
    g_autofree char *suffix = class_of(self)->url_suffix(service->settings);
    g_message("Listening at jdbc:hive2://%s:%d/%s%s", skep_listen_host(service->settings), port,
              suffix, self->gatekeeper->tls != NULL ? ";ssl=true" : "");
    return true;
}

void skep_thrift_cli_service_stop(SkepService *service)
{
    ThriftCliService *self = (ThriftCliService *) service;
    for (guint i = 0; i < self->loops->len; i++)
        stop_loop(self->loops->pdata[i]);
    g_ptr_array_unref(self->loops);
    g_array_unref(self->sockets);
}

SkepService *skep_thrift_cli_service_new(const SkepThriftCliServiceClass *class,
                                         SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    ThriftCliService *self = skep_service_new(&class->service, sizeof *self);
    self->cli = cli;
    self->gatekeeper = gatekeeper;
    return &self->service;
}
