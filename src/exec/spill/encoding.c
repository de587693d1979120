/* encoding.c - a column as bytes: a header, the validity bitmap, the values, and then the children.
 * Each part is padded to eight bytes. */
#include "exec/spill/encoding.h"

#include "vector/narrow.h"

typedef struct {
    uint32_t n_rows;
    bool has_nulls;
    bool ascii;
    bool narrow;
    uint8_t unused;
} Header;

static size_t count_children(const SkepType *type)
{
    return type->physical == SKEP_PHYSICAL_LIST ? 1 : type->n_fields;
}

size_t skep_column_encoded_size(const SkepBuilder *column)
{
    const SkepVector *vector = column->vector;
    size_t size = sizeof(Header) + 8 * skep_bitmap_words(column->n_rows) + 8 +
                  column->n_rows * skep_physical_size(vector->physical);
    for (size_t row = 0; vector->physical == SKEP_PHYSICAL_STRING && row < column->n_rows; row++)
        size += skep_vector_string(vector, row)->length;
    for (size_t i = 0; i < count_children(vector->type); i++)
        size += skep_column_encoded_size(&column->children[i]);
    return size;
}

/* The lengths, and then the bytes. Returns how much that is. */
static size_t encode_strings(const SkepString *strings, size_t n_rows, char *bytes)
{
    uint32_t *lengths = (uint32_t *) bytes;
    char *next = (char *) (lengths + n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        lengths[row] = strings[row].length;
        next = skep_string_put(next, &strings[row]);
    }
    return (size_t) (next - bytes);
}

static bool encode_narrow(const SkepInt128 *values, size_t n_rows, int64_t *words)
{
    bool fits = true;
    for (size_t row = 0; row < n_rows; row++) {
        words[row] = (int64_t) values[row];
        fits &= words[row] == values[row];
    }
    return fits;
}

char *skep_column_encode(const SkepBuilder *column, char *bytes)
{
    const SkepVector *vector = column->vector;
    size_t n_rows = column->n_rows;
    Header *header = (Header *) bytes;
    *header = (Header){ (uint32_t) n_rows, vector->valid != NULL, vector->ascii };
    bytes += sizeof *header;
    if (header->has_nulls)
        bytes = mempcpy(bytes, vector->valid, 8 * skep_bitmap_words(n_rows));

    size_t size = n_rows * skep_physical_size(vector->physical);
    header->narrow =
        skep_vector_can_be_narrow(vector) && encode_narrow(vector->data, n_rows, (int64_t *) bytes);
    if (header->narrow)
        size /= 2;
    else if (vector->physical == SKEP_PHYSICAL_STRING)
        size = encode_strings(vector->data, n_rows, bytes);
    else
        memcpy(bytes, vector->data, size);
    bytes += skep_round_up(size, 8);
    for (size_t i = 0; i < count_children(vector->type); i++)
        bytes = skep_column_encode(&column->children[i], bytes);
    return bytes;
}

static size_t decode_strings(const char *bytes, size_t n_rows, SkepString *strings)
{
    const uint32_t *lengths = (const uint32_t *) bytes;
    const char *next = (const char *) (lengths + n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        strings[row] = skep_string(next, lengths[row]);
        next += lengths[row];
    }
    return (size_t) (next - bytes);
}

char *skep_column_decode(SkepArena *arena, const SkepType *type, char *bytes, SkepVector *column)
{
    const Header *header = (const Header *) bytes;
    size_t n_rows = header->n_rows;
    bytes += sizeof *header;
    *column = (SkepVector){ type, .ascii = header->ascii };
    column->physical = header->narrow ? SKEP_PHYSICAL_INT64 : type->physical;
    if (header->has_nulls) {
        column->valid = (uint64_t *) bytes;
        bytes += 8 * skep_bitmap_words(n_rows);
    }
    size_t size = n_rows * skep_physical_size(column->physical);
    column->data = bytes;
    if (type->physical == SKEP_PHYSICAL_STRING) {
        column->data = skep_arena_alloc(arena, size);
        size = decode_strings(bytes, n_rows, column->data);
    }
    bytes += skep_round_up(size, 8);

    size_t n_children = count_children(type);
    column->children = n_children == 0 ? NULL : skep_new_unset(arena, SkepVector, n_children);
    for (size_t i = 0; i < n_children; i++) {
        SkepVector *child = &column->children[i];
        size_t n_slots = ((const Header *) bytes)->n_rows;
        bytes = skep_column_decode(arena, type->element ? type->element : type->fields[i].type,
                                   bytes, child);
        skep_vector_widen(arena, child, n_slots);
    }
    return bytes;
}
