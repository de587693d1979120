/* peer.c - a client's connection to a server of binary Thrift: without SASL, or with PLAIN or
 * GSSAPI.
 *
 * Nothing comes that was not asked for, so no bytes are left over from one reply for the next. */
#include "thrift/wire/peer.h"

struct SkepPeer {
    SkepStream *stream;
    bool uses_sasl;
    SkepSaslLayer layer;
    struct evbuffer *output;
};

/* A reply on its way in. */
typedef struct {
    SkepPeer *peer;
    GByteArray *input;
    GByteArray *unwrapped; /* for protected frames */
    SkepScanner scanner;
    SkepSaslMessage message;
} Reply;

/* Tells whether the bytes so far are whole, and then sets where the message lies. */
typedef SkepScanStatus (*Framing)(Reply *reply, GError **error);

static void clear_reply(Reply *reply)
{
    g_clear_pointer(&reply->input, g_byte_array_unref);
    g_clear_pointer(&reply->unwrapped, g_byte_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, clear_reply)

static SkepScanStatus find_handshake(Reply *reply, GError **error)
{
    return skep_sasl_read_handshake(reply->input->data, reply->input->len, &reply->message, error);
}

static SkepScanStatus find_frame(Reply *reply, GError **error)
{
    return skep_sasl_read_frame(SKEP_REPLY_LIMITS, reply->input->data, reply->input->len,
                                &reply->message, error);
}

static SkepScanStatus scan(Reply *reply, const GByteArray *bytes, GError **error)
{
    SkepScanStatus status = skep_scanner_scan(&reply->scanner, bytes->data, bytes->len, error);
    reply->message = (SkepSaslMessage){ bytes->data, reply->scanner.offset };
    return status;
}

static SkepScanStatus find_bare_message(Reply *reply, GError **error)
{
    return scan(reply, reply->input, error);
}

static SkepScanStatus find_protected_message(Reply *reply, GError **error)
{
    if (reply->unwrapped == NULL)
        reply->unwrapped = g_byte_array_new();
    SkepScanStatus status;
    while ((status = find_frame(reply, error)) == SKEP_SCAN_COMPLETE) {
        g_autoptr(GBytes) part =
            skep_sasl_layer_unwrap(&reply->peer->layer, &reply->message, error);
        if (part == NULL)
            return SKEP_SCAN_MALFORMED;
        g_byte_array_append(reply->unwrapped, g_bytes_get_data(part, NULL), g_bytes_get_size(part));
        g_byte_array_remove_range(reply->input, 0, reply->message.length);
    }
    return status == SKEP_SCAN_MALFORMED ? status : scan(reply, reply->unwrapped, error);
}

static bool read_reply(SkepPeer *peer, Framing framing, Reply *reply, GError **error)
{
    clear_reply(reply);
    *reply = (Reply){ peer, g_byte_array_new() };
    skep_scanner_init(&reply->scanner, SKEP_REPLY_LIMITS);
    SkepScanStatus progress = SKEP_SCAN_INCOMPLETE;
    while (progress == SKEP_SCAN_INCOMPLETE && skep_stream_read(peer->stream, reply->input, error))
        progress = framing(reply, error);
    return progress == SKEP_SCAN_COMPLETE;
}

/* Sends the output, and reads the server's next step of the handshake. */
static bool exchange(SkepPeer *peer, SkepSaslStatus expected, Reply *reply, GError **error)
{
    if (!skep_stream_write(peer->stream, peer->output, error) ||
        !read_reply(peer, find_handshake, reply, error))
        return false;
    return reply->message.status == expected ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The server refused the connection: %.*s",
                     (int) reply->message.payload_length, (const char *) reply->message.payload);
}

static bool sign_in_by_password(SkepPeer *peer, const SkepPeerOptions *options, GError **error)
{
    g_autoptr(GString) credentials = g_string_new(NULL);
    g_string_append(g_string_append_c(credentials, '\0'), options->user);
    g_string_append(g_string_append_c(credentials, '\0'), options->password);
    skep_sasl_write_handshake(peer->output, SKEP_SASL_START, "PLAIN");
    skep_wire_add_byte(peer->output, SKEP_SASL_COMPLETE);
    skep_wire_add_string(peer->output, credentials->str, credentials->len);
    g_auto(Reply) reply = { 0 };
    return exchange(peer, SKEP_SASL_COMPLETE, &reply, error);
}

static bool sign_in_by_ticket(SkepPeer *peer, const SkepPeerOptions *options, GError **error)
{
    SkepKerberos *kerberos = peer->layer.kerberos =
        skep_kerberos_new_client(&options->kerberos, options->host, SKEP_KERBEROS_IN_SASL, error);
    if (kerberos == NULL)
        return false;
    skep_sasl_write_handshake(peer->output, SKEP_SASL_START, "GSSAPI");
    g_auto(Reply) reply = { 0 };
    while (!skep_kerberos_is_established(kerberos)) {
        g_autoptr(GBytes) token = skep_kerberos_step(kerberos, reply.message.payload,
                                                     reply.message.payload_length, error);
        if (token == NULL)
            return false;
        skep_sasl_write_token(peer->output, token);
        if (!exchange(peer, SKEP_SASL_OK, &reply, error))
            return false;
    }
    SkepProtection wanted = options->protection != 0 ? options->protection : SKEP_PROTECTION_ANY;
    return skep_sasl_layer_choose(&peer->layer, wanted, &reply.message, peer->output, error) &&
           exchange(peer, SKEP_SASL_COMPLETE, &reply, error);
}

SkepPeer *skep_peer_open(const SkepPeerOptions *options, GError **error)
{
    g_autoptr(SkepPeer) peer = g_new0(SkepPeer, 1);
    peer->output = evbuffer_new();
    peer->uses_sasl = options->sasl != SKEP_PEER_NO_SASL;
    peer->stream = skep_stream_open(options->host, options->port, &options->tls,
                                    options->login_timeout_milliseconds, error);
    if (peer->stream == NULL ||
        (options->sasl == SKEP_PEER_PLAIN && !sign_in_by_password(peer, options, error)) ||
        (options->sasl == SKEP_PEER_GSSAPI && !sign_in_by_ticket(peer, options, error)))
        return NULL;
    skep_stream_set_timeout(peer->stream, options->timeout_milliseconds);
    return g_steal_pointer(&peer);
}

void skep_peer_free(SkepPeer *peer)
{
    if (peer == NULL)
        return;
    skep_stream_free(peer->stream);
    skep_sasl_layer_clear(&peer->layer);
    evbuffer_free(peer->output);
    g_free(peer);
}

bool skep_peer_send(SkepPeer *peer, struct evbuffer *message, GError **error)
{
    if (!peer->uses_sasl)
        return skep_stream_write(peer->stream, message, error);
    return skep_sasl_layer_write(&peer->layer, peer->output, message, error) &&
           skep_stream_write(peer->stream, peer->output, error);
}

GBytes *skep_peer_receive(SkepPeer *peer, GError **error)
{
    Framing framing = peer->uses_sasl ? find_frame : find_bare_message;
    if (skep_sasl_layer_protects(&peer->layer))
        framing = find_protected_message;
    g_auto(Reply) reply = { 0 };
    if (!read_reply(peer, framing, &reply, error))
        return NULL;
    GByteArray *holder = reply.unwrapped != NULL ? reply.unwrapped : reply.input;
    return g_bytes_new_with_free_func(reply.message.payload, reply.message.payload_length,
                                      (GDestroyNotify) g_byte_array_unref,
                                      g_byte_array_ref(holder));
}

bool skep_peer_has_ended(const SkepPeer *peer)
{
    return skep_stream_has_ended(peer->stream);
}
