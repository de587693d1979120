/* sasl_layer.h - SASL's GSSAPI mechanism once Kerberos is established (RFC 4752): the server offers
 * protections, the client chooses one, and then every frame has it.
 *
 * A protected message may take several frames, since each side states the longest that it takes. */
#pragma once

#include "thrift/wire/kerberos.h"
#include "thrift/wire/sasl.h"

/* The bits of an offer. */
typedef enum {
    SKEP_PROTECTION_NONE = 1 << 0,
    SKEP_PROTECTION_SIGNED = 1 << 1,
    SKEP_PROTECTION_ENCRYPTED = 1 << 2,
    SKEP_PROTECTION_ANY = (1 << 3) - 1,
} SkepProtection;

/* auth, auth-int and auth-conf, in the order of the bits; ends with NULL. */
extern const char *const skep_protection_names[];

/* Zeroed, it is a layer without protection, as after PLAIN. */
typedef struct {
    SkepKerberos *kerberos; /* owned */
    SkepProtection protection;
    size_t frame_capacity;
} SkepSaslLayer;

void skep_sasl_layer_clear(SkepSaslLayer *layer);

/* The server's two steps. *acts_for, which the caller frees, is empty or the user asked for. */
bool skep_sasl_layer_offer(SkepSaslLayer *layer, SkepProtection protection, struct evbuffer *output,
                           GError **error);
bool skep_sasl_layer_take_choice(SkepSaslLayer *layer, const SkepSaslMessage *choice,
                                 char **acts_for, GError **error);
/* The client's step: the strongest of those offered that is `acceptable`. */
bool skep_sasl_layer_choose(SkepSaslLayer *layer, SkepProtection acceptable,
                            const SkepSaslMessage *offer, struct evbuffer *output, GError **error);

static inline bool skep_sasl_layer_protects(const SkepSaslLayer *layer)
{
    return layer->protection > SKEP_PROTECTION_NONE;
}

/* Moves all of `message` into frames. */
bool skep_sasl_layer_write(SkepSaslLayer *layer, struct evbuffer *output, struct evbuffer *message,
                           GError **error);
/* What a frame holds, in a layer that protects. */
GBytes *skep_sasl_layer_unwrap(SkepSaslLayer *layer, const SkepSaslMessage *frame, GError **error);
