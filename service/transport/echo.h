/* echo.h - answers a request that repeats the one before with the same bytes as then.
 *
 * Hive's JDBC driver asks for a finished statement's status before every row. Only the sequence
 * number tells those requests, and their responses, apart. An echo gives a connection nothing that
 * it was not just sent, and it soon fades, so that credentials and time-outs are looked at anew. */
#pragma once

#include "service/rpc/rpc.h"
#include "service/transport/channel.h"

/* Bytes as they crossed the socket, which end with a Thrift message. */
typedef struct {
    GByteArray *bytes;
    size_t sequence_offset;
} SkepEchoSide;

/* Starts as zeros. */
typedef struct {
    SkepEchoSide request, response;
    size_t n_taken; /* of input, since the request began */
    size_t call_length, reply_length;
    SkepStandingAnswer answer;
    int64_t fades_at; /* milliseconds; 0 until the response is known */
} SkepEcho;

void skep_echo_clear(SkepEcho *echo);

/* Between requests. Answers and consumes the channel's input, or else takes it for the beginning of
 * the next request and returns false. */
bool skep_echo_answer(SkepEcho *echo, SkepChannel *channel, const SkepDispatcher *dispatcher);
/* The request held this call, and the caller holds its reply. */
void skep_echo_note_call(SkepEcho *echo, const uint8_t *message, size_t length,
                         const SkepCaller *caller);
/* After some input was taken. If that ended a request, the channel's output is its response. */
void skep_echo_note_input(SkepEcho *echo, size_t length, const SkepChannel *channel);
/* The request at hand must not be echoed. */
void skep_echo_forget(SkepEcho *echo);
