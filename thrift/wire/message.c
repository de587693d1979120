/* message.c - envelopes, and a Thrift transport that reads through a cursor. */
#include "thrift/wire/message.h"

#include <thrift/c_glib/protocol/thrift_binary_protocol.h>
#include <thrift/c_glib/transport/thrift_transport.h>

#define STRICT_VERSION 0x80010000U

typedef struct {
    ThriftTransport parent;
    const uint8_t *next;
    const uint8_t *end;
    struct evbuffer *output;
} SkepCursorTransport;

typedef ThriftTransportClass SkepCursorTransportClass;

struct SkepMessageCodec {
    SkepCursorTransport *transport;
    ThriftProtocol *protocol;
};

G_DEFINE_TYPE(SkepCursorTransport, skep_cursor_transport, THRIFT_TYPE_TRANSPORT)

static gboolean cursor_has_bytes(ThriftTransport *transport, glong length, GError **error)
{
    const SkepCursorTransport *cursor = (SkepCursorTransport *) transport;
    return length <= cursor->end - cursor->next ||
           skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "it is cut short");
}

static gint32 cursor_read(ThriftTransport *transport, gpointer bytes, guint32 length,
                          GError **error)
{
    SkepCursorTransport *cursor = (SkepCursorTransport *) transport;
    if (!cursor_has_bytes(transport, length, error))
        return -1;
    memcpy(bytes, cursor->next, length);
    cursor->next += length;
    return (gint32) length;
}

static gboolean cursor_write(ThriftTransport *transport, gpointer bytes, guint32 length,
                             GError **error)
{
    return length == 0 ||
           evbuffer_add(((SkepCursorTransport *) transport)->output, bytes, length) == 0;
}

static void skep_cursor_transport_class_init(SkepCursorTransportClass *class)
{
    class->read = cursor_read;
    class->read_all = cursor_read;
    class->write = cursor_write;
    class->checkReadBytesAvailable = cursor_has_bytes;
}

static void skep_cursor_transport_init(SkepCursorTransport *cursor)
{
}

size_t skep_envelope_read(SkepEnvelope *envelope, const uint8_t *message)
{
    size_t name_length = skep_wire_get_i32(message + 4);
    envelope->type = message[3];
    memcpy(envelope->name, message + 8, name_length);
    envelope->name[name_length] = '\0';
    envelope->sequence = skep_wire_get_i32(message + 8 + name_length);
    return 8 + name_length + 4;
}

static void write_envelope(struct evbuffer *output, ThriftMessageType type, const char *name,
                           int32_t sequence)
{
    skep_wire_add_i32(output, STRICT_VERSION | type);
    skep_wire_add_string(output, name, strlen(name));
    skep_wire_add_i32(output, sequence);
}

void skep_message_write_exception(struct evbuffer *output, const SkepEnvelope *call,
                                  ThriftApplicationExceptionError type, const char *text)
{
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    write_envelope(output, T_EXCEPTION, call ? call->name : "", call ? call->sequence : 0);
    skep_wire_add_field(output, T_STRING, 1);
    skep_wire_add_string(output, valid_text, strlen(valid_text));
    skep_wire_add_field(output, T_I32, 2);
    skep_wire_add_i32(output, type);
    skep_wire_add_byte(output, T_STOP);
}

SkepMessageCodec *skep_message_codec_new(void)
{
    SkepMessageCodec *codec = g_new0(SkepMessageCodec, 1);
    codec->transport = g_object_new(skep_cursor_transport_get_type(), NULL);
    codec->protocol =
        g_object_new(THRIFT_TYPE_BINARY_PROTOCOL, "transport", codec->transport, NULL);
    return codec;
}

void skep_message_codec_free(SkepMessageCodec *codec)
{
    if (codec == NULL)
        return;
    g_object_unref(codec->protocol);
    g_object_unref(codec->transport);
    g_free(codec);
}

bool skep_message_codec_read(SkepMessageCodec *codec, const uint8_t *bytes, size_t length,
                             int16_t field_id, ThriftStruct *payload, GError **error)
{
    codec->transport->next = bytes;
    codec->transport->end = bytes + length;
    for (;;) {
        g_autofree char *name = NULL;
        ThriftType type = T_STOP;
        gint16 id = 0;
        if (thrift_protocol_read_field_begin(codec->protocol, &name, &type, &id, error) < 0)
            return false;
        if (type == T_STOP)
            return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "missing field");
        if (type == T_STRUCT && id == field_id)
            return thrift_struct_read(payload, codec->protocol, error) >= 0;
        if (thrift_protocol_skip(codec->protocol, type, error) < 0)
            return false;
    }
}

void skep_message_codec_write(SkepMessageCodec *codec, struct evbuffer *output,
                              const SkepEnvelope *envelope, uint8_t field_id, ThriftStruct *payload)
{
    codec->transport->output = output;
    write_envelope(output, envelope->type, envelope->name, envelope->sequence);
    skep_wire_add_field(output, T_STRUCT, field_id);
    thrift_struct_write(payload, codec->protocol, NULL);
    skep_wire_add_byte(output, T_STOP);
}

struct evbuffer *skep_message_codec_output(ThriftProtocol *protocol)
{
    return ((SkepCursorTransport *) protocol->transport)->output;
}

const uint8_t **skep_message_codec_input(ThriftProtocol *protocol)
{
    return &((SkepCursorTransport *) protocol->transport)->next;
}
