/* protobuf.c - the Protocol Buffers encoding, in which ORC describes itself. */
#include "storage/formats/orc/protobuf.h"

typedef enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
} WireType;

bool skep_proto_next(ProtoMessage *message)
{
    SkepInput *input = &message->input;
    if (input->next == input->end)
        return false;
    uint64_t key = skep_input_varint(input);
    WireType type = key & 7;
    message->id = key >> 3;
    message->number = 0;
    message->bytes = (SkepInput){ 0 };
    if (type == WIRE_VARINT)
        message->number = skep_input_varint(input);
    else if (type == WIRE_FIXED64 || type == WIRE_FIXED32)
        message->number = skep_input_fixed(input, type == WIRE_FIXED64 ? 8 : 4);
    else if (type == WIRE_BYTES)
        message->bytes = skep_input_take(input, skep_input_varint(input));
    else
        skep_input_fail(input);
    *message->failed |= input->failed;
    return !input->failed;
}

void skep_proto_put_number(SkepBytes *message, unsigned id, uint64_t number)
{
    skep_bytes_append_varint(message, id << 3 | WIRE_VARINT);
    skep_bytes_append_varint(message, number);
}

void skep_proto_put_bytes(SkepBytes *message, unsigned id, const void *bytes, size_t size)
{
    skep_bytes_append_varint(message, id << 3 | WIRE_BYTES);
    skep_bytes_append_varint(message, size);
    skep_bytes_append(message, bytes, size);
}

void skep_proto_put_text(SkepBytes *message, unsigned id, const char *text)
{
    skep_proto_put_bytes(message, id, text, strlen(text));
}

void skep_proto_put_child(SkepBytes *message, unsigned id, SkepBytes *child)
{
    skep_proto_put_bytes(message, id, child->data, child->size);
    child->size = 0;
}
