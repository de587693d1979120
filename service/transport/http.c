/* http.c - ThriftHttpCLIService: a Thrift message in each POST, on libevent's HTTP server.
 *
 * A web page in the user's browser calls from the user's own account, so the account check does not
 * stop it. Two rules do: a page cannot send Thrift's content type to another origin, and one that
 * has pointed its own name at this machine cannot hide that name in the Host header.
 *
 * Sessions outlive connections here, since some clients connect anew for each call. There are no
 * cookies: every client sends its name each time, and PyHive fails on them. */
#include <event2/bufferevent.h>
#include <event2/http.h>
#include <sys/socket.h>

#include "service/transport/listen.h"
#include "service/transport/thrift_cli_service.h"
#include "thrift/wire/sasl.h"

#define THRIFT_CONTENT_TYPE "application/x-thrift"
#define MAX_HEADERS_SIZE (64 << 10)
#define FIRST_BYTE_OF_MESSAGE 0x80
#define HTTP_UNAUTHORIZED 401
#define HTTP_FORBIDDEN 403
#define HTTP_UNSUPPORTED_TYPE 415

const SkepSetting skep_setting_http_port = {
    .name = "hive.server2.thrift.http.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "10001",
    .minimum = 1,
    .maximum = 65535,
    .doc = "The port of the HTTP transport. The option http-port sets it too.",
};

const SkepSetting skep_setting_http_path = {
    .name = "hive.server2.thrift.http.path",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "cliservice",
    .doc = "The path that HTTP clients post to.",
};

const SkepSetting skep_setting_http_idle_time = {
    .name = "hive.server2.thrift.http.max.idle.time",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "1800s",
    .minimum = 1000,
    .maximum = INT32_MAX,
    .doc = "An HTTP connection that is silent for this long is closed. Its sessions stay open.",
};

typedef struct {
    SkepEventLoop *loop;
    struct evhttp *server;
    GHashTable *admitted; /* the open connections whose account has been checked */
    GQueue exchanges;
} Transport;

/* A request that has not been answered. */
typedef struct {
    SkepCaller caller;
    Transport *transport;
    GList link;
    struct evhttp_request *request;
    char *user;
    SkepAdmission *admission;
    SkepRpc *parked;
} Exchange;

static const char *header(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* Sends the output buffer, and frees the exchange. */
static void respond(Exchange *exchange, int status, const char *content_type)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(exchange->request);
    evhttp_add_header(headers, "Content-Type", content_type);
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    if (status == HTTP_UNAUTHORIZED)
        evhttp_add_header(headers, "WWW-Authenticate", "Basic realm=\"Skep\"");
    evhttp_send_reply(exchange->request, status, NULL, NULL);

    g_queue_unlink(&exchange->transport->exchanges, &exchange->link);
    skep_rpc_abandon(exchange->parked);
    skep_admission_free(exchange->admission);
    g_free(exchange->user);
    g_free(exchange);
}

static void refuse(Exchange *exchange, int status, const char *reason)
{
    evbuffer_add_printf(exchange->caller.reply, "%s\n", reason);
    respond(exchange, status, "text/plain; charset=utf-8");
}

static void on_answered(SkepCaller *caller)
{
    Exchange *exchange = (Exchange *) caller;
    exchange->parked = NULL;
    respond(exchange, HTTP_OK, THRIFT_CONTENT_TYPE);
}

static char *trim_slashes(const char *path)
{
    char *trimmed = g_strdup(path + strspn(path, "/"));
    if (g_str_has_suffix(trimmed, "/"))
        trimmed[strlen(trimmed) - 1] = '\0';
    return trimmed;
}

static char *service_path(const SkepSettings *settings)
{
    return trim_slashes(skep_settings_text(settings, &skep_setting_http_path));
}

static bool has_right_path(struct evhttp_request *request, const SkepSettings *settings)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    g_autofree char *asked = trim_slashes(path != NULL ? path : "");
    g_autofree char *served = service_path(settings);
    return strcmp(asked, served) == 0;
}

static bool has_right_host(struct evhttp_request *request, const SkepSettings *settings)
{
    const char *host = evhttp_request_get_host(request);
    return skep_settings_boolean(settings, &skep_setting_allow_unauthenticated) ||
           (host != NULL && (skep_host_is_loopback(host) ||
                             g_ascii_strcasecmp(host, skep_listen_host(settings)) == 0));
}

static bool has_right_type(struct evhttp_request *request)
{
    const char *type = header(request, "Content-Type");
    size_t length = strlen(THRIFT_CONTENT_TYPE);
    return type != NULL && g_ascii_strncasecmp(type, THRIFT_CONTENT_TYPE, length) == 0 &&
           strchr("; ", type[length]) != NULL;
}

/* Without the header, the user is the one that OpenSession names. */
static bool read_user(Exchange *exchange)
{
    const char *authorization = header(exchange->request, "Authorization");
    if (authorization == NULL)
        return true;
    if (g_ascii_strncasecmp(authorization, "Basic ", strlen("Basic ")) != 0)
        return false;
    gsize length = 0;
    g_autofree char *credentials =
        (char *) g_base64_decode(authorization + strlen("Basic "), &length);
    const char *colon = memchr(credentials, ':', length);
    if (colon != NULL)
        exchange->caller.user = exchange->user = g_strndup(credentials, colon - credentials);
    return colon != NULL;
}

static void dispatch(Exchange *exchange)
{
    SkepEventLoop *loop = exchange->transport->loop;
    struct evbuffer *body = evhttp_request_get_input_buffer(exchange->request);
    size_t length = evbuffer_get_length(body);
    const uint8_t *message = evbuffer_pullup(body, -1);
    g_autoptr(GError) error = NULL;
    if (!skep_scan_whole_message(loop->limits, message, message != NULL ? length : 0, &error)) {
        refuse(exchange, HTTP_BADREQUEST, error->message);
        return;
    }
    exchange->parked = skep_rpc_dispatch(&loop->dispatcher, &exchange->caller, message, length);
    if (exchange->parked == NULL)
        on_answered(&exchange->caller);
}

static void serve(Exchange *exchange)
{
    const SkepSettings *settings = exchange->transport->loop->dispatcher.settings;
    struct evhttp_request *request = exchange->request;
    if (!has_right_host(request, settings))
        refuse(exchange, HTTP_FORBIDDEN,
               "Without sign-in, the server answers only to localhost or a loopback address.");
    else if (!has_right_path(request, settings))
        refuse(exchange, HTTP_NOTFOUND,
               "Nothing is here. Use the path in hive.server2.thrift.http.path, which is "
               "cliservice unless it was changed.");
    else if (evhttp_request_get_command(request) != EVHTTP_REQ_POST)
        refuse(exchange, HTTP_BADMETHOD,
               "This is a SQL server. Connect with a HiveServer2 client, such as beeline.");
    else if (!has_right_type(request))
        refuse(exchange, HTTP_UNSUPPORTED_TYPE,
               "The Content-Type must be " THRIFT_CONTENT_TYPE ".");
    else if (!read_user(exchange))
        refuse(exchange, HTTP_UNAUTHORIZED, "The server takes only Basic authorization.");
    else
        dispatch(exchange);
}

/* Thrift's clients show an exception's text, but of an HTTP error only the number. */
static void refuse_account(Exchange *exchange, const char *refusal)
{
    if (!has_right_type(exchange->request)) {
        refuse(exchange, HTTP_FORBIDDEN, refusal);
        return;
    }
    skep_message_write_exception(exchange->caller.reply, NULL,
                                 THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, refusal);
    respond(exchange, HTTP_OK, THRIFT_CONTENT_TYPE);
}

static void on_connection_closed(struct evhttp_connection *connection, void *transport)
{
    g_hash_table_remove(((Transport *) transport)->admitted, connection);
}

static void on_admission_decided(void *data, const char *refusal)
{
    Exchange *exchange = data;
    struct evhttp_connection *connection = evhttp_request_get_connection(exchange->request);
    if (refusal != NULL) {
        refuse_account(exchange, refusal);
        return;
    }
    if (connection != NULL) {
        g_hash_table_add(exchange->transport->admitted, connection);
        evhttp_connection_set_closecb(connection, on_connection_closed, exchange->transport);
    }
    serve(exchange);
}

static void on_request(struct evhttp_request *request, void *data)
{
    Transport *transport = data;
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .caller = { .reply = evhttp_request_get_output_buffer(request), .answered = on_answered },
        .transport = transport,
        .link.data = exchange,
        .request = request,
    };
    g_queue_push_tail_link(&transport->exchanges, &exchange->link);
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    if (g_hash_table_contains(transport->admitted, connection)) {
        serve(exchange);
        return;
    }
    int socket = bufferevent_getfd(evhttp_connection_get_bufferevent(connection));
    exchange->admission =
        skep_admission_new(transport->loop->gatekeeper, transport->loop->dispatcher.base, socket,
                           on_admission_decided, exchange);
}

/* A client of the binary port sends no line break, and both sides would wait for ever. */
static void on_first_bytes(struct evbuffer *input, const struct evbuffer_cb_info *change,
                           void *stream)
{
    static const char reason[] = "This port speaks HTTP. Add transportMode=http and httpPath to "
                                 "the URL, or connect to the binary port.";
    uint8_t first_byte = 0;
    if (evbuffer_copyout(input, &first_byte, 1) != 1)
        return;
    evbuffer_remove_cb(input, on_first_bytes, stream);
    if (g_ascii_isprint(first_byte) || g_ascii_isspace(first_byte))
        return;
    struct evbuffer *refusal = evbuffer_new();
    if (first_byte == FIRST_BYTE_OF_MESSAGE)
        skep_message_write_exception(refusal, NULL,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, reason);
    else
        skep_sasl_write_handshake(refusal, SKEP_SASL_BAD, reason);
    evbuffer_write(refusal, bufferevent_getfd(stream));
    evbuffer_free(refusal);
    shutdown(bufferevent_getfd(stream), SHUT_WR);
}

static struct bufferevent *new_stream(struct event_base *base, void *unused)
{
    struct bufferevent *stream = bufferevent_socket_new(base, -1, 0);
    bufferevent_set_max_single_write(stream, EV_SSIZE_MAX);
    evbuffer_add_cb(bufferevent_get_input(stream), on_first_bytes, stream);
    return stream;
}

static void *open_transport(SkepEventLoop *loop)
{
    Transport *transport = g_new0(Transport, 1);
    transport->loop = loop;
    transport->admitted = g_hash_table_new(NULL, NULL);
    struct evhttp *server = transport->server = evhttp_new(loop->dispatcher.base);
    int64_t idle_time =
        skep_settings_number(loop->dispatcher.settings, &skep_setting_http_idle_time);
    evhttp_set_timeout(server, (int) (idle_time / 1000));
    evhttp_set_max_headers_size(server, MAX_HEADERS_SIZE);
    evhttp_set_max_body_size(server, (ev_ssize_t) loop->limits.max_bytes);
    evhttp_set_flags(server, EVHTTP_SERVER_LINGERING_CLOSE);
    evhttp_set_bevcb(server, new_stream, NULL);
    evhttp_set_gencb(server, on_request, transport);
    for (guint i = 0; i < loop->listeners->len; i++)
        evhttp_bind_listener(server, loop->listeners->pdata[i]);
    return transport;
}

static void close_transport(void *data)
{
    Transport *transport = data;
    while (transport->exchanges.head != NULL)
        refuse(transport->exchanges.head->data, HTTP_SERVUNAVAIL, "The server is stopping.");
    evhttp_free(transport->server);
    g_hash_table_unref(transport->admitted);
    g_free(transport);
}

static char *url_suffix(const SkepSettings *settings)
{
    g_autofree char *path = service_path(settings);
    return g_strconcat(";transportMode=http;httpPath=", path, NULL);
}

static const SkepThriftCliServiceClass http_service_class = {
    .service = { .name = "ThriftHttpCLIService",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .port = &skep_setting_http_port,
    .open = open_transport,
    .close = close_transport,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_http_service_new(SkepCliService *cli)
{
    return skep_thrift_cli_service_new(&http_service_class, cli);
}
