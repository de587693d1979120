/* channel.c - a non-blocking socket with a buffer each way. */
#include "service/transport/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

/* This much is had even when queries have used up the budget, so that they can be canceled. */
#define SMALL_INPUT_SIZE ((size_t) 3 << 10)
#define UNWANTED_INPUT_SIZE ((size_t) 64 << 10)

static bool make_room_for_input(SkepChannel *channel)
{
    if (channel->input == NULL)
        channel->input = skep_buffer_new_overdrawing(NULL, SMALL_INPUT_SIZE);
    if (channel->input_end < skep_buffer_capacity(channel->input))
        return true;
    if (channel->input_start == 0)
        return skep_buffer_reserve(NULL, &channel->input, channel->input_end + 1, NULL);
    channel->input_end -= channel->input_start;
    memmove(channel->input, channel->input + channel->input_start, channel->input_end);
    channel->input_start = 0;
    return true;
}

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static void on_readable(evutil_socket_t socket, short what, void *data)
{
    SkepChannel *channel = data;
    if (!make_room_for_input(channel)) {
        g_message("Dropped a connection: its request needs more memory than is left.");
        channel->broken(channel);
        return;
    }
    size_t room = skep_buffer_capacity(channel->input) - channel->input_end;
    ssize_t length = recv(socket, channel->input + channel->input_end, room, 0);
    if (length > 0) {
        channel->input_end += length;
        channel->ready(channel);
    } else if (length == 0 || !would_block()) {
        channel->broken(channel);
    }
}

/* False if the socket is broken. */
static bool write_what_fits(SkepChannel *channel)
{
    while (evbuffer_get_length(channel->output) > 0) {
        if (evbuffer_write(channel->output, channel->socket) <= 0)
            return would_block();
    }
    return true;
}

static void on_writable(evutil_socket_t socket, short what, void *data)
{
    SkepChannel *channel = data;
    if (!write_what_fits(channel))
        channel->broken(channel);
    else if (evbuffer_get_length(channel->output) == 0)
        channel->ready(channel);
    else
        event_add(channel->writable, NULL);
}

void skep_channel_open(SkepChannel *channel, struct event_base *base, int socket)
{
    channel->socket = socket;
    channel->output = evbuffer_new();
    channel->readable = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, channel);
    channel->writable = event_new(base, socket, EV_WRITE, on_writable, channel);
    event_add(channel->readable, NULL);
}

void skep_channel_close(SkepChannel *channel)
{
    event_free(channel->readable);
    event_free(channel->writable);
    evbuffer_free(channel->output);
    skep_buffer_free(channel->input);
    close(channel->socket);
}

void skep_channel_consume(SkepChannel *channel, size_t length)
{
    channel->input_start += length;
    if (channel->input_start < channel->input_end)
        return;
    channel->input_start = channel->input_end = 0;
    if (skep_buffer_capacity(channel->input) > 2 * SMALL_INPUT_SIZE)
        g_clear_pointer(&channel->input, skep_buffer_free);
}

void skep_channel_want_input(SkepChannel *channel, bool wanted)
{
    if (wanted || channel->input_end - channel->input_start < UNWANTED_INPUT_SIZE)
        event_add(channel->readable, NULL);
    else
        event_del(channel->readable);
}

bool skep_channel_flush(SkepChannel *channel)
{
    write_what_fits(channel);
    if (evbuffer_get_length(channel->output) == 0)
        return true;
    event_add(channel->writable, NULL); /* a broken socket is writable too */
    return false;
}
