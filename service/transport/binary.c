/* binary.c - ThriftBinaryCLIService: Thrift straight over TCP, with SASL PLAIN or without SASL.
 *
 * The client's first byte tells which. Its Unix account is checked before anything more is read, or
 * else its password before any call. A connection has one call at a time, and the sessions that it
 * opened end with it. */
#include "service/transport/thrift_cli_service.h"
#include "thrift/wire/sasl.h"

const SkepSetting skep_setting_binary_port = {
    .name = "hive.server2.thrift.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "10000",
    .minimum = 1,
    .maximum = 65535,
    .doc = "The port of the binary transport. The option port sets it too.",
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
    SkepChannel channel;
    SkepCaller caller;
    SkepEventLoop *loop;
    GList link;
    Stage stage;
    bool uses_sasl;
    char *user;
    char *acts_for;
    SkepAdmission *admission;
    SkepScanner scanner; /* without SASL, nothing else finds a message's end */
    SkepRpc *parked;
} Connection;

static void free_connection(void *data)
{
    Connection *connection = data;
    SkepDispatcher *dispatcher = &connection->loop->dispatcher;
    GArray *sessions = connection->caller.sessions;
    skep_rpc_abandon(connection->parked);
    if (skep_settings_boolean(dispatcher->settings, &skep_setting_close_on_disconnect)) {
        for (guint i = 0; i < sessions->len; i++)
            skep_cli_service_close_session(dispatcher->cli,
                                           &g_array_index(sessions, SkepHandle, i));
    }
    g_queue_unlink(&connection->loop->connections, &connection->link);
    g_array_unref(sessions);
    evbuffer_free(connection->caller.reply);
    skep_admission_free(connection->admission);
    skep_channel_close(&connection->channel);
    g_free(connection->user);
    g_free(connection->acts_for);
    g_free(connection);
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
    skep_channel_hang_up(&connection->channel);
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
    const char *reason = first_byte == SKEP_FIRST_BYTE_OF_TLS
                             ? SKEP_NO_TLS_TEXT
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
    if (connection->uses_sasl)
        skep_sasl_write_handshake(connection->channel.output, SKEP_SASL_COMPLETE, "");
    connection->caller.user = connection->user;
    connection->caller.acts_for = connection->acts_for;
    connection->stage = AWAITING_CALL;
    skep_channel_clear_deadline(&connection->channel);
}

static void await_handshake_or_calls(Connection *connection)
{
    if (connection->uses_sasl)
        connection->stage = AWAITING_MECHANISM;
    else
        await_calls(connection);
}

static void proceed(Connection *connection);

static void on_admission_decided(void *data, const char *user, const GError *refusal)
{
    Connection *connection = data;
    connection->user = g_strdup(user);
    if (refusal != NULL)
        refuse(connection, refusal->message);
    else if (connection->loop->gatekeeper->passwords != NULL)
        await_calls(connection);
    else
        await_handshake_or_calls(connection);
    g_clear_pointer(&connection->admission, skep_admission_free);
    proceed(connection);
}

static void take_first_byte(Connection *connection, uint8_t first_byte)
{
    SkepEventLoop *loop = connection->loop;
    connection->uses_sasl = first_byte == SKEP_SASL_START;
    if (!connection->uses_sasl && first_byte != SKEP_FIRST_BYTE_OF_MESSAGE) {
        refuse_other_protocol(connection, first_byte);
    } else if (loop->gatekeeper->tls != NULL && connection->channel.tls == NULL) {
        refuse(connection, SKEP_TLS_NEEDED_TEXT);
    } else if (loop->gatekeeper->passwords != NULL && !connection->uses_sasl) {
        refuse(connection, "hive.server2.authentication asks for a password, which needs SASL "
                           "PLAIN. Connect without auth=noSasl.");
    } else if (loop->gatekeeper->accounts != NULL) {
        connection->stage = AWAITING_ADMISSION;
        connection->admission =
            skep_admission_by_account(loop->gatekeeper, loop->dispatcher.base,
                                      connection->channel.socket, on_admission_decided, connection);
    } else {
        await_handshake_or_calls(connection);
    }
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
    g_auto(SkepSaslPlain) plain = { 0 };
    if (!skep_sasl_read_plain(message, &plain, error))
        return false;
    if (*plain.acts_for != '\0' && strcmp(plain.acts_for, plain.user) != 0)
        connection->acts_for = g_steal_pointer(&plain.acts_for);

    SkepEventLoop *loop = connection->loop;
    if (loop->gatekeeper->passwords != NULL) {
        SkepCredentials given = { plain.user, plain.password, connection->channel.host };
        connection->stage = AWAITING_ADMISSION;
        connection->admission = skep_admission_by_password(
            loop->gatekeeper, loop->dispatcher.base, &given, on_admission_decided, connection);
        return true;
    }
    if (connection->user == NULL) /* no account was checked */
        connection->user = g_steal_pointer(&plain.user);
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
    SkepScanLimits limits = connection->loop->limits;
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
    connection->parked = skep_rpc_dispatch(&connection->loop->dispatcher, &connection->caller,
                                           call.payload, call.payload_length);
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
    if (length == 0 || connection->stage == AWAITING_CLOSE || is_waiting_for_server(connection))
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
    free_connection(channel);
}

static void accept_connection(SkepEventLoop *loop, int socket, const struct sockaddr *peer)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .channel = { .ready = on_ready, .broken = on_broken },
        .caller = { .sessions = g_array_new(false, false, sizeof(SkepHandle)),
                    .reply = evbuffer_new(),
                    .answered = on_answered },
        .loop = loop,
        .link.data = connection,
    };
    skep_scanner_init(&connection->scanner, loop->limits);
    skep_event_loop_adopt(loop, &connection->channel, &connection->caller, socket, peer);
    g_queue_push_tail_link(&loop->connections, &connection->link);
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
    .accept = accept_connection,
    .drop = free_connection,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_binary_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    return skep_thrift_cli_service_new(&binary_service_class, cli, gatekeeper);
}
