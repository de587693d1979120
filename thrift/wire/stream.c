/* stream.c - a client's TCP connection, perhaps with TLS. */
#include "thrift/wire/stream.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <unistd.h>

#include "thrift/wire/keystore.h"

#define READ_SIZE ((size_t) 256 << 10)

struct SkepStream {
    char *address; /* for messages */
    int socket;
    SSL *tls;
    BIO_METHOD *writer;
};

static bool fail_socket(const SkepStream *stream, const char *action, GError **error)
{
    if (errno == EAGAIN || errno == EINPROGRESS)
        errno = ETIMEDOUT;
    return skep_fail_errno(error, action, stream->address);
}

void skep_stream_set_timeout(SkepStream *stream, int64_t milliseconds)
{
    struct timeval timeout = { milliseconds / 1000, milliseconds % 1000 * 1000 };
    setsockopt(stream->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(stream->socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
}

static bool connect_socket(SkepStream *stream, const char *host, int port, int64_t timeout,
                           GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *addresses = NULL;
    int failure =
        getaddrinfo(host, service, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &addresses);
    if (failure != 0)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot find the host %s: %s.", host,
                         gai_strerror(failure));
    for (struct addrinfo *next = addresses; next != NULL && stream->socket < 0;
         next = next->ai_next) {
        stream->socket = socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (stream->socket < 0)
            continue;
        skep_stream_set_timeout(stream, timeout);
        if (connect(stream->socket, next->ai_addr, next->ai_addrlen) != 0)
            close(g_steal_fd(&stream->socket));
    }
    freeaddrinfo(addresses);
    if (stream->socket < 0)
        return fail_socket(stream, "connect to", error);
    setsockopt(stream->socket, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
    setsockopt(stream->socket, SOL_SOCKET, SO_KEEPALIVE, &(int){ 1 }, sizeof(int));
    return true;
}

static ssize_t send_some(const SkepStream *stream, const void *bytes, size_t length)
{
    return TEMP_FAILURE_RETRY(send(stream->socket, bytes, length, MSG_NOSIGNAL));
}

static int write_record(BIO *writer, const char *bytes, int length)
{
    return (int) send_some(BIO_get_data(writer), bytes, length);
}

static long control_writer(BIO *writer, int command, long number, void *data)
{
    return command == BIO_CTRL_FLUSH;
}

/* OpenSSL's own would raise SIGPIPE, and so end a program that has loaded the ODBC driver. */
static BIO *new_writer(SkepStream *stream)
{
    stream->writer = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "send");
    BIO_meth_set_write(stream->writer, write_record);
    BIO_meth_set_ctrl(stream->writer, control_writer);
    BIO *writer = BIO_new(stream->writer);
    BIO_set_data(writer, stream);
    return writer;
}

static bool read_store(SkepKeystore *store, const char *path, const char *password, GError **error)
{
    return skep_keystore_read(store, path, password, error) &&
           (store->certificates != NULL ||
            skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                      "Found no certificate in %s. Either its password is wrong, or it is not PEM "
                      "or PKCS#12 with today's ciphers. " SKEP_JKS_ADVICE,
                      path));
}

static bool set_authorities(SSL_CTX *context, const SkepTlsOptions *options, GError **error)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (options->trust_store == NULL) {
        SSL_CTX_set_default_verify_paths(context);
        return true;
    }
    g_auto(SkepKeystore) store = { 0 };
    if (!read_store(&store, options->trust_store, options->trust_store_password, error))
        return false;
    X509_STORE *trusted = SSL_CTX_get_cert_store(context);
    X509_STORE_set_flags(trusted, X509_V_FLAG_PARTIAL_CHAIN); /* Java trusts more than roots */
    for (int i = 0; i < sk_X509_num(store.certificates); i++)
        X509_STORE_add_cert(trusted, sk_X509_value(store.certificates, i));
    return true;
}

static bool set_identity(SSL_CTX *context, const SkepTlsOptions *options, GError **error)
{
    g_auto(SkepKeystore) store = { 0 };
    return options->keystore == NULL ||
           (read_store(&store, options->keystore, options->keystore_password, error) &&
            skep_keystore_identify(&store, context, options->keystore, error));
}

static bool fail_tls(const SkepStream *stream, const char *action, GError **error)
{
    int failure = errno;
    long verdict = SSL_get_verify_result(stream->tls);
    if (verdict != X509_V_OK)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "The certificate of %s is not trusted: %s.", stream->address,
                         X509_verify_cert_error_string(verdict));
    if (ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_WRONG_VERSION_NUMBER)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "%s does not speak TLS.", stream->address);
    if (ERR_peek_last_error() != 0)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot %s %s: %s.", action, stream->address,
                         skep_tls_take_failure());
    errno = failure != 0 ? failure : ECONNRESET;
    return fail_socket(stream, action, error);
}

static void forget_failures(void)
{
    ERR_clear_error();
    errno = 0;
}

static bool shake_hands(SkepStream *stream, SSL_CTX *context, const char *host, GError **error)
{
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF); /* messages state their lengths */
    stream->tls = SSL_new(context);
    if (stream->tls == NULL || SSL_set1_host(stream->tls, host) != 1 || *host == '\0')
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot set up TLS for %s.", stream->address);
    if (!g_hostname_is_ip_address(host))
        SSL_set_tlsext_host_name(stream->tls, host);
    SSL_set_bio(stream->tls, BIO_new_socket(stream->socket, BIO_NOCLOSE), new_writer(stream));
    int result;
    do {
        forget_failures();
        result = SSL_connect(stream->tls);
    } while (result != 1 && errno == EINTR);
    return result == 1 || fail_tls(stream, "start TLS with", error);
}

static bool start_tls(SkepStream *stream, const char *host, const SkepTlsOptions *options,
                      GError **error)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    if (context == NULL)
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot set up TLS: %s.",
                         skep_tls_take_failure());
    bool started = set_authorities(context, options, error) &&
                   set_identity(context, options, error) &&
                   shake_hands(stream, context, host, error);
    SSL_CTX_free(context);
    return started;
}

SkepStream *skep_stream_open(const char *host, int port, const SkepTlsOptions *tls,
                             int64_t timeout_milliseconds, GError **error)
{
    SkepStream *stream = g_new(SkepStream, 1);
    *stream = (SkepStream){ g_strdup_printf("%s:%d", host, port), -1 };
    if (connect_socket(stream, host, port, timeout_milliseconds, error) &&
        (!tls->enabled || start_tls(stream, host, tls, error)))
        return stream;
    skep_stream_free(stream);
    return NULL;
}

void skep_stream_free(SkepStream *stream)
{
    if (stream == NULL)
        return;
    SSL_free(stream->tls);
    BIO_meth_free(stream->writer);
    if (stream->socket >= 0)
        close(stream->socket);
    g_free(stream->address);
    g_free(stream);
}

bool skep_stream_write(SkepStream *stream, struct evbuffer *bytes, GError **error)
{
    while (evbuffer_get_length(bytes) > 0) {
        size_t length = evbuffer_get_length(bytes);
        const uint8_t *start = evbuffer_pullup(bytes, -1);
        if (stream->tls == NULL) {
            ssize_t n_sent = send_some(stream, start, length);
            if (n_sent < 0)
                return fail_socket(stream, "write to", error);
            length = n_sent;
        } else {
            forget_failures();
            if (SSL_write_ex(stream->tls, start, length, &length) != 1)
                return fail_tls(stream, "write to", error);
        }
        evbuffer_drain(bytes, length);
    }
    return true;
}

/* Returns 0 on failure. */
static size_t read_some(SkepStream *stream, uint8_t *room, GError **error)
{
    size_t length = 0;
    if (stream->tls != NULL) {
        do
            forget_failures();
        while (SSL_read_ex(stream->tls, room, READ_SIZE, &length) != 1 && errno == EINTR);
        if (length == 0)
            fail_tls(stream, "read from", error);
        return length;
    }
    errno = ECONNRESET;
    ssize_t n_read = TEMP_FAILURE_RETRY(recv(stream->socket, room, READ_SIZE, 0));
    if (n_read <= 0)
        fail_socket(stream, "read from", error);
    return MAX(n_read, 0);
}

bool skep_stream_read(SkepStream *stream, GByteArray *input, GError **error)
{
    guint length = input->len;
    g_byte_array_set_size(input, length + READ_SIZE);
    size_t n_read = read_some(stream, input->data + length, error);
    g_byte_array_set_size(input, length + n_read);
    return n_read > 0;
}

bool skep_stream_has_ended(const SkepStream *stream)
{
    return poll(&(struct pollfd){ stream->socket, POLLRDHUP }, 1, 0) > 0;
}
