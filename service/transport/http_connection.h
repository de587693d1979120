/* http_connection.h - a connection that speaks HTTP, to Thrift's clients or to a browser.
 *
 * A request's head is judged, and its caller admitted, before its body is read. Every refusal ends
 * the connection. */
#pragma once

#include "service/transport/connection.h"
#include "service/transport/http_request.h"

#define SKEP_THRIFT_CONTENT_TYPE "application/x-thrift"
#define SKEP_WRONG_HOST_TEXT                                                                       \
    "Without sign-in, the server answers only to localhost or a loopback address."

typedef struct SkepHttpConnection SkepHttpConnection;

typedef struct {
    SkepConnectionClass base; /* with the methods at the end */
    /* It leads to a refusal, skep_http_admit() or skep_http_await_body(). */
    void (*take_head)(SkepHttpConnection *self);
    /* It leads, then or later, to a refusal or skep_http_answer(). */
    void (*take_body)(SkepHttpConnection *self);
} SkepHttpConnectionClass;

struct SkepHttpConnection {
    SkepConnection base;
    SkepHttpRequest request;
    bool has_answered;

    /* See http_sign_in.c. */
    char *authorization; /* the Basic header that proved the user, if one did */
    int64_t authorized_until;
    GBytes *ticket_reply; /* these two are for the next response */
    bool earns_cookie;
};

static inline const char *skep_http_header(const SkepHttpConnection *self, const char *name)
{
    return skep_http_request_header(&self->request, name);
}

bool skep_http_carries_thrift(const SkepHttpConnection *self);
/* Whether the Host header can only mean this machine, and so not a web page's own name. */
bool skep_http_names_this_machine(const SkepHttpConnection *self);

void skep_http_await_body(SkepHttpConnection *self);
/* The body is the caller's reply. `headers` is whole lines, or NULL. */
void skep_http_answer(SkepHttpConnection *self, enum http_status status, const char *content_type,
                      const char *headers);
void skep_http_refuse(SkepHttpConnection *self, enum http_status status, const char *reason);
/* The same, but a Thrift client gets an exception: of an HTTP error it shows only the number. */
void skep_http_refuse_in_words(SkepHttpConnection *self, enum http_status status,
                               const char *reason);

/* In http_sign_in.c. The first leads to a refusal, or to the body with `user` set. The second adds
 * the lines that signing in asks of a response. */
void skep_http_admit(SkepHttpConnection *self);
void skep_http_add_sign_in_headers(SkepHttpConnection *self, enum http_status status);

/* For a subclass's SkepConnectionClass. */
void skep_http_connection_init(SkepConnection *connection);
void skep_http_connection_clear(SkepConnection *connection);
void skep_http_take_first_byte(SkepConnection *connection, uint8_t first_byte);
bool skep_http_take_input(SkepConnection *connection, const uint8_t *input, size_t length);
void skep_http_take_admission(SkepConnection *connection, SkepAdmission *admission,
                              const GError *refusal);
