/* sasl_layer.c - the choice of a protection under SASL GSSAPI, and the frames that have it. */
#include "thrift/wire/sasl_layer.h"

/* An offer and a choice both begin with a byte of protections and three of a frame's length. */
#define TERMS_SIZE 4
#define LENGTH_BITS 24
#define LONGEST_FRAME ((1u << LENGTH_BITS) - 1)
/* A frame of this size is wrapped within the processor's cache. */
#define USUAL_FRAME ((size_t) 256 << 10)
#define LEAST_CAPACITY 512

const char *const skep_protection_names[] = { "auth", "auth-int", "auth-conf", NULL };

void skep_sasl_layer_clear(SkepSaslLayer *layer)
{
    skep_kerberos_free(layer->kerberos);
}

static bool encrypts(const SkepSaslLayer *layer)
{
    return layer->protection == SKEP_PROTECTION_ENCRYPTED;
}

static const char *name_of(SkepProtection protection)
{
    return skep_protection_names[g_bit_nth_msf(protection, -1)];
}

static bool write_terms(SkepSaslLayer *layer, SkepSaslStatus status, struct evbuffer *output,
                        GError **error)
{
    uint8_t terms[TERMS_SIZE];
    skep_wire_put_i32(terms, layer->protection << LENGTH_BITS |
                                 (skep_sasl_layer_protects(layer) ? LONGEST_FRAME : 0));
    skep_wire_add_byte(output, status);
    return skep_kerberos_wrap(layer->kerberos, false, terms, sizeof terms, output, error);
}

static GBytes *read_terms(SkepSaslLayer *layer, const SkepSaslMessage *message, GError **error)
{
    g_autoptr(GBytes) terms = skep_kerberos_unwrap(layer->kerberos, false, message->payload,
                                                   message->payload_length, error);
    if (terms == NULL || g_bytes_get_size(terms) >= TERMS_SIZE)
        return g_steal_pointer(&terms);
    skep_error_set(error, SKEP_ERROR_PROTOCOL_VIOLATION, SKEP_NO_SPAN,
                   "The SASL handshake is malformed.");
    return NULL;
}

static bool size_frames(SkepSaslLayer *layer, const uint8_t *terms, GError **error)
{
    if (!skep_sasl_layer_protects(layer))
        return true;
    size_t longest = (uint32_t) skep_wire_get_i32(terms) & LONGEST_FRAME;
    layer->frame_capacity =
        skep_kerberos_wrap_capacity(layer->kerberos, encrypts(layer), MIN(longest, USUAL_FRAME));
    return layer->frame_capacity >= LEAST_CAPACITY ||
           skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION,
                     "SASL frames of %zu bytes are too short to use.", longest);
}

bool skep_sasl_layer_offer(SkepSaslLayer *layer, SkepProtection protection, struct evbuffer *output,
                           GError **error)
{
    layer->protection = protection;
    return write_terms(layer, SKEP_SASL_OK, output, error);
}

bool skep_sasl_layer_take_choice(SkepSaslLayer *layer, const SkepSaslMessage *choice,
                                 char **acts_for, GError **error)
{
    g_autoptr(GBytes) bytes = read_terms(layer, choice, error);
    if (bytes == NULL)
        return false;
    size_t length = 0;
    const uint8_t *terms = g_bytes_get_data(bytes, &length);
    if (terms[0] != layer->protection)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "hive.server2.thrift.sasl.qop asks for the protection %s.",
                         name_of(layer->protection));
    *acts_for = g_strndup((const char *) terms + TERMS_SIZE, length - TERMS_SIZE);
    return size_frames(layer, terms, error);
}

bool skep_sasl_layer_choose(SkepSaslLayer *layer, SkepProtection acceptable,
                            const SkepSaslMessage *offer, struct evbuffer *output, GError **error)
{
    g_autoptr(GBytes) bytes = read_terms(layer, offer, error);
    if (bytes == NULL)
        return false;
    const uint8_t *terms = g_bytes_get_data(bytes, NULL);
    if ((terms[0] & acceptable) == 0)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "The server does not offer the protection %s.", name_of(acceptable));
    layer->protection = 1 << g_bit_nth_msf(terms[0] & acceptable, -1);
    return size_frames(layer, terms, error) &&
           write_terms(layer, SKEP_SASL_COMPLETE, output, error);
}

bool skep_sasl_layer_write(SkepSaslLayer *layer, struct evbuffer *output, struct evbuffer *message,
                           GError **error)
{
    if (!skep_sasl_layer_protects(layer))
        skep_sasl_write_frame(output, message);
    while (evbuffer_get_length(message) > 0) {
        size_t length = MIN(evbuffer_get_length(message), layer->frame_capacity);
        if (!skep_kerberos_wrap(layer->kerberos, encrypts(layer),
                                evbuffer_pullup(message, (ev_ssize_t) length), length, output,
                                error))
            return false;
        evbuffer_drain(message, length);
    }
    return true;
}

GBytes *skep_sasl_layer_unwrap(SkepSaslLayer *layer, const SkepSaslMessage *frame, GError **error)
{
    return skep_kerberos_unwrap(layer->kerberos, encrypts(layer), frame->payload,
                                frame->payload_length, error);
}
