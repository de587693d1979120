/* binary_link.c - Thrift straight over TCP, with SASL PLAIN or without SASL. */
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "thrift/client/link.h"
#include "thrift/wire/sasl.h"

#define READ_SIZE ((size_t) 256 << 10)

typedef struct {
    SkepLink link;
    const SkepUrl *url;
    int socket;
} BinaryLink;

/* Tells whether the bytes so far are whole, and then where the message lies in them. */
typedef SkepScanStatus (*Framing)(SkepScanner *scanner, const GByteArray *input,
                                  SkepSaslMessage *message, GError **error);

static bool fail_socket(const BinaryLink *self, const char *action, GError **error)
{
    int failure = errno;
    g_autofree char *where = g_strdup_printf("%s:%d", self->url->host, self->url->port);
    errno = failure;
    return skep_fail_errno(error, action, where);
}

static bool connect_socket(BinaryLink *self, GError **error)
{
    g_autofree char *port = g_strdup_printf("%d", self->url->port);
    struct addrinfo *addresses = NULL;
    int failure = getaddrinfo(self->url->host, port,
                              &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses);
    if (failure != 0)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot find the host %s: %s.",
                         self->url->host, gai_strerror(failure));
    for (struct addrinfo *next = addresses; next != NULL && self->socket < 0;
         next = next->ai_next) {
        self->socket = socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (self->socket >= 0 && connect(self->socket, next->ai_addr, next->ai_addrlen) != 0)
            close(g_steal_fd(&self->socket));
    }
    freeaddrinfo(addresses);
    if (self->socket < 0)
        return fail_socket(self, "connect to", error);
    setsockopt(self->socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    return true;
}

static bool write_all(BinaryLink *self, struct evbuffer *bytes, GError **error)
{
    while (evbuffer_get_length(bytes) > 0) {
        ssize_t n_sent = send(self->socket, evbuffer_pullup(bytes, -1), evbuffer_get_length(bytes),
                              MSG_NOSIGNAL);
        if (n_sent < 0 && errno != EINTR)
            return fail_socket(self, "write to", error);
        evbuffer_drain(bytes, MAX(n_sent, 0));
    }
    return true;
}

static bool read_more(BinaryLink *self, GByteArray *input, GError **error)
{
    guint length = input->len;
    g_byte_array_set_size(input, length + READ_SIZE);
    ssize_t n_read = recv(self->socket, input->data + length, READ_SIZE, 0);
    g_byte_array_set_size(input, length + MAX(n_read, 0));
    if (n_read == 0)
        errno = ECONNRESET;
    return n_read > 0 || errno == EINTR || fail_socket(self, "read from", error);
}

/* Nothing comes that was not asked for, so no bytes are left over for the next message. */
static GBytes *read_message(BinaryLink *self, Framing framing, SkepSaslStatus *status,
                            GError **error)
{
    g_autoptr(GByteArray) input = g_byte_array_new();
    SkepScanner scanner;
    skep_scanner_init(&scanner, SKEP_REPLY_LIMITS);
    SkepSaslMessage message = { 0 };
    SkepScanStatus progress = SKEP_SCAN_INCOMPLETE;
    while (progress == SKEP_SCAN_INCOMPLETE && read_more(self, input, error))
        progress = framing(&scanner, input, &message, error);
    if (progress != SKEP_SCAN_COMPLETE)
        return NULL;
    *status = message.status;
    return g_bytes_new_with_free_func(message.payload, message.payload_length,
                                      (GDestroyNotify) g_byte_array_unref, g_steal_pointer(&input));
}

static SkepScanStatus find_handshake(SkepScanner *scanner, const GByteArray *input,
                                     SkepSaslMessage *message, GError **error)
{
    return skep_sasl_read_handshake(input->data, input->len, message, error);
}

static SkepScanStatus find_frame(SkepScanner *scanner, const GByteArray *input,
                                 SkepSaslMessage *message, GError **error)
{
    return skep_sasl_read_frame(scanner->limits, input->data, input->len, message, error);
}

static SkepScanStatus find_bare_message(SkepScanner *scanner, const GByteArray *input,
                                        SkepSaslMessage *message, GError **error)
{
    SkepScanStatus status = skep_scanner_scan(scanner, input->data, input->len, error);
    *message = (SkepSaslMessage){ input->data, scanner->offset };
    return status;
}

static bool sign_in(BinaryLink *self, GError **error)
{
    g_autoptr(GString) credentials = g_string_new(NULL);
    g_string_append(g_string_append_c(credentials, '\0'), self->url->user);
    g_string_append(g_string_append_c(credentials, '\0'), self->url->password);
    struct evbuffer *output = evbuffer_new();
    skep_sasl_write_handshake(output, SKEP_SASL_START, "PLAIN");
    skep_wire_add_byte(output, SKEP_SASL_COMPLETE);
    skep_wire_add_string(output, credentials->str, credentials->len);
    bool sent = write_all(self, output, error);
    evbuffer_free(output);

    SkepSaslStatus status = SKEP_SASL_ERROR;
    g_autoptr(GBytes) answer = sent ? read_message(self, find_handshake, &status, error) : NULL;
    if (answer == NULL)
        return false;
    return status == SKEP_SASL_COMPLETE ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The server refused the connection: %.*s",
                     (int) g_bytes_get_size(answer), (const char *) g_bytes_get_data(answer, NULL));
}

static bool send_message(SkepLink *link, struct evbuffer *message, GError **error)
{
    BinaryLink *self = (BinaryLink *) link;
    uint8_t length[sizeof(int32_t)];
    skep_wire_put_i32(length, evbuffer_get_length(message));
    if (self->url->uses_sasl)
        evbuffer_prepend(message, length, sizeof length);
    return write_all(self, message, error);
}

static GBytes *receive_message(SkepLink *link, GError **error)
{
    BinaryLink *self = (BinaryLink *) link;
    SkepSaslStatus unused;
    return read_message(self, self->url->uses_sasl ? find_frame : find_bare_message, &unused,
                        error);
}

static SkepLink *clone_link(const SkepLink *link, GError **error)
{
    return skep_binary_link_open(((const BinaryLink *) link)->url, error);
}

static void free_link(SkepLink *link)
{
    BinaryLink *self = (BinaryLink *) link;
    if (self->socket >= 0)
        close(self->socket);
    g_free(self);
}

SkepLink *skep_binary_link_open(const SkepUrl *url, GError **error)
{
    BinaryLink *self = g_new(BinaryLink, 1);
    *self = (BinaryLink){ { send_message, receive_message, clone_link, free_link }, url, -1 };
    if (connect_socket(self, error) && (!url->uses_sasl || sign_in(self, error)))
        return &self->link;
    free_link(&self->link);
    return NULL;
}
