/* value.c - messages of the binary protocol as trees of values. The scanner has checked all sizes
 * and bounded the depth before anything is read. */
#include "thrift/wire/value.h"

#define STRICT_VERSION 0x80010000U

SkepWireValue skep_wire_text(int16_t id, const char *text)
{
    if (text == NULL)
        return (SkepWireValue){ .id = id };
    return (SkepWireValue){
        .type = T_STRING, .id = id, .number = (int64_t) strlen(text), .text = text
    };
}

SkepWireValue skep_wire_number(int16_t id, ThriftType type, int64_t number)
{
    return (SkepWireValue){ .type = type, .id = id, .number = number };
}

SkepWireValue skep_wire_list(int16_t id, ThriftType element, const SkepWireValue *items, size_t n)
{
    return (SkepWireValue){ T_LIST, { element, element }, id, .items = items, .n_items = n };
}

SkepWireValue skep_wire_texts(SkepArena *arena, int16_t id, const char *const *texts, size_t n)
{
    SkepWireValue *items = skep_new_unset(arena, SkepWireValue, n);
    for (size_t i = 0; i < n; i++)
        items[i] = skep_wire_text(0, texts[i]);
    return skep_wire_list(id, T_STRING, items, n);
}

SkepWireValue skep_wire_struct(SkepArena *arena, int16_t id, const SkepWireValue *fields, size_t n)
{
    const SkepWireValue *copy = n == 0 ? NULL : skep_arena_copy(arena, fields, n * sizeof *fields);
    return (SkepWireValue){ .type = T_STRUCT, .id = id, .items = copy, .n_items = n };
}

SkepWireValue skep_wire_as_field(int16_t id, SkepWireValue value)
{
    value.id = id;
    return value;
}

static const SkepWireValue *find_field(SkepWireValue parent, int16_t id)
{
    for (size_t i = 0; parent.type == T_STRUCT && i < parent.n_items; i++) {
        if (parent.items[i].id == id)
            return &parent.items[i];
    }
    return NULL;
}

SkepWireValue skep_wire_field(SkepWireValue parent, int16_t id)
{
    const SkepWireValue *field = find_field(parent, id);
    return field == NULL ? (SkepWireValue){ .id = id } : *field;
}

SkepWireValue skep_wire_merge(SkepArena *arena, SkepWireValue base, SkepWireValue changes)
{
    SkepWireValue *fields = skep_new_unset(arena, SkepWireValue, base.n_items + changes.n_items);
    size_t n_fields = 0;
    for (; n_fields < changes.n_items; n_fields++)
        fields[n_fields] = changes.items[n_fields];
    for (size_t i = 0; base.type == T_STRUCT && i < base.n_items; i++) {
        if (find_field(changes, base.items[i].id) == NULL)
            fields[n_fields++] = base.items[i];
    }
    changes.items = fields;
    changes.n_items = n_fields;
    return changes;
}

static size_t number_width(uint8_t type)
{
    switch (type) {
    case T_I16:
        return sizeof(int16_t);
    case T_I32:
        return sizeof(int32_t);
    case T_I64:
    case T_DOUBLE:
        return sizeof(int64_t);
    default:
        return 1;
    }
}

/* Writing. */

static void write_number(struct evbuffer *output, uint8_t type, int64_t number)
{
    uint64_t bytes = GUINT64_TO_BE(number);
    evbuffer_add(output, (uint8_t *) (&bytes + 1) - number_width(type), number_width(type));
}

static void write_value(struct evbuffer *output, const SkepWireValue *value);

static void write_fields(struct evbuffer *output, const SkepWireValue *value)
{
    for (size_t i = 0; i < value->n_items; i++) {
        const SkepWireValue *field = &value->items[i];
        if (!skep_wire_is_present(*field))
            continue;
        skep_wire_add_byte(output, field->type);
        write_number(output, T_I16, field->id);
        write_value(output, field);
    }
    skep_wire_add_byte(output, T_STOP);
}

static void write_items(struct evbuffer *output, const SkepWireValue *value)
{
    size_t n_types = value->type == T_MAP ? 2 : 1;
    evbuffer_add(output, value->element_types, n_types);
    skep_wire_add_i32(output, value->n_items / n_types);
    for (size_t i = 0; i < value->n_items; i++)
        write_value(output, &value->items[i]);
}

static void write_value(struct evbuffer *output, const SkepWireValue *value)
{
    switch (value->type) {
    case T_STRING:
        skep_wire_add_string(output, value->text, (size_t) value->number);
        break;
    case T_STRUCT:
        write_fields(output, value);
        break;
    case T_MAP:
    case T_SET:
    case T_LIST:
        write_items(output, value);
        break;
    default:
        write_number(output, value->type, value->number);
    }
}

void skep_wire_write_message(struct evbuffer *output, ThriftMessageType type, const char *name,
                             SkepWireValue body)
{
    skep_wire_add_i32(output, STRICT_VERSION | type);
    skep_wire_add_string(output, name, strlen(name));
    skep_wire_add_i32(output, 0);
    write_fields(output, &body);
}

/* Reading. */

typedef struct {
    SkepArena *arena;
    const uint8_t *next;
} Reader;

static int64_t read_number(Reader *reader, uint8_t type)
{
    uint64_t number = *reader->next > INT8_MAX ? UINT64_MAX : 0;
    for (size_t i = 0; i < number_width(type); i++)
        number = number << CHAR_BIT | *reader->next++;
    return (int64_t) number;
}

static SkepWireValue read_value(Reader *reader, uint8_t type);

static void read_fields(Reader *reader, SkepWireValue *value)
{
    SkepWireValue *fields = NULL;
    for (uint8_t type = *reader->next++; type != T_STOP; type = *reader->next++) {
        int16_t id = (int16_t) read_number(reader, T_I16);
        fields = skep_arena_grow_array(reader->arena, fields, value->n_items, sizeof *fields);
        fields[value->n_items++] = skep_wire_as_field(id, read_value(reader, type));
    }
    value->items = fields;
}

static void read_items(Reader *reader, SkepWireValue *value)
{
    size_t n_types = value->type == T_MAP ? 2 : 1;
    value->element_types[0] = reader->next[0];
    value->element_types[1] = reader->next[n_types - 1];
    reader->next += n_types;
    value->n_items = n_types * (size_t) read_number(reader, T_I32);
    SkepWireValue *items = skep_new_unset(reader->arena, SkepWireValue, value->n_items);
    for (size_t i = 0; i < value->n_items; i++)
        items[i] = read_value(reader, value->element_types[i % 2]);
    value->items = items;
}

static SkepWireValue read_value(Reader *reader, uint8_t type)
{
    SkepWireValue value = { .type = type };
    switch (type) {
    case T_STRING:
        value.number = read_number(reader, T_I32);
        value.text =
            skep_arena_strndup(reader->arena, (const char *) reader->next, (size_t) value.number);
        reader->next += value.number;
        break;
    case T_STRUCT:
        read_fields(reader, &value);
        break;
    case T_MAP:
    case T_SET:
    case T_LIST:
        read_items(reader, &value);
        break;
    default:
        value.number = read_number(reader, type);
    }
    return value;
}

bool skep_wire_read_message(SkepArena *arena, const uint8_t *bytes, size_t length,
                            SkepEnvelope *envelope, SkepWireValue *body, GError **error)
{
    if (!skep_scan_whole_message((SkepScanLimits){ INT32_MAX, INT32_MAX }, bytes, length, error))
        return false;
    Reader reader = { arena, bytes + skep_envelope_read(envelope, bytes) };
    *body = read_value(&reader, T_STRUCT);
    return true;
}
