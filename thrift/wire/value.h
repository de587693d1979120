/* value.h - messages of the binary protocol as trees of values, without generated structs.
 *
 * A tree keeps the fields that its reader does not know, so a client can send back an object with
 * one field changed and lose nothing that a newer server put there. Values are immutable, and small
 * enough to pass around; what they point to lives in an arena. */
#pragma once

#include "base/arena.h"
#include "thrift/wire/message.h"

typedef struct SkepWireValue SkepWireValue;

/* A zeroed one is absent: it has no fields or items, and is left out of a struct. */
struct SkepWireValue {
    uint8_t type;             /* a ThriftType */
    uint8_t element_types[2]; /* a map's items alternate between keys and values */
    int16_t id;               /* as a field of a struct */
    int64_t number;           /* of a DOUBLE, its bits */
    const char *text;         /* NULL unless it is a STRING; ends with a NUL after `number` bytes */
    const SkepWireValue *items;
    size_t n_items;
};

static inline bool skep_wire_is_present(SkepWireValue value)
{
    return value.type != T_STOP;
}

/* Absent for a NULL text, which is not copied. */
SkepWireValue skep_wire_text(int16_t id, const char *text);
SkepWireValue skep_wire_number(int16_t id, ThriftType type, int64_t number);
/* It lends `items`. */
SkepWireValue skep_wire_list(int16_t id, ThriftType element, const SkepWireValue *items, size_t n);
SkepWireValue skep_wire_texts(SkepArena *arena, int16_t id, const char *const *texts, size_t n);
SkepWireValue skep_wire_struct(SkepArena *arena, int16_t id, const SkepWireValue *fields, size_t n);
#define SKEP_WIRE_STRUCT(arena, id, ...)                                                           \
    skep_wire_struct(arena, id, (SkepWireValue[]){ __VA_ARGS__ },                                  \
                     sizeof((SkepWireValue[]){ __VA_ARGS__ }) / sizeof(SkepWireValue))

SkepWireValue skep_wire_as_field(int16_t id, SkepWireValue value);
SkepWireValue skep_wire_field(SkepWireValue parent, int16_t id);
/* The struct `changes`, with those fields of `base` that it does not have. */
SkepWireValue skep_wire_merge(SkepArena *arena, SkepWireValue base, SkepWireValue changes);

void skep_wire_write_message(struct evbuffer *output, ThriftMessageType type, const char *name,
                             SkepWireValue body);
/* Scans the message first. */
bool skep_wire_read_message(SkepArena *arena, const uint8_t *bytes, size_t length,
                            SkepEnvelope *envelope, SkepWireValue *body, GError **error);
