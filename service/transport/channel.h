/* channel.h - a non-blocking socket with a buffer each way. It belongs to one event loop.
 *
 * libevent's bufferevent reads 4 KB at a time, and writes only on the loop's next turn. JDBC makes
 * a call for every row, so a channel writes at once, and keeps its input in one piece to be read
 * in place. */
#pragma once

#include <event2/buffer.h>
#include <event2/event.h>

#include "base/compiler.h"

typedef struct SkepChannel SkepChannel;

struct SkepChannel {
    /* Input has come, or the output has all gone. It may free the channel. */
    void (*ready)(SkepChannel *channel);
    /* The peer is gone, or memory is. It must free the channel. */
    void (*broken)(SkepChannel *channel);

    int socket;
    struct evbuffer *output;
    struct event *readable, *writable;
    uint8_t *input;
    size_t input_start, input_end;
};

/* Takes the socket. The caller sets the two callbacks. */
void skep_channel_open(SkepChannel *channel, struct event_base *base, int socket);
void skep_channel_close(SkepChannel *channel);

static inline const uint8_t *skep_channel_input(const SkepChannel *channel, size_t *length)
{
    *length = channel->input_end - channel->input_start;
    return channel->input + channel->input_start;
}

void skep_channel_consume(SkepChannel *channel, size_t length);
/* A channel that does not want input still reads a little, and so notices the peer's end. */
void skep_channel_want_input(SkepChannel *channel, bool wanted);
/* Returns whether all the output has gone. If not, `ready` or `broken` follows. */
bool skep_channel_flush(SkepChannel *channel);
