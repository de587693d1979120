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

void skep_sasl_write_token(struct evbuffer *output, GBytes *token)
{
    skep_wire_add_byte(output, SKEP_SASL_OK);
    skep_wire_add_string(output, g_bytes_get_data(token, NULL), g_bytes_get_size(token));
}

void skep_sasl_write_frame(struct evbuffer *output, struct evbuffer *message)
{
    skep_wire_add_i32(output, evbuffer_get_length(message));
    evbuffer_add_buffer(output, message);
}

void skep_sasl_plain_clear(SkepSaslPlain *plain)
{
    g_free(plain->acts_for);
    g_free(plain->user);
    g_free(plain->password);
}

bool skep_sasl_read_plain(const SkepSaslMessage *response, SkepSaslPlain *plain, GError **error)
{
    const char *text = (const char *) response->payload;
    const char *end = text + response->payload_length;
    const char *first_mark = memchr(text, '\0', end - text);
    const char *last_mark = memrchr(text, '\0', end - text);
    if (first_mark == last_mark || strchr(first_mark + 1, '\0') != last_mark)
        return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION,
                         "The SASL PLAIN response does not hold a user and a password.");
    plain->acts_for = g_strdup(text);
    plain->user = g_strdup(first_mark + 1);
    plain->password = g_strndup(last_mark + 1, end - last_mark - 1);
    return true;
}
