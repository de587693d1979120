/* http_link.c - a Thrift message in each POST, with a password or a Kerberos ticket. */
#include <http_parser.h>

#include "thrift/client/link.h"

#define MAX_REASON_LENGTH 500

typedef struct {
    SkepLink link;
    const SkepUrl *url;
    SkepStream *stream; /* NULL between connections */
    char *head;         /* the lines that every request has */
    bool has_signed_in;
} HttpLink;

typedef struct {
    GByteArray *body;
    bool is_complete;
} Response;

/* A ticket's token is good only once. */
static char *new_authorization(const SkepUrl *url, GError **error)
{
    if (url->principal == NULL) {
        g_autofree char *credentials = g_strconcat(url->user, ":", url->password, NULL);
        g_autofree char *encoded = g_base64_encode((guchar *) credentials, strlen(credentials));
        return g_strconcat("Basic ", encoded, NULL);
    }
    g_autoptr(SkepKerberos) kerberos = skep_kerberos_new_client(
        &(SkepKerberosNames){ url->principal }, url->host, SKEP_KERBEROS_IN_HTTP, error);
    g_autoptr(GBytes) token =
        kerberos != NULL ? skep_kerberos_step(kerberos, NULL, 0, error) : NULL;
    if (token == NULL)
        return NULL;
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(token, NULL), g_bytes_get_size(token));
    return g_strconcat("Negotiate ", encoded, NULL);
}

/* A server closes a connection that lies idle, and keeps its sessions. */
static bool ensure_connected(HttpLink *self, GError **error)
{
    const SkepUrl *url = self->url;
    if (self->stream != NULL && skep_stream_has_ended(self->stream))
        g_clear_pointer(&self->stream, skep_stream_free);
    if (self->stream != NULL)
        return true;
    self->stream = skep_stream_open(url->host, url->port, &url->tls,
                                    url->login_timeout_seconds * INT64_C(1000), error);
    if (self->stream != NULL && self->has_signed_in)
        skep_stream_set_timeout(self->stream, self->url->timeout_seconds * INT64_C(1000));
    return self->stream != NULL;
}

static bool send_message(SkepLink *link, struct evbuffer *message, GError **error)
{
    HttpLink *self = (HttpLink *) link;
    g_autofree char *authorization = new_authorization(self->url, error);
    if (authorization == NULL || !ensure_connected(self, error))
        return false;
    g_autofree char *head =
        g_strdup_printf("%sAuthorization: %s\r\nContent-Length: %zu\r\n\r\n", self->head,
                        authorization, evbuffer_get_length(message));
    evbuffer_prepend(message, head, strlen(head));
    if (skep_stream_write(self->stream, message, error))
        return true;
    g_clear_pointer(&self->stream, skep_stream_free);
    return false;
}

static int on_body(http_parser *parser, const char *piece, size_t length)
{
    GByteArray *body = ((Response *) parser->data)->body;
    if (body->len + length > SKEP_REPLY_LIMITS.max_bytes)
        return -1;
    g_byte_array_append(body, (const uint8_t *) piece, length);
    return 0;
}

static int on_end(http_parser *parser)
{
    ((Response *) parser->data)->is_complete = parser->status_code >= HTTP_STATUS_OK;
    return 0;
}

static bool read_response(HttpLink *self, http_parser *parser, GError **error)
{
    static const http_parser_settings callbacks = { .on_body = on_body,
                                                    .on_message_complete = on_end };
    const Response *response = parser->data;
    g_autoptr(GByteArray) input = g_byte_array_new();
    while (!response->is_complete) {
        if (!skep_stream_read(self->stream, g_byte_array_set_size(input, 0), error))
            return false;
        http_parser_execute(parser, &callbacks, (const char *) input->data, input->len);
        if (HTTP_PARSER_ERRNO(parser) != HPE_OK)
            return skep_fail(error, SKEP_ERROR_IO_ERROR, "The answer from %s:%d is not HTTP.",
                             self->url->host, self->url->port);
    }
    return true;
}

static void fail_status(int status, const GByteArray *body, GError **error)
{
    g_autofree char *reason = g_utf8_make_valid(body->len > 0 ? (const char *) body->data : "",
                                                MIN(body->len, MAX_REASON_LENGTH));
    skep_error_set(
        error, status == HTTP_STATUS_UNAUTHORIZED ? SKEP_ERROR_ACCESS_DENIED : SKEP_ERROR_IO_ERROR,
        SKEP_NO_SPAN, "The server answered %d: %s", status, g_strstrip(reason));
}

static GBytes *receive_message(SkepLink *link, GError **error)
{
    HttpLink *self = (HttpLink *) link;
    g_autoptr(GByteArray) body = g_byte_array_new();
    http_parser parser;
    http_parser_init(&parser, HTTP_RESPONSE);
    parser.data = &(Response){ body };
    bool has_response = read_response(self, &parser, error);
    if (has_response && !self->has_signed_in) {
        self->has_signed_in = true;
        skep_stream_set_timeout(self->stream, self->url->timeout_seconds * INT64_C(1000));
    }
    if (!has_response || !http_should_keep_alive(&parser))
        g_clear_pointer(&self->stream, skep_stream_free);
    if (has_response && parser.status_code == HTTP_STATUS_OK)
        return g_byte_array_free_to_bytes(g_steal_pointer(&body));
    if (has_response)
        fail_status(parser.status_code, body, error);
    return NULL;
}

static SkepLink *clone_link(const SkepLink *link, GError **error)
{
    SkepLink *clone = skep_http_link_open(((const HttpLink *) link)->url, error);
    if (clone != NULL)
        ((HttpLink *) clone)->has_signed_in = true;
    return clone;
}

static void free_link(SkepLink *link)
{
    HttpLink *self = (HttpLink *) link;
    skep_stream_free(self->stream);
    g_free(self->head);
    g_free(self);
}

static char *common_head(const SkepUrl *url)
{
    g_autofree char *path =
        g_uri_escape_string(url->http_path + (*url->http_path == '/'), "/", false);
    g_autofree char *host = g_uri_escape_string(url->host, ":", false);
    bool is_ipv6 = strchr(host, ':') != NULL;
    return g_strdup_printf("POST /%s HTTP/1.1\r\nHost: %s%s%s:%d\r\n"
                           "Content-Type: application/x-thrift\r\nX-XSRF-HEADER: true\r\n",
                           path, is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", url->port);
}

SkepLink *skep_http_link_open(const SkepUrl *url, GError **error)
{
    if (!skep_url_check(url, error))
        return NULL;
    HttpLink *self = g_new(HttpLink, 1);
    *self = (HttpLink){
        .link = { send_message, receive_message, clone_link, free_link },
        .url = url,
        .head = common_head(url),
    };
    return &self->link;
}
