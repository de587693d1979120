/* binary.c - ThriftBinaryCLIService: Thrift straight over TCP, with SASL PLAIN or without SASL.
 *
 * The client's first byte tells which. Either way the caller is admitted before anything more is
 * read. A connection has one call at a time, and the sessions that it opened end with it. */
#include <sys/socket.h>

#include "service/transport/channel.h"
#include "service/transport/thrift_cli_service.h"
#include "thrift/wire/sasl.h"

#define FIRST_BYTE_OF_MESSAGE 0x80
#define FIRST_BYTE_OF_TLS 0x16
/* Closing with unread input would reset the connection, and the client would lose our reason. */
#define LINGER_MILLISECONDS 2000

const SkepSetting skep_setting_binary_port = {
    .name = "hive.server2.thrift.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "10000",
    .minimum = 1,
    .maximum = 65535,
    .doc = "The port of the binary transport. The option port sets it too.",
};

const SkepSetting skep_setting_login_timeout = {
    .name = "hive.server2.thrift.login.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "20s",
    .default_unit = "s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long a new connection to the binary port may take to sign in.",
};

const SkepSetting skep_setting_close_on_disconnect = {
    .name = "hive.server2.close.session.on.disconnect",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "true",
    .doc = "Whether a session ends, and its statements stop, when the binary connection that "
           "opened it does.",
};

typedef enum {
    AWAITING_FIRST_BYTE,
    AWAITING_ADMISSION,
    AWAITING_MECHANISM,
    AWAITING_CREDENTIALS,
    AWAITING_CALL,
    AWAITING_ANSWER,
    AWAITING_CLOSE,
} Stage;

typedef struct {
    SkepEventLoop *loop;
    GQueue connections;
} Transport;

typedef struct {
    SkepChannel channel;
    SkepCaller caller;
    Transport *transport;
    GList link;
    Stage stage;
    bool uses_sasl;
    char *user;
    struct event *deadline;
    SkepAdmission *admission;
    SkepScanner scanner; /* without SASL, nothing else finds a message's end */
    SkepRpc *parked;
} Connection;

static void free_connection(Connection *connection)
{
    SkepDispatcher *dispatcher = &connection->transport->loop->dispatcher;
    GArray *sessions = connection->caller.sessions;
    skep_rpc_abandon(connection->parked);
    if (skep_settings_boolean(dispatcher->settings, &skep_setting_close_on_disconnect)) {
        for (guint i = 0; i < sessions->len; i++)
            skep_cli_service_close_session(dispatcher->cli,
                                           &g_array_index(sessions, SkepHandle, i));
    }
    g_queue_unlink(&connection->transport->connections, &connection->link);
    g_array_unref(sessions);
    evbuffer_free(connection->caller.reply);
    skep_admission_free(connection->admission);
    event_free(connection->deadline);
    skep_channel_close(&connection->channel);
    g_free(connection->user);
    g_free(connection);
}

static void set_deadline(Connection *connection, int64_t milliseconds)
{
    struct timeval timeout = { milliseconds / 1000, milliseconds % 1000 * 1000 };
    event_add(connection->deadline, &timeout);
}

static void send_reply(Connection *connection)
{
    if (connection->uses_sasl)
        skep_sasl_write_frame(connection->channel.output, connection->caller.reply);
    else
        evbuffer_add_buffer(connection->channel.output, connection->caller.reply);
}

static void begin_closing(Connection *connection)
{
    connection->stage = AWAITING_CLOSE;
    set_deadline(connection, LINGER_MILLISECONDS);
}

/* Gives the reason in the form that the client expects at this stage, and hangs up. */
static void refuse(Connection *connection, const char *reason)
{
    if (connection->uses_sasl && connection->stage != AWAITING_CALL) {
        skep_sasl_write_handshake(connection->channel.output, SKEP_SASL_BAD, reason);
    } else {
        skep_message_write_exception(connection->caller.reply, NULL,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, reason);
        send_reply(connection);
    }
    begin_closing(connection);
}

static void refuse_other_protocol(Connection *connection, uint8_t first_byte)
{
    const char *reason = first_byte == FIRST_BYTE_OF_TLS
                             ? "This port does not speak TLS. Connect without ssl=true."
                             : "This port speaks binary Thrift, not HTTP. Connect without "
                               "transportMode=http, or to the port that --http-port opens.";
    g_message("Refused a connection. %s", reason);
    evbuffer_add_printf(connection->channel.output,
                        "HTTP/1.1 400 Binary Thrift Port\r\nContent-Type: text/plain\r\n"
                        "Content-Length: %zu\r\nConnection: close\r\n\r\n%s\n",
                        strlen(reason) + 1, reason);
    begin_closing(connection);
}

static void await_calls(Connection *connection)
{
    connection->stage = AWAITING_CALL;
    event_del(connection->deadline);
}

static void proceed(Connection *connection);

static void on_admission_decided(void *data, const char *refusal)
{
    Connection *connection = data;
    if (refusal != NULL)
        refuse(connection, refusal);
    else if (connection->uses_sasl)
        connection->stage = AWAITING_MECHANISM;
    else
        await_calls(connection);
    g_clear_pointer(&connection->admission, skep_admission_free);
    proceed(connection);
}

static void take_first_byte(Connection *connection, uint8_t first_byte)
{
    if (first_byte != SKEP_SASL_START && first_byte != FIRST_BYTE_OF_MESSAGE) {
        refuse_other_protocol(connection, first_byte);
        return;
    }
    SkepEventLoop *loop = connection->transport->loop;
    connection->uses_sasl = first_byte == SKEP_SASL_START;
    connection->stage = AWAITING_ADMISSION;
    connection->admission =
        skep_admission_new(loop->gatekeeper, loop->dispatcher.base, connection->channel.socket,
                           on_admission_decided, connection);
}

static bool take_mechanism(Connection *connection, const SkepSaslMessage *message, GError **error)
{
    g_autofree char *mechanism =
        g_strndup((const char *) message->payload, message->payload_length);
    connection->stage = AWAITING_CREDENTIALS;
    return strcmp(mechanism, "PLAIN") == 0 ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "Unsupported mechanism type %.32s. This server takes PLAIN.",
                     g_str_is_ascii(mechanism) ? mechanism : "");
}

static bool take_credentials(Connection *connection, const SkepSaslMessage *message, GError **error)
{
    if (message->status != SKEP_SASL_OK && message->status != SKEP_SASL_COMPLETE)
        return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "The SASL handshake was given up.");
    connection->caller.user = connection->user = skep_sasl_plain_user(message, error);
    if (connection->user == NULL)
        return false;
    skep_sasl_write_handshake(connection->channel.output, SKEP_SASL_COMPLETE, "");
    await_calls(connection);
    return true;
}

static SkepScanStatus take_handshake(Connection *connection, const uint8_t *input, size_t length,
                                     GError **error)
{
    SkepSaslMessage message;
    SkepScanStatus status = skep_sasl_read_handshake(input, length, &message, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status;
    bool taken = connection->stage == AWAITING_MECHANISM
                     ? take_mechanism(connection, &message, error)
                     : take_credentials(connection, &message, error);
    skep_channel_consume(&connection->channel, message.length);
    return taken ? SKEP_SCAN_COMPLETE : SKEP_SCAN_MALFORMED;
}

static SkepScanStatus find_call(Connection *connection, const uint8_t *input, size_t length,
                                SkepSaslMessage *call, GError **error)
{
    SkepScanLimits limits = connection->transport->loop->limits;
    if (connection->uses_sasl) {
        SkepScanStatus status = skep_sasl_read_frame(limits, input, length, call, error);
        if (status == SKEP_SCAN_COMPLETE &&
            !skep_scan_whole_message(limits, call->payload, call->payload_length, error))
            return SKEP_SCAN_MALFORMED;
        return status;
    }
    SkepScanStatus status = skep_scanner_scan(&connection->scanner, input, length, error);
    *call = (SkepSaslMessage){ input, connection->scanner.offset, connection->scanner.offset };
    if (status == SKEP_SCAN_COMPLETE)
        skep_scanner_init(&connection->scanner, limits);
    return status;
}

static SkepScanStatus take_call(Connection *connection, const uint8_t *input, size_t length,
                                GError **error)
{
    SkepSaslMessage call;
    SkepScanStatus status = find_call(connection, input, length, &call, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status;
    connection->parked = skep_rpc_dispatch(&connection->transport->loop->dispatcher,
                                           &connection->caller, call.payload, call.payload_length);
    skep_channel_consume(&connection->channel, call.length);
    if (connection->parked != NULL)
        connection->stage = AWAITING_ANSWER;
    else
        send_reply(connection);
    return SKEP_SCAN_COMPLETE;
}

static bool is_waiting_for_server(const Connection *connection)
{
    return connection->stage == AWAITING_ADMISSION || connection->stage == AWAITING_ANSWER;
}

/* Returns whether anything was done. */
static bool take_input(Connection *connection)
{
    size_t length = 0;
    const uint8_t *input = skep_channel_input(&connection->channel, &length);
    if (connection->stage == AWAITING_CLOSE) {
        shutdown(connection->channel.socket, SHUT_WR);
        skep_channel_consume(&connection->channel, length);
        return false;
    }
    if (length == 0 || is_waiting_for_server(connection))
        return false;
    if (connection->stage == AWAITING_FIRST_BYTE) {
        take_first_byte(connection, input[0]);
        return true;
    }
    g_autoptr(GError) error = NULL;
    SkepScanStatus status = connection->stage == AWAITING_CALL
                                ? take_call(connection, input, length, &error)
                                : take_handshake(connection, input, length, &error);
    if (status == SKEP_SCAN_MALFORMED)
        refuse(connection, error->message);
    return status != SKEP_SCAN_INCOMPLETE;
}

/* A client that does not read its replies gets no more of them. */
static void proceed(Connection *connection)
{
    bool flushed;
    do
        flushed = skep_channel_flush(&connection->channel);
    while (flushed && take_input(connection));
    skep_channel_want_input(&connection->channel, flushed && !is_waiting_for_server(connection));
}

static void on_answered(SkepCaller *caller)
{
    Connection *connection = (Connection *) ((char *) caller - offsetof(Connection, caller));
    connection->parked = NULL;
    connection->stage = AWAITING_CALL;
    send_reply(connection);
    proceed(connection);
}

static void on_ready(SkepChannel *channel)
{
    proceed((Connection *) channel);
}

static void on_broken(SkepChannel *channel)
{
    free_connection((Connection *) channel);
}

static void on_deadline(evutil_socket_t unused, short what, void *connection)
{
    free_connection(connection);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *address, int address_length, void *data)
{
    Transport *transport = data;
    const SkepDispatcher *dispatcher = &transport->loop->dispatcher;
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .channel = { .ready = on_ready, .broken = on_broken },
        .caller = { NULL, g_array_new(false, false, sizeof(SkepHandle)), evbuffer_new(),
                    on_answered },
        .transport = transport,
        .link.data = connection,
        .deadline = evtimer_new(dispatcher->base, on_deadline, connection),
    };
    skep_scanner_init(&connection->scanner, transport->loop->limits);
    skep_channel_open(&connection->channel, dispatcher->base, socket);
    set_deadline(connection,
                 skep_settings_number(dispatcher->settings, &skep_setting_login_timeout));
    g_queue_push_tail_link(&transport->connections, &connection->link);
}

static void *open_transport(SkepEventLoop *loop)
{
    Transport *transport = g_new0(Transport, 1);
    transport->loop = loop;
    for (guint i = 0; i < loop->listeners->len; i++)
        evconnlistener_set_cb(loop->listeners->pdata[i], on_accept, transport);
    return transport;
}

static void close_transport(void *data)
{
    Transport *transport = data;
    for (guint i = 0; i < transport->loop->listeners->len; i++)
        evconnlistener_free(transport->loop->listeners->pdata[i]);
    while (transport->connections.head != NULL)
        free_connection(transport->connections.head->data);
    g_free(transport);
}

static char *url_suffix(const SkepSettings *settings)
{
    return g_strdup("");
}

static const SkepThriftCliServiceClass binary_service_class = {
    .service = { .name = "ThriftBinaryCLIService",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .port = &skep_setting_binary_port,
    .open = open_transport,
    .close = close_transport,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_binary_service_new(SkepCliService *cli)
{
    return skep_thrift_cli_service_new(&binary_service_class, cli);
}
