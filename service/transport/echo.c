/* echo.c - answers a request that repeats the one before with the same bytes as then. */
#include "service/transport/echo.h"

#include "service/background.h"

#define LONGEST_ECHO 2048
#define ECHO_MILLISECONDS 100
#define SEQUENCE_SIZE sizeof(int32_t)

void skep_echo_clear(SkepEcho *echo)
{
    g_clear_pointer(&echo->request.bytes, g_byte_array_unref);
    g_clear_pointer(&echo->response.bytes, g_byte_array_unref);
}

void skep_echo_forget(SkepEcho *echo)
{
    if (echo->request.bytes != NULL)
        g_byte_array_set_size(echo->request.bytes, 0);
    echo->n_taken = echo->call_length = 0;
    echo->fades_at = 0;
}

static uint8_t *resize(SkepEchoSide *side, size_t length)
{
    if (side->bytes == NULL)
        side->bytes = g_byte_array_new();
    return g_byte_array_set_size(side->bytes, length)->data;
}

static bool is_repeated(const SkepEchoSide *request, const uint8_t *input, size_t length)
{
    size_t rest = request->sequence_offset + SEQUENCE_SIZE;
    return length == request->bytes->len &&
           memcmp(input, request->bytes->data, request->sequence_offset) == 0 &&
           memcmp(input + rest, request->bytes->data + rest, length - rest) == 0;
}

bool skep_echo_answer(SkepEcho *echo, SkepChannel *channel, const SkepDispatcher *dispatcher)
{
    size_t length = 0;
    const uint8_t *input = skep_channel_input(channel, &length);
    if (echo->fades_at != 0 && is_repeated(&echo->request, input, length) &&
        skep_monotonic_milliseconds() < echo->fades_at &&
        skep_rpc_answer_stands(dispatcher, &echo->answer)) {
        GByteArray *response = echo->response.bytes;
        memcpy(response->data + echo->response.sequence_offset,
               input + echo->request.sequence_offset, SEQUENCE_SIZE);
        skep_channel_send(channel, response->data, response->len);
        skep_channel_consume(channel, length);
        return true;
    }
    skep_echo_forget(echo);
    if (length <= LONGEST_ECHO)
        memcpy(resize(&echo->request, length), input, length);
    return false;
}

void skep_echo_note_call(SkepEcho *echo, const uint8_t *message, size_t length,
                         const SkepCaller *caller)
{
    const GByteArray *request = echo->request.bytes;
    if (!caller->standing.exists || request == NULL || request->len < length ||
        memcmp(request->data + request->len - length, message, length) != 0)
        return;
    echo->call_length = length;
    echo->reply_length = evbuffer_get_length(caller->reply);
    echo->answer = caller->standing;
}

static void find_sequence(SkepEchoSide *side, size_t message_length)
{
    SkepEnvelope envelope;
    size_t start = side->bytes->len - message_length;
    side->sequence_offset =
        start + skep_envelope_read(&envelope, side->bytes->data + start) - SEQUENCE_SIZE;
}

void skep_echo_note_input(SkepEcho *echo, size_t length, const SkepChannel *channel)
{
    echo->n_taken += length;
    if (echo->call_length == 0)
        return;
    size_t response_length = evbuffer_get_length(channel->output);
    if (echo->n_taken != echo->request.bytes->len || response_length > LONGEST_ECHO) {
        skep_echo_forget(echo);
        return;
    }
    evbuffer_copyout(channel->output, resize(&echo->response, response_length), response_length);
    find_sequence(&echo->request, echo->call_length);
    find_sequence(&echo->response, echo->reply_length);
    echo->call_length = 0;
    echo->fades_at = skep_monotonic_milliseconds() + ECHO_MILLISECONDS;
}
