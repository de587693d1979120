/* channel.c - a non-blocking socket with a buffer each way, and perhaps TLS. */
#include "service/transport/channel.h"

#include <errno.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "service/auth/tls.h"
#include "service/background.h"

#define UNWANTED_INPUT_SIZE ((size_t) 64 << 10)
/* Closing with unread input would reset the connection, and the client would lose our reason. */
#define LINGER_MILLISECONDS 2000

typedef enum {
    TRANSFER_DONE,
    TRANSFER_BLOCKED,
    TRANSFER_BROKEN,
} Transfer;

static void set_reading(SkepChannel *channel, bool reads)
{
    if (reads && !channel->is_reading)
        event_add(channel->readable, NULL);
    if (!reads && channel->is_reading)
        event_del(channel->readable);
    channel->is_reading = reads;
}

static bool make_room_for_input(SkepChannel *channel)
{
    if (channel->input == NULL)
        channel->input = skep_buffer_new_overdrawing(NULL, SKEP_SMALL_REQUEST_SIZE);
    if (channel->input_end < skep_buffer_capacity(channel->input))
        return true;
    if (channel->input_start == 0)
        return skep_buffer_reserve(NULL, &channel->input, channel->input_end + 1, NULL);
    channel->input_end -= channel->input_start;
    memmove(channel->input, channel->input + channel->input_start, channel->input_end);
    channel->input_start = 0;
    return true;
}

static Transfer plain_outcome(ssize_t length)
{
    if (length > 0)
        return TRANSFER_DONE;
    return length < 0 && (errno == EAGAIN || errno == EINTR) ? TRANSFER_BLOCKED : TRANSFER_BROKEN;
}

static Transfer tls_outcome(SkepChannel *channel, int result)
{
    int failure = SSL_get_error(channel->tls, result);
    if (failure == SSL_ERROR_NONE)
        return TRANSFER_DONE;
    if (failure == SSL_ERROR_WANT_READ || failure == SSL_ERROR_WANT_WRITE)
        return TRANSFER_BLOCKED;
    if (failure == SSL_ERROR_SSL)
        g_message("Dropped a connection from %s. TLS failed: %s.", channel->host,
                  skep_tls_take_failure());
    return TRANSFER_BROKEN;
}

static Transfer detect_tls(SkepChannel *channel)
{
    uint8_t first_byte = 0;
    Transfer peek = plain_outcome(recv(channel->socket, &first_byte, 1, MSG_PEEK));
    if (peek != TRANSFER_DONE)
        return peek;
    if (first_byte == SKEP_FIRST_BYTE_OF_TLS)
        channel->tls = SSL_new(channel->tls_on_offer);
    g_clear_pointer(&channel->tls_on_offer, SSL_CTX_free);
    if (first_byte != SKEP_FIRST_BYTE_OF_TLS)
        return TRANSFER_DONE;
    if (channel->tls == NULL || SSL_set_fd(channel->tls, channel->socket) != 1)
        return TRANSFER_BROKEN;
    SSL_set_accept_state(channel->tls);
    return TRANSFER_DONE;
}

static Transfer read_tls(SkepChannel *channel, size_t room)
{
    size_t length = 0;
    ERR_clear_error();
    Transfer transfer = tls_outcome(
        channel, SSL_read_ex(channel->tls, channel->input + channel->input_end, room, &length));
    channel->input_end += length;
    if (transfer == TRANSFER_BLOCKED && SSL_want_write(channel->tls)) {
        channel->read_awaits_room = true;
        set_reading(channel, false);
        event_add(channel->writable, NULL);
    }
    return transfer;
}

static Transfer read_once(SkepChannel *channel)
{
    if (!make_room_for_input(channel)) {
        g_message("Dropped a connection: its request needs more memory than is left.");
        return TRANSFER_BROKEN;
    }
    size_t room = skep_buffer_capacity(channel->input) - channel->input_end;
    if (channel->tls != NULL && !channel->is_hanging_up)
        return read_tls(channel, room);
    ssize_t length = recv(channel->socket, channel->input + channel->input_end, room, 0);
    channel->input_end += MAX(length, 0);
    return plain_outcome(length);
}

/* The rest of a TLS record has left the socket, which would not report it. */
static bool has_decrypted_input(const SkepChannel *channel)
{
    return channel->tls != NULL && !channel->is_hanging_up && SSL_pending(channel->tls) > 0;
}

static void on_readable(evutil_socket_t socket, short what, void *data)
{
    SkepChannel *channel = data;
    Transfer transfer = channel->tls_on_offer != NULL ? detect_tls(channel) : TRANSFER_DONE;
    if (transfer == TRANSFER_DONE)
        transfer = read_once(channel);
    while (transfer == TRANSFER_DONE && has_decrypted_input(channel))
        transfer = read_once(channel);

    if (transfer == TRANSFER_BROKEN)
        channel->broken(channel);
    else if (channel->is_hanging_up)
        channel->input_start = channel->input_end = 0;
    else if (transfer == TRANSFER_DONE)
        channel->ready(channel);
}

static Transfer write_tls(SkepChannel *channel)
{
    size_t length = MIN(evbuffer_get_length(channel->output), SSL3_RT_MAX_PLAIN_LENGTH);
    const uint8_t *record = evbuffer_pullup(channel->output, (ev_ssize_t) length);
    if (record == NULL)
        return TRANSFER_BROKEN;
    size_t written = 0;
    ERR_clear_error();
    Transfer transfer = tls_outcome(channel, SSL_write_ex(channel->tls, record, length, &written));
    evbuffer_drain(channel->output, written);
    return transfer;
}

static Transfer write_what_fits(SkepChannel *channel)
{
    Transfer transfer = TRANSFER_DONE;
    while (transfer == TRANSFER_DONE && evbuffer_get_length(channel->output) > 0)
        transfer = channel->tls != NULL
                       ? write_tls(channel)
                       : plain_outcome(evbuffer_write(channel->output, channel->socket));
    return transfer;
}

static void end_output(SkepChannel *channel)
{
    if (channel->tls != NULL)
        SSL_shutdown(channel->tls);
    shutdown(channel->socket, SHUT_WR);
    skep_channel_set_deadline(channel, LINGER_MILLISECONDS);
}

static void on_writable(evutil_socket_t socket, short what, void *data)
{
    SkepChannel *channel = data;
    if (channel->read_awaits_room) {
        channel->read_awaits_room = false;
        set_reading(channel, true);
        event_active(channel->readable, EV_READ, 0);
    }
    Transfer transfer = write_what_fits(channel);
    if (transfer == TRANSFER_BROKEN)
        channel->broken(channel);
    else if (transfer == TRANSFER_BLOCKED)
        event_add(channel->writable, NULL);
    else if (channel->is_hanging_up)
        end_output(channel);
    else
        channel->ready(channel);
}

static void on_deadline(evutil_socket_t unused, short what, void *data)
{
    SkepChannel *channel = data;
    channel->broken(channel);
}

void skep_channel_open(SkepChannel *channel, struct event_base *base, int socket,
                       const struct sockaddr *peer, SSL_CTX *tls)
{
    channel->socket = socket;
    channel->tls_on_offer = tls;
    const void *address = &((const struct sockaddr_in *) peer)->sin_addr;
    if (peer->sa_family == AF_INET6)
        address = &((const struct sockaddr_in6 *) peer)->sin6_addr;
    evutil_inet_ntop(peer->sa_family, address, channel->host, sizeof channel->host);
    channel->output = evbuffer_new();
    channel->readable = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, channel);
    channel->writable = event_new(base, socket, EV_WRITE, on_writable, channel);
    channel->deadline = evtimer_new(base, on_deadline, channel);
    set_reading(channel, true);
}

void skep_channel_close(SkepChannel *channel)
{
    event_free(channel->readable);
    event_free(channel->writable);
    event_free(channel->deadline);
    evbuffer_free(channel->output);
    skep_buffer_free(channel->input);
    SSL_CTX_free(channel->tls_on_offer);
    SSL_free(channel->tls);
    close(channel->socket);
}

void skep_channel_consume(SkepChannel *channel, size_t length)
{
    channel->input_start += length;
    if (channel->input_start < channel->input_end)
        return;
    channel->input_start = channel->input_end = 0;
    if (channel->input != NULL &&
        skep_buffer_capacity(channel->input) > 2 * SKEP_SMALL_REQUEST_SIZE)
        g_clear_pointer(&channel->input, skep_buffer_free);
}

void skep_channel_want_input(SkepChannel *channel, bool wanted)
{
    set_reading(channel, wanted || channel->is_hanging_up ||
                             channel->input_end - channel->input_start < UNWANTED_INPUT_SIZE);
}

void skep_channel_send(SkepChannel *channel, const uint8_t *bytes, size_t length)
{
    ssize_t sent = channel->tls == NULL ? send(channel->socket, bytes, length, MSG_NOSIGNAL) : 0;
    size_t n_gone = MAX(sent, 0); /* a failure shows again in the flush */
    if (n_gone < length)
        evbuffer_add(channel->output, bytes + n_gone, length - n_gone);
}

bool skep_channel_flush(SkepChannel *channel)
{
    if (write_what_fits(channel) == TRANSFER_DONE)
        return true;
    event_add(channel->writable, NULL); /* a broken socket is writable too */
    return false;
}

void skep_channel_set_deadline(SkepChannel *channel, int64_t milliseconds)
{
    struct timeval timeout = skep_timeval_of(milliseconds);
    event_add(channel->deadline, &timeout);
}

void skep_channel_clear_deadline(SkepChannel *channel)
{
    event_del(channel->deadline);
}

void skep_channel_hang_up(SkepChannel *channel)
{
    channel->is_hanging_up = true;
    if (!evtimer_pending(channel->deadline, NULL))
        skep_channel_set_deadline(channel, LINGER_MILLISECONDS);
    set_reading(channel, true);
    event_add(channel->writable, NULL);
}
