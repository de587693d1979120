/* bytes.h - the binary protocol's big-endian numbers, for code that reads or writes it directly. */
#pragma once

#include <event2/buffer.h>
#include <thrift/c_glib/protocol/thrift_protocol.h>

#include "base/compiler.h"

static inline int32_t skep_wire_get_i32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return (int32_t) GUINT32_FROM_BE(value);
}

static inline void skep_wire_put_i32(uint8_t *bytes, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    memcpy(bytes, &value, sizeof value);
}

static inline void skep_wire_add_byte(struct evbuffer *output, uint8_t value)
{
    evbuffer_add(output, &value, sizeof value);
}

static inline void skep_wire_add_i32(struct evbuffer *output, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    evbuffer_add(output, &value, sizeof value);
}

static inline void skep_wire_add_i64(struct evbuffer *output, uint64_t value)
{
    value = GUINT64_TO_BE(value);
    evbuffer_add(output, &value, sizeof value);
}

static inline void skep_wire_add_string(struct evbuffer *output, const void *bytes, size_t length)
{
    skep_wire_add_i32(output, length);
    evbuffer_add(output, bytes, length);
}

static inline void skep_wire_add_field(struct evbuffer *output, ThriftType type, uint8_t id)
{
    const uint8_t header[] = { type, 0, id };
    evbuffer_add(output, header, sizeof header);
}

static inline void skep_wire_add_list(struct evbuffer *output, ThriftType element, size_t length)
{
    skep_wire_add_byte(output, element);
    skep_wire_add_i32(output, length);
}
