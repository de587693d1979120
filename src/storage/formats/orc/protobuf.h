/* protobuf.h - the Protocol Buffers encoding, in which ORC describes itself. */
#pragma once

#include "storage/formats/bytes.h"

/* A message being read, and its field at hand. A malformed one sets *failed and ends early. */
typedef struct {
    SkepInput input;
    bool *failed;
    uint64_t id;
    uint64_t number; /* of a field that is a number */
    SkepInput bytes; /* of one that has a length; else its `next` is NULL */
} ProtoMessage;

bool skep_proto_next(ProtoMessage *message);

/* The field at hand, as a message of its own. */
static inline ProtoMessage skep_proto_child(const ProtoMessage *message)
{
    return (ProtoMessage){ message->bytes, message->failed };
}

void skep_proto_put_number(SkepBytes *message, unsigned id, uint64_t number);
void skep_proto_put_bytes(SkepBytes *message, unsigned id, const void *bytes, size_t size);
void skep_proto_put_text(SkepBytes *message, unsigned id, const char *text);
/* Empties `child`. */
void skep_proto_put_child(SkepBytes *message, unsigned id, SkepBytes *child);
