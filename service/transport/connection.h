/* connection.h - a client's connection, whatever it speaks: its place in an event loop, its share
 * of the limits, and the turn-taking between its input and its replies.
 *
 * It is a newcomer until it has signed in. Newcomers have little time, and the oldest give way to
 * new ones, so that silent strangers keep nobody out. It has one request at a time. */
#pragma once

#include "service/auth/admission.h"
#include "service/transport/channel.h"
#include "service/transport/echo.h"
#include "service/transport/thrift_cli_service.h"

#define SKEP_TLS_NEEDED_TEXT                                                                       \
    "This port speaks only TLS, as hive.server2.use.SSL or https asks. Connect with ssl=true."
#define SKEP_NO_TLS_TEXT "This port does not speak TLS. Connect without ssl=true."

/* A subclass embeds this as its first member. */
typedef struct {
    SkepChannel channel;
    SkepCaller caller;
    SkepEventLoop *loop;
    GList link;
    bool has_spoken;
    bool is_between_calls;
    SkepEcho echo;
    SkepQuotaPlace *place; /* NULL for a newcomer */
    char *user;
    char *acts_for;

    /* It takes no input while it waits for either. */
    SkepAdmission *admission;
    SkepRpc *parked;
} SkepConnection;

struct SkepConnectionClass {
    size_t size;
    void (*init)(SkepConnection *connection);
    void (*clear)(SkepConnection *connection);
    /* It consumes nothing. */
    void (*take_first_byte)(SkepConnection *connection, uint8_t first_byte);
    /* Returns false if it needs more. */
    bool (*take_input)(SkepConnection *connection, const uint8_t *input, size_t length);
    /* After skep_connection_await(). Without a refusal, `user` has been set. */
    void (*take_admission)(SkepConnection *connection, SkepAdmission *admission,
                           const GError *refusal);
    /* Moves the caller's reply to the channel. */
    void (*send_answer)(SkepConnection *connection);
};

/* For the event loop. */

void skep_connection_accept(SkepEventLoop *loop, int socket, const struct sockaddr *peer);
void skep_connection_free(SkepConnection *connection);

/* For subclasses. */

static inline SkepGatekeeper *skep_connection_gatekeeper(const SkepConnection *connection)
{
    return connection->loop->service->gatekeeper;
}

static inline const SkepSettings *skep_connection_settings(const SkepConnection *connection)
{
    return connection->loop->dispatcher.settings;
}

static inline bool skep_connection_lacks_tls(const SkepConnection *connection)
{
    return skep_connection_gatekeeper(connection)->uses_tls && connection->channel.tls == NULL;
}

/* Takes the admission, and starts it. */
void skep_connection_await(SkepConnection *connection, SkepAdmission *admission);
/* Counts a newcomer as its user's, if the limits allow. Later calls do nothing. */
bool skep_connection_enroll(SkepConnection *connection, GError **error);
/* Starts the time in which the rest of a request must come. */
void skep_connection_expect_rest(SkepConnection *connection);
/* Makes a scanned call, and sends its answer then or later. */
void skep_connection_call(SkepConnection *connection, const uint8_t *message, size_t length);
