/* binary.c - ThriftBinaryCLIService: Thrift straight over TCP, bare or in SASL's frames.
 *
 * The sessions that a connection opened end with it. */
#include <netinet/tcp.h>

#include "base/memory.h"
#include "service/transport/binary_connection.h"

#define N_PROBES 4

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

const SkepSetting skep_setting_keep_alive = {
    .name = "skep.server.keepAliveTime",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "150s",
    .minimum = 5000,
    .maximum = 86400000,
    .reloads = true,
    .doc = "An idle binary connection is closed when its client's machine has answered no TCP "
           "probe for this long.",
};

/* The kernel would wait for over two hours before it noticed that a machine is gone. */
static void probe_when_idle(SkepConnection *connection)
{
    int64_t patience =
        skep_settings_number(skep_connection_settings(connection), &skep_setting_keep_alive);
    int seconds = (int) (patience / 1000 / (N_PROBES + 1));
    int socket = connection->channel.socket;
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &seconds, sizeof seconds);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){ N_PROBES }, sizeof(int));
}

static void init(SkepConnection *connection)
{
    probe_when_idle(connection);
    connection->caller.sessions = g_array_new(false, false, sizeof(SkepHandle));
    skep_scanner_init(&((SkepBinaryConnection *) connection)->scanner, connection->loop->limits);
}

static void clear(SkepConnection *connection)
{
    SkepBinaryConnection *self = (SkepBinaryConnection *) connection;
    SkepDispatcher *dispatcher = &connection->loop->dispatcher;
    GArray *sessions = connection->caller.sessions;
    if (skep_settings_boolean(dispatcher->settings, &skep_setting_close_on_disconnect)) {
        for (guint i = 0; i < sessions->len; i++)
            skep_cli_service_close_session(dispatcher->cli,
                                           &g_array_index(sessions, SkepHandle, i));
    }
    g_array_unref(sessions);
    skep_sasl_layer_clear(&self->layer);
    skep_buffer_free(self->unwrapped);
}

static void send_answer(SkepConnection *connection)
{
    SkepBinaryConnection *self = (SkepBinaryConnection *) connection;
    struct evbuffer *output = connection->channel.output;
    g_autoptr(GError) error = NULL;
    if (!self->uses_sasl) {
        evbuffer_add_buffer(output, connection->caller.reply);
    } else if (!skep_sasl_layer_write(&self->layer, output, connection->caller.reply, &error)) {
        g_message("Dropped a connection from %s. %s", connection->channel.host, error->message);
        skep_channel_hang_up(&connection->channel);
    }
}

void skep_binary_refuse(SkepBinaryConnection *self, const char *reason)
{
    SkepConnection *connection = &self->base;
    if (self->uses_sasl && self->stage != SKEP_AWAITING_CALLS) {
        skep_sasl_write_handshake(connection->channel.output, SKEP_SASL_BAD, reason);
    } else {
        skep_message_write_exception(connection->caller.reply, NULL,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, reason);
        send_answer(connection);
    }
    skep_channel_hang_up(&connection->channel);
}

static void make_call(SkepBinaryConnection *self, const uint8_t *message, size_t length)
{
    self->is_inside_call = false;
    skep_connection_call(&self->base, message, length);
}

/* Makes the call if `bytes` begin with a whole one, and then sets *used. */
static SkepScanStatus scan_call(SkepBinaryConnection *self, const uint8_t *bytes, size_t length,
                                size_t *used, GError **error)
{
    SkepScanStatus status = skep_scanner_scan(&self->scanner, bytes, length, error);
    if (status == SKEP_SCAN_COMPLETE) {
        *used = self->scanner.offset;
        skep_scanner_init(&self->scanner, self->base.loop->limits);
        make_call(self, bytes, *used);
    }
    return status;
}

static bool take_protected_frame(SkepBinaryConnection *self, const SkepSaslMessage *frame,
                                 GError **error)
{
    skep_echo_forget(&self->base.echo); /* no two protected frames are alike */
    g_autoptr(GBytes) part = skep_sasl_layer_unwrap(&self->layer, frame, error);
    if (part == NULL || g_bytes_get_size(part) == 0)
        return part != NULL;
    size_t length = self->unwrapped_length + g_bytes_get_size(part);
    if (self->unwrapped == NULL)
        self->unwrapped = skep_buffer_new_overdrawing(NULL, SKEP_SMALL_REQUEST_SIZE);
    if (!skep_buffer_reserve(NULL, &self->unwrapped, length, error))
        return false;
    memcpy(self->unwrapped + self->unwrapped_length, g_bytes_get_data(part, NULL),
           g_bytes_get_size(part));
    self->unwrapped_length = length;

    size_t used = 0;
    SkepScanStatus status = scan_call(self, self->unwrapped, length, &used, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status == SKEP_SCAN_INCOMPLETE;
    g_clear_pointer(&self->unwrapped, skep_buffer_free);
    self->unwrapped_length = 0;
    return used == length ||
           skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "A frame runs on past its message.");
}

static bool take_frame(SkepBinaryConnection *self, const SkepSaslMessage *frame, GError **error)
{
    if (skep_sasl_layer_protects(&self->layer))
        return take_protected_frame(self, frame, error);
    if (!skep_scan_whole_message(self->base.loop->limits, frame->payload, frame->payload_length,
                                 error))
        return false;
    make_call(self, frame->payload, frame->payload_length);
    return true;
}

static SkepScanStatus take_call(SkepBinaryConnection *self, const uint8_t *input, size_t length,
                                GError **error)
{
    SkepSaslMessage frame = { 0 };
    SkepScanStatus status = self->uses_sasl ? skep_sasl_read_frame(self->base.loop->limits, input,
                                                                   length, &frame, error)
                                            : scan_call(self, input, length, &frame.length, error);
    if (status == SKEP_SCAN_COMPLETE && self->uses_sasl && !take_frame(self, &frame, error))
        return SKEP_SCAN_MALFORMED;
    if (status == SKEP_SCAN_COMPLETE)
        skep_channel_consume(&self->base.channel, frame.length);
    if (!self->is_inside_call && (status == SKEP_SCAN_INCOMPLETE || self->unwrapped != NULL)) {
        self->is_inside_call = true;
        skep_connection_expect_rest(&self->base);
    }
    return status;
}

static bool take_input(SkepConnection *connection, const uint8_t *input, size_t length)
{
    SkepBinaryConnection *self = (SkepBinaryConnection *) connection;
    g_autoptr(GError) error = NULL;
    SkepScanStatus status = self->stage == SKEP_AWAITING_CALLS
                                ? take_call(self, input, length, &error)
                                : skep_binary_take_handshake(self, input, length, &error);
    if (status == SKEP_SCAN_MALFORMED)
        skep_binary_refuse(self, error->message);
    return status != SKEP_SCAN_INCOMPLETE;
}

static const SkepConnectionClass binary_connection_class = {
    .size = sizeof(SkepBinaryConnection),
    .init = init,
    .clear = clear,
    .take_first_byte = skep_binary_take_first_byte,
    .take_input = take_input,
    .take_admission = skep_binary_take_admission,
    .send_answer = send_answer,
};

static char *url_suffix(const SkepSettings *settings)
{
    return g_strdup("");
}

static const SkepThriftCliServiceClass binary_service_class = {
    .service = { .name = "ThriftBinaryCLIService",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .size = sizeof(SkepThriftCliService),
    .connection_class = &binary_connection_class,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_binary_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    return skep_thrift_cli_service_new(&binary_service_class, &skep_setting_binary_port, cli,
                                       gatekeeper);
}
