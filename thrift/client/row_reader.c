/* row_reader.c - reads a columnar TRowSet in place. The message has been scanned, so its sizes
 * hold; its types and the lengths of its columns are checked here. */
#include "thrift/client/row_reader.h"

#include "thrift/wire/message.h"
#include "types/text.h"

#define FIELD_COLUMNS 3
#define FIELD_VALUES 1
#define FIELD_NULLS 2
#define LIST_HEADER_SIZE 5

typedef struct {
    SkepWireKind kind;
    const uint8_t *next;
    size_t n_values;
    const uint8_t *nulls;
    size_t n_null_bytes;
    char text[SKEP_SCALAR_TEXT_SIZE];
} Column;

typedef struct {
    SkepTRowSet parent;
    GArray *columns;
    size_t n_rows, next_row;
} SkepRowReader;

typedef SkepTRowSetClass SkepRowReaderClass;

/* Reads one field's value, or skips it. */
typedef bool (*FieldReader)(void *target, ThriftProtocol *protocol, ThriftType type, int16_t id,
                            GError **error);

G_DEFINE_TYPE(SkepRowReader, skep_row_reader, SKEP_TYPE_T_ROW_SET)

static bool fail_malformed(GError **error)
{
    return skep_fail(error, SKEP_ERROR_PROTOCOL_VIOLATION, "its rows are malformed");
}

static bool read_struct(void *target, ThriftProtocol *protocol, FieldReader read_field,
                        GError **error)
{
    for (;;) {
        g_autofree char *name = NULL;
        ThriftType type = T_STOP;
        gint16 id = 0;
        if (thrift_protocol_read_field_begin(protocol, &name, &type, &id, error) < 0)
            return false;
        if (type == T_STOP)
            return true;
        if (!read_field(target, protocol, type, id, error))
            return false;
    }
}

static bool read_column_part(void *target, ThriftProtocol *protocol, ThriftType type, int16_t id,
                             GError **error)
{
    Column *column = target;
    const uint8_t **input = skep_message_codec_input(protocol);
    if (id == FIELD_VALUES && type == T_LIST) {
        if (**input != skep_wire_kind_thrift_type(column->kind))
            return fail_malformed(error);
        column->n_values = skep_wire_get_i32(*input + 1);
        column->next = *input + LIST_HEADER_SIZE;
        *input = skep_wire_skip_values(column->next, column->kind, column->n_values);
        return true;
    }
    if (id == FIELD_NULLS && type == T_STRING) {
        column->n_null_bytes = skep_wire_get_i32(*input);
        column->nulls = *input + sizeof(int32_t);
        *input = column->nulls + column->n_null_bytes;
        return true;
    }
    return thrift_protocol_skip(protocol, type, error) >= 0;
}

static bool read_column_arm(void *target, ThriftProtocol *protocol, ThriftType type, int16_t id,
                            GError **error)
{
    Column *column = target;
    if (type != T_STRUCT || id < SKEP_WIRE_BOOL || id > SKEP_WIRE_BINARY)
        return fail_malformed(error);
    *column = (Column){ .kind = id };
    return read_struct(column, protocol, read_column_part, error);
}

static bool read_row_set_field(void *target, ThriftProtocol *protocol, ThriftType type, int16_t id,
                               GError **error)
{
    SkepRowReader *reader = target;
    if (id != FIELD_COLUMNS || type != T_LIST)
        return thrift_protocol_skip(protocol, type, error) >= 0;
    ThriftType element = T_STOP;
    guint32 n_columns = 0;
    if (thrift_protocol_read_list_begin(protocol, &element, &n_columns, error) < 0)
        return false;
    for (guint32 i = 0; i < n_columns; i++) {
        Column column = { 0 };
        if (element != T_STRUCT || !read_struct(&column, protocol, read_column_arm, error) ||
            (reader->columns->len > 0 && column.n_values != reader->n_rows))
            return fail_malformed(error);
        reader->n_rows = column.n_values;
        g_array_append_val(reader->columns, column);
    }
    return true;
}

static gint32 row_reader_read(ThriftStruct *object, ThriftProtocol *protocol, GError **error)
{
    return read_struct(object, protocol, read_row_set_field, error) ? 0 : -1;
}

static void row_reader_finalize(GObject *object)
{
    g_array_unref(((SkepRowReader *) object)->columns);
    G_OBJECT_CLASS(skep_row_reader_parent_class)->finalize(object);
}

static void skep_row_reader_class_init(SkepRowReaderClass *class)
{
    THRIFT_STRUCT_CLASS(class)->read = row_reader_read;
    G_OBJECT_CLASS(class)->finalize = row_reader_finalize;
}

static void skep_row_reader_init(SkepRowReader *reader)
{
    reader->columns = g_array_new(false, false, sizeof(Column));
}

SkepTRowSet *skep_row_reader_new(void)
{
    return g_object_new(skep_row_reader_get_type(), NULL);
}

size_t skep_row_reader_count_columns(const SkepTRowSet *reader)
{
    return ((const SkepRowReader *) reader)->columns->len;
}

size_t skep_row_reader_count_rows_left(const SkepTRowSet *reader)
{
    const SkepRowReader *self = (const SkepRowReader *) reader;
    return self->n_rows - self->next_row;
}

static int64_t read_integer(const uint8_t *bytes, size_t width)
{
    int64_t value = (int8_t) bytes[0];
    for (size_t i = 1; i < width; i++)
        value = (int64_t) ((uint64_t) value << 8 | bytes[i]);
    return value;
}

static SkepWireValue take_value(Column *column, size_t row)
{
    const uint8_t *start = column->next;
    size_t width = skep_wire_kind_width(column->kind);
    SkepWireValue value = { column->kind };
    if (width == 0)
        value.bytes =
            (SkepCell){ (const char *) start + sizeof(int32_t), skep_wire_get_i32(start) };
    else
        value.integer = read_integer(start, width); /* a double's bits too */
    column->next += width == 0 ? sizeof(int32_t) + value.bytes.length : width;
    if (row / 8 < column->n_null_bytes && (column->nulls[row / 8] >> row % 8 & 1))
        value.kind = 0;
    return value;
}

static SkepCell to_text(SkepWireValue value, SkepTTypeId type, char *text)
{
    if (value.kind == 0)
        return (SkepCell){ 0 };
    if (value.kind >= SKEP_WIRE_STRING)
        return value.bytes;
    if (value.kind == SKEP_WIRE_BOOL)
        return value.integer != 0 ? (SkepCell){ "true", 4 } : (SkepCell){ "false", 5 };
    if (value.kind != SKEP_WIRE_DOUBLE)
        return (SkepCell){ text, skep_write_integer(text, value.integer) };
    return (SkepCell){ text, type == SKEP_T_TYPE_ID_FLOAT
                                 ? skep_write_float(text, (float) value.real)
                                 : skep_write_double(text, value.real) };
}

void skep_row_reader_next(SkepTRowSet *reader, const SkepTTypeId *types, SkepCell *cells)
{
    SkepRowReader *self = (SkepRowReader *) reader;
    size_t row = self->next_row++;
    for (guint i = 0; i < self->columns->len; i++) {
        Column *column = &g_array_index(self->columns, Column, i);
        cells[i] = to_text(take_value(column, row), types[i], column->text);
    }
}

void skep_row_reader_next_values(SkepTRowSet *reader, SkepWireValue *values)
{
    SkepRowReader *self = (SkepRowReader *) reader;
    size_t row = self->next_row++;
    for (guint i = 0; i < self->columns->len; i++)
        values[i] = take_value(&g_array_index(self->columns, Column, i), row);
}
