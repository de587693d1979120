/* binary_sign_in.c - who is calling on the binary port: without SASL, or by PLAIN or GSSAPI.
 *
 * The client's first byte tells whether it uses SASL. Its Unix account is checked before anything
 * more is read, or else its password or ticket before any call. */
#include "service/transport/binary_connection.h"

static struct evbuffer *output_of(SkepBinaryConnection *self)
{
    return self->base.channel.output;
}

static SkepProof proof_for(const SkepBinaryConnection *self)
{
    return skep_connection_gatekeeper(&self->base)->proof;
}

static void await_calls(SkepBinaryConnection *self)
{
    g_autoptr(GError) error = NULL;
    if (!skep_connection_enroll(&self->base, &error)) {
        skep_binary_refuse(self, error->message);
        return;
    }
    if (self->uses_sasl)
        skep_sasl_write_handshake(output_of(self), SKEP_SASL_COMPLETE, "");
    self->stage = SKEP_AWAITING_CALLS;
    skep_channel_clear_deadline(&self->base.channel);
}

static void refuse_other_protocol(SkepBinaryConnection *self, uint8_t first_byte)
{
    const char *reason = first_byte == SKEP_FIRST_BYTE_OF_TLS
                             ? SKEP_NO_TLS_TEXT
                             : "This port speaks binary Thrift, not HTTP. Connect without "
                               "transportMode=http, or to the port that --http-port opens.";
    g_message("Refused a connection. %s", reason);
    evbuffer_add_printf(output_of(self),
                        "HTTP/1.1 400 Binary Thrift Port\r\nContent-Type: text/plain\r\n"
                        "Content-Length: %zu\r\nConnection: close\r\n\r\n%s\n",
                        strlen(reason) + 1, reason);
    skep_channel_hang_up(&self->base.channel);
}

void skep_binary_take_first_byte(SkepConnection *connection, uint8_t first_byte)
{
    SkepBinaryConnection *self = (SkepBinaryConnection *) connection;
    SkepGatekeeper *gatekeeper = skep_connection_gatekeeper(connection);
    self->uses_sasl = first_byte == SKEP_SASL_START;
    if (!self->uses_sasl && first_byte != SKEP_FIRST_BYTE_OF_MESSAGE)
        refuse_other_protocol(self, first_byte);
    else if (skep_connection_lacks_tls(connection))
        skep_binary_refuse(self, SKEP_TLS_NEEDED_TEXT);
    else if (!self->uses_sasl && skep_gatekeeper_has_sign_in(gatekeeper))
        skep_binary_refuse(self, "hive.server2.authentication asks for a sign-in, which needs "
                                 "SASL. Connect without auth=noSasl.");
    else if (gatekeeper->proof == SKEP_PROOF_ACCOUNT)
        skep_connection_await(connection,
                              skep_admission_by_account(gatekeeper, connection->channel.socket));
    else if (!self->uses_sasl)
        await_calls(self);
}

static bool offer_protection(SkepBinaryConnection *self, GError **error)
{
    self->stage = SKEP_AWAITING_PROTECTION;
    return skep_sasl_layer_offer(&self->layer,
                                 skep_tickets_protection(skep_connection_settings(&self->base)),
                                 output_of(self), error);
}

static void answer_ticket(SkepBinaryConnection *self, SkepTicket *ticket)
{
    self->layer.kerberos = g_steal_pointer(&ticket->kerberos);
    g_autoptr(GError) error = NULL;
    if (g_bytes_get_size(ticket->reply) > 0) {
        self->stage = SKEP_AWAITING_ASSENT;
        skep_sasl_write_token(output_of(self), ticket->reply);
    } else if (!offer_protection(self, &error)) {
        skep_binary_refuse(self, error->message);
    }
}

void skep_binary_take_admission(SkepConnection *connection, SkepAdmission *admission,
                                const GError *refusal)
{
    SkepBinaryConnection *self = (SkepBinaryConnection *) connection;
    if (refusal != NULL)
        skep_binary_refuse(self, refusal->message);
    else if (proof_for(self) == SKEP_PROOF_TICKET)
        answer_ticket(self, skep_admission_get_ticket(admission));
    else if (proof_for(self) == SKEP_PROOF_PASSWORD || !self->uses_sasl)
        await_calls(self);
}

static bool take_mechanism(SkepBinaryConnection *self, const SkepSaslMessage *message,
                           GError **error)
{
    bool takes_tickets = proof_for(self) == SKEP_PROOF_TICKET;
    g_autofree char *mechanism =
        g_strndup((const char *) message->payload, message->payload_length);
    self->stage = takes_tickets ? SKEP_AWAITING_TICKET : SKEP_AWAITING_PASSWORD;
    return strcmp(mechanism, takes_tickets ? "GSSAPI" : "PLAIN") == 0 ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "Unsupported mechanism type %.32s. hive.server2.authentication asks for %s.",
                     g_str_is_ascii(mechanism) ? mechanism : "",
                     takes_tickets ? "Kerberos: add the server's principal to the URL" : "PLAIN");
}

static bool take_password(SkepBinaryConnection *self, const SkepSaslMessage *message,
                          GError **error)
{
    SkepConnection *connection = &self->base;
    g_auto(SkepSaslPlain) plain = { 0 };
    if (!skep_sasl_read_plain(message, &plain, error))
        return false;
    if (*plain.acts_for != '\0' && strcmp(plain.acts_for, plain.user) != 0)
        connection->acts_for = g_steal_pointer(&plain.acts_for);

    if (proof_for(self) == SKEP_PROOF_PASSWORD) {
        SkepCredentials given = { plain.user, plain.password, connection->channel.host };
        skep_connection_await(
            connection, skep_admission_by_password(skep_connection_gatekeeper(connection), &given));
        return true;
    }
    if (proof_for(self) == SKEP_PROOF_NONE)
        connection->user = g_steal_pointer(&plain.user);
    await_calls(self);
    return true;
}

static void take_ticket(SkepConnection *connection, const SkepSaslMessage *message)
{
    skep_connection_await(
        connection, skep_admission_by_ticket(skep_connection_gatekeeper(connection),
                                             SKEP_KERBEROS_IN_SASL, message->payload,
                                             message->payload_length, connection->channel.host));
}

static bool take_protection(SkepBinaryConnection *self, const SkepSaslMessage *message,
                            GError **error)
{
    g_autofree char *acts_for = NULL;
    if (!skep_sasl_layer_take_choice(&self->layer, message, &acts_for, error))
        return false;
    if (*acts_for != '\0' &&
        strcmp(acts_for, skep_kerberos_client_principal(self->layer.kerberos)) != 0)
        self->base.acts_for = g_steal_pointer(&acts_for);
    await_calls(self);
    return true;
}

static bool take_step(SkepBinaryConnection *self, const SkepSaslMessage *message, GError **error)
{
    if (self->stage == SKEP_AWAITING_MECHANISM)
        return take_mechanism(self, message, error);
    if (message->status != SKEP_SASL_OK && message->status != SKEP_SASL_COMPLETE)
        return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "The SASL handshake was given up.");
    switch (self->stage) {
    case SKEP_AWAITING_PASSWORD:
        return take_password(self, message, error);
    case SKEP_AWAITING_TICKET:
        take_ticket(&self->base, message);
        return true;
    case SKEP_AWAITING_ASSENT:
        return offer_protection(self, error);
    default:
        return take_protection(self, message, error);
    }
}

SkepScanStatus skep_binary_take_handshake(SkepBinaryConnection *self, const uint8_t *input,
                                          size_t length, GError **error)
{
    SkepSaslMessage message;
    SkepScanStatus status = skep_sasl_read_handshake(input, length, &message, error);
    if (status != SKEP_SCAN_COMPLETE)
        return status;
    bool taken = take_step(self, &message, error);
    skep_channel_consume(&self->base.channel, message.length);
    return taken ? SKEP_SCAN_COMPLETE : SKEP_SCAN_MALFORMED;
}
