/* compact.c - Thrift's compact protocol, in which Parquet describes itself. */
#include "storage/formats/parquet/compact.h"

#define DEEPEST_SKIP 32
#define LONG_LIST 15

static size_t read_list_header(SkepInput *input, CompactType *element)
{
    uint8_t header = skep_input_byte(input);
    uint64_t length = header >> 4 == LONG_LIST ? skep_input_varint(input) : (size_t) header >> 4;
    *element = header & 15;
    if (length <= skep_input_left(input))
        return length;
    skep_input_fail(input);
    return 0;
}

static bool read_field_header(CompactStruct *fields)
{
    uint8_t header = skep_input_byte(fields->input);
    fields->type = header & 15;
    if (fields->type == COMPACT_STOP)
        return false;
    fields->id = header >> 4 != 0 ? fields->id + (header >> 4)
                                  : (int) skep_unzigzag(skep_input_varint(fields->input));
    fields->unread = fields->type > COMPACT_FALSE; /* a boolean lies in the header */
    return true;
}

static void skip_value(SkepInput *input, CompactType type, int depth);

static void skip_container(SkepInput *input, CompactType type, int depth)
{
    if (type == COMPACT_STRUCT) {
        for (CompactStruct fields = { input }; read_field_header(&fields);) {
            if (fields.unread)
                skip_value(input, fields.type, depth);
        }
    } else if (type == COMPACT_MAP) {
        uint64_t length = skep_input_varint(input);
        uint8_t types = length > 0 ? skep_input_byte(input) : 0;
        for (; length > 0 && !input->failed; length--) {
            skip_value(input, types >> 4, depth);
            skip_value(input, types & 15, depth);
        }
    } else {
        CompactType element;
        for (size_t n = read_list_header(input, &element); n > 0 && !input->failed; n--)
            skip_value(input, element, depth);
    }
}

static void skip_value(SkepInput *input, CompactType type, int depth)
{
    if (type == COMPACT_STOP || type > COMPACT_STRUCT || depth > DEEPEST_SKIP)
        skep_input_fail(input);
    else if (type <= COMPACT_BYTE)
        skep_input_byte(input);
    else if (type <= COMPACT_I64)
        skep_input_varint(input);
    else if (type == COMPACT_DOUBLE)
        skep_input_take(input, sizeof(double));
    else if (type == COMPACT_BINARY)
        skep_input_take(input, skep_input_varint(input));
    else
        skip_container(input, type, depth + 1);
}

bool skep_compact_next(CompactStruct *fields)
{
    if (fields->unread)
        skip_value(fields->input, fields->type, 0);
    fields->unread = false;
    return read_field_header(fields);
}

static SkepInput *take_value(CompactStruct *fields, bool expected)
{
    fields->unread = false;
    if (!expected)
        skep_input_fail(fields->input);
    return fields->input;
}

int64_t skep_compact_integer(CompactStruct *fields)
{
    SkepInput *input =
        take_value(fields, fields->type >= COMPACT_BYTE && fields->type <= COMPACT_I64);
    return fields->type == COMPACT_BYTE ? (int8_t) skep_input_byte(input)
                                        : skep_unzigzag(skep_input_varint(input));
}

bool skep_compact_boolean(CompactStruct *fields)
{
    take_value(fields, fields->type <= COMPACT_FALSE);
    return fields->type == COMPACT_TRUE;
}

SkepInput skep_compact_binary(CompactStruct *fields)
{
    SkepInput *input = take_value(fields, fields->type == COMPACT_BINARY);
    return skep_input_take(input, skep_input_varint(input));
}

CompactStruct skep_compact_struct(CompactStruct *fields)
{
    return (CompactStruct){ take_value(fields, fields->type == COMPACT_STRUCT) };
}

size_t skep_compact_list(CompactStruct *fields, CompactType element)
{
    CompactType found;
    size_t length = read_list_header(take_value(fields, fields->type == COMPACT_LIST), &found);
    if (length == 0 || found == element || (element == COMPACT_TRUE && found == COMPACT_FALSE))
        return length;
    skep_input_fail(fields->input);
    return 0;
}

/* Parquet's ids ascend in steps that fit the short header, but for some of LogicalType's. */
static void put_header(CompactWriter *writer, int id, CompactType type)
{
    int step = id - writer->last_id;
    skep_bytes_append_byte(writer->bytes, (uint8_t) (step <= 15 ? step << 4 | type : type));
    if (step > 15)
        skep_bytes_append_varint(writer->bytes, skep_zigzag(id));
    writer->last_id = id;
}

void skep_compact_put_integer(CompactWriter *writer, int id, CompactType type, int64_t value)
{
    put_header(writer, id, type);
    if (type == COMPACT_BYTE)
        skep_bytes_append_byte(writer->bytes, (uint8_t) value);
    else
        skep_bytes_append_varint(writer->bytes, skep_zigzag(value));
}

void skep_compact_put_boolean(CompactWriter *writer, int id, bool value)
{
    put_header(writer, id, value ? COMPACT_TRUE : COMPACT_FALSE);
}

void skep_compact_append_binary(SkepBytes *bytes, const void *data, size_t size)
{
    skep_bytes_append_varint(bytes, size);
    skep_bytes_append(bytes, data, size);
}

void skep_compact_put_binary(CompactWriter *writer, int id, const void *data, size_t size)
{
    put_header(writer, id, COMPACT_BINARY);
    skep_compact_append_binary(writer->bytes, data, size);
}

void skep_compact_put_text(CompactWriter *writer, int id, const char *text)
{
    skep_compact_put_binary(writer, id, text, strlen(text));
}

CompactWriter skep_compact_put_struct(CompactWriter *writer, int id)
{
    put_header(writer, id, COMPACT_STRUCT);
    return (CompactWriter){ writer->bytes };
}

void skep_compact_put_list(CompactWriter *writer, int id, CompactType element, size_t length)
{
    put_header(writer, id, COMPACT_LIST);
    skep_bytes_append_byte(writer->bytes, (uint8_t) (MIN(length, LONG_LIST) << 4 | element));
    if (length >= LONG_LIST)
        skep_bytes_append_varint(writer->bytes, length);
}

void skep_compact_end(CompactWriter *writer)
{
    skep_bytes_append_byte(writer->bytes, COMPACT_STOP);
}
