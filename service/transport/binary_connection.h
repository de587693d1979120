/* binary_connection.h - between binary.c, which carries calls, and binary_sign_in.c, which decides
 * who may make them. */
#pragma once

#include "service/transport/connection.h"

typedef enum {
    SKEP_AWAITING_MECHANISM,
    SKEP_AWAITING_PASSWORD,
    SKEP_AWAITING_TICKET,
    SKEP_AWAITING_ASSENT, /* the client has checked the server's own token */
    SKEP_AWAITING_PROTECTION,
    SKEP_AWAITING_CALLS,
} SkepBinaryStage;

typedef struct {
    SkepConnection base;
    SkepBinaryStage stage;
    bool uses_sasl;
    SkepSaslLayer layer;

    bool is_inside_call;
    SkepScanner scanner; /* unless a call is one frame, nothing else finds its end */
    uint8_t *unwrapped;  /* the call so far, from protected frames; charged to the budget */
    size_t unwrapped_length;
} SkepBinaryConnection;

/* Gives the reason in the form that the client expects at this stage, and hangs up. */
void skep_binary_refuse(SkepBinaryConnection *self, const char *reason);

/* These lead to SKEP_AWAITING_CALLS, or to a refusal. */
void skep_binary_take_first_byte(SkepConnection *connection, uint8_t first_byte);
void skep_binary_take_admission(SkepConnection *connection, SkepAdmission *admission,
                                const GError *refusal);
SkepScanStatus skep_binary_take_handshake(SkepBinaryConnection *self, const uint8_t *input,
                                          size_t length, GError **error);
