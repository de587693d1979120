/* row_set.c - writes TRowSet's bytes without the generated code, which is 30 times slower. */
#include "thrift/hs2/row_set.h"

#include "thrift/wire/message.h"

/* A piece of this size goes to the socket from the chunk itself; a smaller one is copied. */
#define LEAST_SHARED_BYTES 4096

enum {
    FIELD_START_ROW_OFFSET = 1,
    FIELD_ROWS,
    FIELD_COLUMNS,
};

typedef struct {
    SkepRowChunk *chunk;
    size_t first_row;
    size_t n_rows;
} Slice;

typedef struct {
    SkepTRowSet parent;
    const SkepType *schema;
    bool columnar;
    GArray *slices;
    size_t n_rows;
} SkepRowSet;

typedef SkepTRowSetClass SkepRowSetClass;

G_DEFINE_TYPE(SkepRowSet, skep_row_set, SKEP_TYPE_T_ROW_SET)

static SkepWireKind kind_of(const SkepRowSet *row_set, size_t column)
{
    return skep_wire_kind(row_set->schema->fields[column].type);
}

static const uint8_t *first_value(const Slice *slice, size_t column, SkepWireKind kind)
{
    const uint8_t *values = (const uint8_t *) slice->chunk + slice->chunk->columns[column].values;
    return skep_wire_skip_values(values, kind, slice->first_row);
}

static const uint64_t *nulls_of(const Slice *slice, size_t column)
{
    size_t offset = slice->chunk->columns[column].nulls;
    return offset == 0 ? NULL : (const uint64_t *) ((const uint8_t *) slice->chunk + offset);
}

static void release_piece(const void *bytes, size_t length, void *chunk)
{
    skep_row_chunk_unref(chunk);
}

static void write_values(struct evbuffer *output, const Slice *slice, size_t column,
                         SkepWireKind kind)
{
    SkepRowChunk *chunk = slice->chunk;
    const uint8_t *start = first_value(slice, column, kind);
    const uint8_t *end = slice->first_row + slice->n_rows == chunk->n_rows
                             ? (const uint8_t *) chunk + chunk->columns[column].values_end
                             : skep_wire_skip_values(start, kind, slice->n_rows);
    if (end - start < LEAST_SHARED_BYTES)
        evbuffer_add(output, start, end - start);
    else
        evbuffer_add_reference(output, start, end - start, release_piece,
                               skep_row_chunk_ref(chunk));
}

/* The bitmap ends with the last NULL. */
static void write_nulls(struct evbuffer *output, const SkepRowSet *row_set, size_t column)
{
    g_autofree uint64_t *bitmap = g_new0(uint64_t, skep_bitmap_words(row_set->n_rows) + 1);
    size_t n_bytes = 0;
    size_t n_before = 0;
    for (guint i = 0; i < row_set->slices->len; i++) {
        const Slice *slice = &g_array_index(row_set->slices, Slice, i);
        const uint64_t *nulls = nulls_of(slice, column);
        for (size_t row = 0; nulls != NULL && row < slice->n_rows; row++) {
            if (skep_bit_is_set(nulls, slice->first_row + row)) {
                skep_bit_set(bitmap, n_before + row);
                n_bytes = (n_before + row) / 8 + 1;
            }
        }
        n_before += slice->n_rows;
    }
    skep_wire_add_string(output, bitmap, n_bytes);
}

static void write_column(struct evbuffer *output, const SkepRowSet *row_set, size_t column)
{
    SkepWireKind kind = kind_of(row_set, column);
    skep_wire_add_field(output, T_STRUCT, kind);
    skep_wire_add_field(output, T_LIST, 1);
    skep_wire_add_list(output, skep_wire_kind_thrift_type(kind), row_set->n_rows);
    for (guint i = 0; i < row_set->slices->len; i++)
        write_values(output, &g_array_index(row_set->slices, Slice, i), column, kind);
    skep_wire_add_field(output, T_STRING, 2);
    write_nulls(output, row_set, column);
    skep_wire_add_byte(output, T_STOP);
    skep_wire_add_byte(output, T_STOP);
}

/* A TColumnValue, which has no arm for binary values. Returns the next value. */
static const uint8_t *write_cell(struct evbuffer *output, const uint8_t *value, SkepWireKind kind,
                                 bool is_null)
{
    const uint8_t *next = skep_wire_skip_values(value, kind, 1);
    skep_wire_add_field(output, T_STRUCT, MIN(kind, SKEP_WIRE_STRING));
    if (!is_null) {
        skep_wire_add_field(output, skep_wire_kind_thrift_type(kind), 1);
        evbuffer_add(output, value, next - value);
    }
    skep_wire_add_byte(output, T_STOP);
    skep_wire_add_byte(output, T_STOP);
    return next;
}

static void write_rows(struct evbuffer *output, const SkepRowSet *row_set, const Slice *slice)
{
    size_t n_columns = row_set->schema->n_fields;
    g_autofree const uint8_t **values = g_new(const uint8_t *, n_columns);
    for (size_t column = 0; column < n_columns; column++)
        values[column] = first_value(slice, column, kind_of(row_set, column));
    for (size_t row = slice->first_row; row < slice->first_row + slice->n_rows; row++) {
        skep_wire_add_field(output, T_LIST, 1);
        skep_wire_add_list(output, T_STRUCT, n_columns);
        for (size_t column = 0; column < n_columns; column++) {
            const uint64_t *nulls = nulls_of(slice, column);
            values[column] = write_cell(output, values[column], kind_of(row_set, column),
                                        nulls != NULL && skep_bit_is_set(nulls, row));
        }
        skep_wire_add_byte(output, T_STOP);
    }
}

static gint32 row_set_write(ThriftStruct *object, ThriftProtocol *protocol, GError **error)
{
    const SkepRowSet *row_set = (SkepRowSet *) object;
    struct evbuffer *output = skep_message_codec_output(protocol);
    skep_wire_add_field(output, T_I64, FIELD_START_ROW_OFFSET);
    skep_wire_add_i64(output, row_set->parent.startRowOffset);
    skep_wire_add_field(output, T_LIST, FIELD_ROWS);
    skep_wire_add_list(output, T_STRUCT, row_set->columnar ? 0 : row_set->n_rows);
    if (row_set->columnar) {
        skep_wire_add_field(output, T_LIST, FIELD_COLUMNS);
        skep_wire_add_list(output, T_STRUCT, row_set->schema->n_fields);
        for (size_t column = 0; column < row_set->schema->n_fields; column++)
            write_column(output, row_set, column);
    } else {
        for (guint i = 0; i < row_set->slices->len; i++)
            write_rows(output, row_set, &g_array_index(row_set->slices, Slice, i));
    }
    skep_wire_add_byte(output, T_STOP);
    return 0; /* nobody reads the count of bytes */
}

static void row_set_finalize(GObject *object)
{
    SkepRowSet *row_set = (SkepRowSet *) object;
    for (guint i = 0; i < row_set->slices->len; i++)
        skep_row_chunk_unref(g_array_index(row_set->slices, Slice, i).chunk);
    g_array_unref(row_set->slices);
    G_OBJECT_CLASS(skep_row_set_parent_class)->finalize(object);
}

static void skep_row_set_class_init(SkepRowSetClass *class)
{
    THRIFT_STRUCT_CLASS(class)->write = row_set_write;
    G_OBJECT_CLASS(class)->finalize = row_set_finalize;
}

static void skep_row_set_init(SkepRowSet *row_set)
{
    row_set->slices = g_array_new(false, false, sizeof(Slice));
}

SkepTRowSet *skep_row_set_new(const SkepType *schema, bool columnar)
{
    SkepRowSet *row_set = g_object_new(skep_row_set_get_type(), NULL);
    row_set->schema = schema;
    row_set->columnar = columnar;
    return &row_set->parent;
}

void skep_row_set_add(SkepTRowSet *row_set, SkepRowChunk *chunk, size_t first_row, size_t n_rows)
{
    SkepRowSet *self = (SkepRowSet *) row_set;
    Slice slice = { skep_row_chunk_ref(chunk), first_row, n_rows };
    g_array_append_val(self->slices, slice);
    self->n_rows += n_rows;
}
