/* message.h - a message's envelope, and the generated structs inside it.
 *
 * A codec stands in for Thrift's memory buffer, which takes quadratic time to read and never
 * returns from a short message. It belongs to one thread. */
#pragma once

#include <thrift/c_glib/thrift_application_exception.h>
#include <thrift/c_glib/thrift_struct.h>

#include "thrift/wire/bytes.h"
#include "thrift/wire/scanner.h"

typedef struct {
    ThriftMessageType type;
    char name[SKEP_SCAN_MAX_NAME_LENGTH + 1];
    int32_t sequence;
} SkepEnvelope;

/* Of a message that has been scanned. Returns where its struct begins. */
size_t skep_envelope_read(SkepEnvelope *envelope, const uint8_t *message);

/* A whole reply to `call` that says why it was not made. `call` is NULL if it could not be read. */
void skep_message_write_exception(struct evbuffer *output, const SkepEnvelope *call,
                                  ThriftApplicationExceptionError type, const char *text);

typedef struct SkepMessageCodec SkepMessageCodec;

SkepMessageCodec *skep_message_codec_new(void);
void skep_message_codec_free(SkepMessageCodec *codec);

/* Fills `payload` from the field `field_id` of a scanned message's struct: 1 in a call, and 0 in a
 * reply. It fails if that field, or a required one inside it, is missing. */
bool skep_message_codec_read(SkepMessageCodec *codec, const uint8_t *bytes, size_t length,
                             int16_t field_id, ThriftStruct *payload, GError **error);
/* Appends a whole message whose struct has that one field. */
void skep_message_codec_write(SkepMessageCodec *codec, struct evbuffer *output,
                              const SkepEnvelope *envelope, uint8_t field_id,
                              ThriftStruct *payload);

/* For a struct's own `read` and `write` methods: the cursor in the message, and where bytes go. */
const uint8_t **skep_message_codec_input(ThriftProtocol *protocol);
struct evbuffer *skep_message_codec_output(ThriftProtocol *protocol);
