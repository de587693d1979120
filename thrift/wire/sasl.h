/* sasl.h - the messages of Thrift's SASL handshake, and the frames that follow it. */
#pragma once

#include "thrift/wire/bytes.h"
#include "thrift/wire/scanner.h"

typedef enum {
    SKEP_SASL_START = 1,
    SKEP_SASL_OK,
    SKEP_SASL_BAD,
    SKEP_SASL_ERROR,
    SKEP_SASL_COMPLETE,
} SkepSaslStatus;

typedef struct {
    const uint8_t *payload;
    size_t payload_length;
    size_t length; /* with its header */
    SkepSaslStatus status;
} SkepSaslMessage;

/* These two look at the start of `bytes`, and lend from it. MALFORMED sets *error. */
SkepScanStatus skep_sasl_read_handshake(const uint8_t *bytes, size_t length,
                                        SkepSaslMessage *message, GError **error);
SkepScanStatus skep_sasl_read_frame(SkepScanLimits limits, const uint8_t *bytes, size_t length,
                                    SkepSaslMessage *frame, GError **error);

void skep_sasl_write_handshake(struct evbuffer *output, SkepSaslStatus status, const char *text);
/* A step of the handshake that is not its last. */
void skep_sasl_write_token(struct evbuffer *output, GBytes *token);
/* Moves all of `message` into a frame. */
void skep_sasl_write_frame(struct evbuffer *output, struct evbuffer *message);

typedef struct {
    char *acts_for; /* empty if the user acts for nobody else */
    char *user;
    char *password;
} SkepSaslPlain;

void skep_sasl_plain_clear(SkepSaslPlain *plain);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepSaslPlain, skep_sasl_plain_clear)

/* The parts are the client's bytes, which need not be UTF-8. */
bool skep_sasl_read_plain(const SkepSaslMessage *response, SkepSaslPlain *plain, GError **error);
