/* wire_target.c - takes bytes as the binary port does: SASL, frames, the scanner and the request.
 */
#include "service/rpc/handlers.h"
#include "thrift/wire/sasl.h"
#include "unit/targets/targets.h"

#define REQUEST_FIELD 1

static const SkepScanLimits limits = { .max_bytes = 1 << 20, .max_values = 1000 };

static SkepScanStatus scan_in_steps(SkepScanner *scanner, const uint8_t *bytes, size_t length,
                                    size_t step)
{
    SkepScanStatus status = SKEP_SCAN_INCOMPLETE;
    skep_scanner_init(scanner, limits);
    for (size_t n_come = 0; n_come < length && status == SKEP_SCAN_INCOMPLETE;) {
        n_come = MIN(n_come + step, length);
        status = skep_scanner_scan(scanner, bytes, n_come, NULL);
    }
    return status;
}

static void read_request(const uint8_t *bytes, size_t length)
{
    static SkepMessageCodec *codec; /* the library leaks a little with each, so it is kept */
    if (codec == NULL)
        codec = skep_message_codec_new();
    SkepEnvelope envelope;
    size_t start = skep_envelope_read(&envelope, bytes);
    const SkepRpcMethod *method = skep_rpc_method_find(envelope.name);
    if (method == NULL)
        return;
    g_autoptr(GError) error = NULL;
    ThriftStruct *request = g_object_new(method->request_type(), NULL);
    skep_message_codec_read(codec, bytes + start, length - start, REQUEST_FIELD, request, &error);
    g_object_unref(request);
}

static void read_message(const uint8_t *bytes, size_t length)
{
    SkepScanner at_once;
    SkepScanner bytewise;
    SkepScanStatus status = scan_in_steps(&at_once, bytes, length, length);
    g_assert_cmpint(scan_in_steps(&bytewise, bytes, length, 1), ==, status);
    if (status != SKEP_SCAN_COMPLETE)
        return;
    g_assert_cmpuint(bytewise.offset, ==, at_once.offset);
    g_autofree uint8_t *exact = g_memdup2(bytes, at_once.offset); /* for ASan to guard its end */
    read_request(exact, at_once.offset);
}

void skep_fuzz_wire(SkepTestEngine *engine, const uint8_t *bytes, size_t length)
{
    read_message(bytes, length);
    SkepSaslMessage message;
    while (skep_sasl_read_handshake(bytes, length, &message, NULL) == SKEP_SCAN_COMPLETE) {
        g_auto(SkepSaslPlain) plain = { 0 };
        skep_sasl_read_plain(&message, &plain, NULL);
        g_assert_cmpuint(message.length, <=, length);
        bytes += message.length;
        length -= message.length;
    }
    if (skep_sasl_read_frame(limits, bytes, length, &message, NULL) == SKEP_SCAN_COMPLETE)
        read_message(message.payload, message.payload_length);
}
