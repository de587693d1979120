/* sasl.c - the messages of Thrift's SASL handshake, and the frames that follow it. */
#include "thrift/wire/sasl.h"

#define HANDSHAKE_HEADER_SIZE 5
#define FRAME_HEADER_SIZE 4
#define MAX_HANDSHAKE_PAYLOAD ((uint32_t) 64 << 10)

SkepScanStatus skep_sasl_read_handshake(const uint8_t *bytes, size_t length,
                                        SkepSaslMessage *message, GError **error)
{
    if (length < HANDSHAKE_HEADER_SIZE)
        return SKEP_SCAN_INCOMPLETE;
    size_t payload_length = (uint32_t) skep_wire_get_i32(bytes + 1);
    if (bytes[0] < SKEP_SASL_START || bytes[0] > SKEP_SASL_COMPLETE ||
        payload_length > MAX_HANDSHAKE_PAYLOAD) {
        skep_error_set(error, SKEP_ERROR_PROTOCOL_VIOLATION, SKEP_NO_SPAN,
                       "The SASL handshake is malformed.");
        return SKEP_SCAN_MALFORMED;
    }
    *message = (SkepSaslMessage){
        .payload = bytes + HANDSHAKE_HEADER_SIZE,
        .payload_length = payload_length,
        .length = HANDSHAKE_HEADER_SIZE + payload_length,
        .status = bytes[0],
    };
    return message->length <= length ? SKEP_SCAN_COMPLETE : SKEP_SCAN_INCOMPLETE;
}

SkepScanStatus skep_sasl_read_frame(SkepScanLimits limits, const uint8_t *bytes, size_t length,
                                    SkepSaslMessage *frame, GError **error)
{
    if (length < FRAME_HEADER_SIZE)
        return SKEP_SCAN_INCOMPLETE;
    size_t payload_length = (uint32_t) skep_wire_get_i32(bytes);
    if (!skep_scan_check_length(limits, payload_length, error))
        return SKEP_SCAN_MALFORMED;
    *frame = (SkepSaslMessage){
        .payload = bytes + FRAME_HEADER_SIZE,
        .payload_length = payload_length,
        .length = FRAME_HEADER_SIZE + payload_length,
    };
    return frame->length <= length ? SKEP_SCAN_COMPLETE : SKEP_SCAN_INCOMPLETE;
}

void skep_sasl_write_handshake(struct evbuffer *output, SkepSaslStatus status, const char *text)
{
    skep_wire_add_byte(output, status);
    skep_wire_add_string(output, text, strlen(text));
}

void skep_sasl_write_frame(struct evbuffer *output, struct evbuffer *message)
{
    skep_wire_add_i32(output, evbuffer_get_length(message));
    evbuffer_add_buffer(output, message);
}

char *skep_sasl_plain_user(const SkepSaslMessage *response, GError **error)
{
    const char *text = (const char *) response->payload;
    const char *end = text + response->payload_length;
    const char *before_user = memchr(text, '\0', end - text);
    if (before_user != NULL && memchr(before_user + 1, '\0', end - before_user - 1) != NULL)
        return g_utf8_make_valid(before_user + 1, -1);
    skep_error_set(error, SKEP_ERROR_PROTOCOL_VIOLATION, SKEP_NO_SPAN,
                   "The SASL PLAIN response does not hold a user and a password.");
    return NULL;
}
