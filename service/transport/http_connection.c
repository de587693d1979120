/* http_connection.c - takes HTTP requests in turn, and writes their responses. */
#include "service/transport/http_connection.h"

#include "service/transport/listen.h"

const SkepSetting skep_setting_http_idle_time = {
    .name = "hive.server2.thrift.http.max.idle.time",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "1800s",
    .minimum = 1000,
    .maximum = INT32_MAX,
    .doc = "An HTTP connection that is idle for this long, or takes this long over a response, is "
           "closed. Its sessions stay open.",
};

void skep_http_connection_init(SkepConnection *connection)
{
    skep_http_request_init(&((SkepHttpConnection *) connection)->request,
                           connection->loop->limits.max_bytes);
}

void skep_http_connection_clear(SkepConnection *connection)
{
    SkepHttpConnection *self = (SkepHttpConnection *) connection;
    skep_http_request_clear(&self->request);
    g_free(self->authorization);
    g_clear_pointer(&self->ticket_reply, g_bytes_unref);
}

bool skep_http_carries_thrift(const SkepHttpConnection *self)
{
    const char *type = skep_http_header(self, "Content-Type");
    size_t length = strlen(SKEP_THRIFT_CONTENT_TYPE);
    return type != NULL && g_ascii_strncasecmp(type, SKEP_THRIFT_CONTENT_TYPE, length) == 0 &&
           strchr("; ", type[length]) != NULL;
}

bool skep_http_names_this_machine(const SkepHttpConnection *self)
{
    const char *own_name =
        skep_listen_host(skep_connection_settings(&self->base), self->base.loop->service->host);
    g_autofree char *origin = g_strconcat("http://", skep_http_header(self, "Host"), NULL);
    g_autofree char *host = NULL;
    return g_uri_split_network(origin, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           (skep_host_is_loopback(host) || g_ascii_strcasecmp(host, own_name) == 0);
}

static void respond(SkepHttpConnection *self, enum http_status status, const char *content_type,
                    const char *headers, bool keeps_alive)
{
    struct evbuffer *output = self->base.channel.output;
    struct evbuffer *body = self->base.caller.reply;
    evbuffer_add_printf(output,
                        "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                        "X-Content-Type-Options: nosniff\r\n%s",
                        status, http_status_str(status), content_type, evbuffer_get_length(body),
                        headers != NULL ? headers : "");
    skep_http_add_sign_in_headers(self, status);
    evbuffer_add_printf(output, "%s\r\n", keeps_alive ? "" : "Connection: close\r\n");
    if (self->request.parser.method == HTTP_HEAD)
        evbuffer_drain(body, evbuffer_get_length(body));
    evbuffer_add_buffer(output, body);
    if (!keeps_alive)
        skep_channel_hang_up(&self->base.channel);
}

void skep_http_answer(SkepHttpConnection *self, enum http_status status, const char *content_type,
                      const char *headers)
{
    skep_channel_set_deadline(
        &self->base.channel,
        skep_settings_number(skep_connection_settings(&self->base), &skep_setting_http_idle_time));
    respond(self, status, content_type, headers, self->request.keeps_alive);
    self->has_answered = true;
    size_t max_body_length = self->request.max_body_length;
    skep_http_request_clear(&self->request);
    skep_http_request_init(&self->request, max_body_length);
}

void skep_http_refuse(SkepHttpConnection *self, enum http_status status, const char *reason)
{
    evbuffer_add_printf(self->base.caller.reply, "%s\n", reason);
    respond(self, status, "text/plain; charset=utf-8", NULL, false);
}

void skep_http_refuse_in_words(SkepHttpConnection *self, enum http_status status,
                               const char *reason)
{
    if (!skep_http_carries_thrift(self)) {
        skep_http_refuse(self, status, reason);
        return;
    }
    skep_message_write_exception(self->base.caller.reply, NULL,
                                 THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, reason);
    respond(self, HTTP_STATUS_OK, SKEP_THRIFT_CONTENT_TYPE, NULL, false);
}

void skep_http_await_body(SkepHttpConnection *self)
{
    const char *expectation = skep_http_header(self, "Expect");
    if (expectation != NULL && g_ascii_strcasecmp(expectation, "100-continue") == 0)
        evbuffer_add_printf(self->base.channel.output, "HTTP/1.1 100 Continue\r\n\r\n");
    skep_connection_expect_rest(&self->base);
}

/* A client of the binary port is told in its own language. */
void skep_http_take_first_byte(SkepConnection *connection, uint8_t first_byte)
{
    static const char reason[] = "This port speaks HTTP. Add transportMode=http and httpPath to "
                                 "the URL, or connect to the binary port.";
    SkepChannel *channel = &connection->channel;
    if (first_byte == SKEP_FIRST_BYTE_OF_TLS) {
        g_message("Refused a connection. " SKEP_NO_TLS_TEXT);
        skep_http_refuse((SkepHttpConnection *) connection, HTTP_STATUS_BAD_REQUEST,
                         SKEP_NO_TLS_TEXT);
    } else if (first_byte == SKEP_FIRST_BYTE_OF_MESSAGE) {
        skep_message_write_exception(channel->output, NULL,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, reason);
        skep_channel_hang_up(channel);
    } else if (first_byte == SKEP_SASL_START) {
        skep_sasl_write_handshake(channel->output, SKEP_SASL_BAD, reason);
        skep_channel_hang_up(channel);
    }
}

bool skep_http_take_input(SkepConnection *connection, const uint8_t *input, size_t length)
{
    SkepHttpConnection *self = (SkepHttpConnection *) connection;
    const SkepHttpConnectionClass *class =
        (const SkepHttpConnectionClass *) connection->loop->connection_class;
    size_t used = 0;
    SkepHttpProgress progress = skep_http_request_read(&self->request, input, length, &used);
    skep_channel_consume(&connection->channel, used);
    switch (progress) {
    case SKEP_HTTP_INCOMPLETE:
        break;
    case SKEP_HTTP_HEAD_READ:
        if (skep_connection_lacks_tls(connection))
            skep_http_refuse_in_words(self, HTTP_STATUS_FORBIDDEN, SKEP_TLS_NEEDED_TEXT);
        else
            class->take_head(self);
        break;
    case SKEP_HTTP_BODY_READ:
        class->take_body(self);
        break;
    case SKEP_HTTP_MALFORMED:
        skep_http_refuse(self, HTTP_STATUS_BAD_REQUEST,
                         "The request is not HTTP, or its headers are larger than 80 KB.");
        break;
    case SKEP_HTTP_TOO_LARGE:
        skep_http_refuse(self, HTTP_STATUS_PAYLOAD_TOO_LARGE,
                         skep_http_carries_thrift(self)
                             ? "The request is larger than hive.server2.thrift.max.message.size."
                             : "The request is too large.");
        break;
    case SKEP_HTTP_NO_MEMORY:
        skep_http_refuse(self, HTTP_STATUS_SERVICE_UNAVAILABLE,
                         "The request needs more memory than is left.");
        break;
    }
    return true;
}
