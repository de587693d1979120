/* channel.h - a non-blocking socket with a buffer each way, and perhaps TLS. It belongs to one
 * event loop.
 *
 * libevent's bufferevent reads 4 KB at a time, and writes only on the loop's next turn. JDBC makes
 * a call for every row, so a channel writes at once, and keeps its input in one piece to be read
 * in place. */
#pragma once

#include <event2/buffer.h>
#include <event2/event.h>
#include <netinet/in.h>
#include <openssl/ssl.h>

#include "base/compiler.h"

#define SKEP_FIRST_BYTE_OF_TLS 0x16
#define SKEP_FIRST_BYTE_OF_MESSAGE 0x80
/* A request gets this much even when queries have used up the budget, so they can be canceled. */
#define SKEP_SMALL_REQUEST_SIZE ((size_t) 3 << 10)

typedef struct SkepChannel SkepChannel;

struct SkepChannel {
    /* Input has come, or the output has all gone. It may free the channel. */
    void (*ready)(SkepChannel *channel);
    /* The peer is gone, or memory is, or the deadline has passed. It must free the channel. */
    void (*broken)(SkepChannel *channel);

    int socket;
    char host[INET6_ADDRSTRLEN]; /* the peer's address */
    struct evbuffer *output;
    struct event *readable, *writable, *deadline;
    uint8_t *input;
    size_t input_start, input_end;
    bool is_hanging_up;
    bool is_reading;

    SSL_CTX *tls_on_offer; /* until the first byte has come */
    SSL *tls;
    bool read_awaits_room; /* TLS must write before it can read on */
};

/* Takes the socket and the context. The caller sets the two callbacks. Given a context, the channel
 * speaks TLS if the peer begins with it, and otherwise stays plain so that the peer can be told. */
void skep_channel_open(SkepChannel *channel, struct event_base *base, int socket,
                       const struct sockaddr *peer, SSL_CTX *tls);
void skep_channel_close(SkepChannel *channel);

static inline const uint8_t *skep_channel_input(const SkepChannel *channel, size_t *length)
{
    *length = channel->input_end - channel->input_start;
    return channel->input + channel->input_start;
}

void skep_channel_consume(SkepChannel *channel, size_t length);
/* A channel that does not want input still reads a little, and so notices the peer's end. */
void skep_channel_want_input(SkepChannel *channel, bool wanted);
/* As adding to an empty `output`, but it spares the buffer if it can. */
void skep_channel_send(SkepChannel *channel, const uint8_t *bytes, size_t length);
/* Returns whether all the output has gone. If not, `ready` or `broken` follows. */
bool skep_channel_flush(SkepChannel *channel);

void skep_channel_set_deadline(SkepChannel *channel, int64_t milliseconds);
void skep_channel_clear_deadline(SkepChannel *channel);
/* Sends the output that is left and drops all input. Only `broken` follows, and not at once. */
void skep_channel_hang_up(SkepChannel *channel);
