/* rpc.h - one call of TCLIService, from a scanned message to the bytes of its reply.
 *
 * A call belongs to the event loop that received it. One that must wait is parked: it watches its
 * operation, and its handler runs again whenever that changes, until it has an answer. */
#pragma once

#include <event2/event.h>

#include "service/cli_service.h"
#include "thrift/wire/message.h"

/* One for each event loop. */
typedef struct {
    SkepCliService *cli;
    const SkepSettings *settings;
    struct event_base *base;
    SkepMessageCodec *codec;
} SkepDispatcher;

/* The same call gets the same reply for as long as this operation has this status. */
typedef struct {
    bool exists;
    SkepHandle operation;
    SkepOperationStatus status;
} SkepStandingAnswer;

/* The transport's side of a call. It must last until the call is answered or abandoned. */
typedef struct SkepCaller {
    const char *user; /* as the transport learnt it, or NULL */
    const char *address;
    bool is_verified;     /* by account, password or ticket; then only its own handles work */
    const char *acts_for; /* if the transport was asked for another user's name */
    GArray *sessions;     /* if set, the handles of the open sessions that this caller opened */
    struct evbuffer *reply;
    SkepStandingAnswer standing;                 /* of that reply */
    void (*answered)(struct SkepCaller *caller); /* for a call that was parked */
} SkepCaller;

typedef struct SkepRpc SkepRpc;

/* Returns NULL if caller->reply holds the answer already, and otherwise the parked call. */
SkepRpc *skep_rpc_dispatch(SkepDispatcher *dispatcher, SkepCaller *caller, const uint8_t *message,
                           size_t length);
bool skep_rpc_answer_stands(const SkepDispatcher *dispatcher, const SkepStandingAnswer *answer);
/* Frees a parked call whose caller is gone. */
void skep_rpc_abandon(SkepRpc *rpc);
