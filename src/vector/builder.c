/* builder.c - a flat vector of any type and length, grown by appending. */
#include "vector/builder.h"

#include "vector/selection.h"

static size_t count_children(const SkepType *type)
{
    return type->physical == SKEP_PHYSICAL_LIST ? 1 : type->n_fields;
}

static void init_builder(SkepBuilder *builder, SkepArena *arena, SkepVector *vector,
                         const SkepType *type)
{
    *builder = (SkepBuilder){ .vector = vector, .arena = arena };
    *vector = (SkepVector){
        .type = type,
        .physical = type->physical,
        .data = skep_arena_alloc(arena, 0),
    };
    if (!skep_type_is_nested(type))
        return;
    size_t n_children = count_children(type);
    builder->children = skep_new_array(arena, SkepBuilder, n_children);
    vector->children = skep_new_array(arena, SkepVector, n_children);
    for (size_t i = 0; i < n_children; i++)
        init_builder(&builder->children[i], arena, &vector->children[i],
                     type->element != NULL ? type->element : type->fields[i].type);
}

SkepBuilder *skep_builder_new(SkepArena *arena, const SkepType *type)
{
    SkepBuilder *builder = skep_new(arena, SkepBuilder);
    init_builder(builder, arena, skep_new(arena, SkepVector), type);
    return builder;
}

void skep_builder_reserve(SkepBuilder *builder, size_t n_rows)
{
    if (builder->n_rows + n_rows <= builder->capacity)
        return;
    SkepVector *vector = builder->vector;
    size_t size = skep_physical_size(vector->physical);
    builder->capacity = MAX(builder->n_rows + n_rows, 2 * builder->capacity);
    vector->data = memcpy(skep_arena_alloc(builder->arena, builder->capacity * size), vector->data,
                          builder->n_rows * size);
    const uint64_t *valid = vector->valid;
    if (valid != NULL) {
        skep_vector_allow_nulls(vector, builder->arena, builder->capacity);
        memcpy(vector->valid, valid, skep_bitmap_words(builder->n_rows) * sizeof(uint64_t));
    }
}

/* Adds rows, and returns where their data goes. */
static void *extend(SkepBuilder *builder, size_t n_rows)
{
    skep_builder_reserve(builder, n_rows);
    SkepVector *vector = builder->vector;
    builder->n_rows += n_rows;
    return (char *) vector->data +
           (builder->n_rows - n_rows) * skep_physical_size(vector->physical);
}

static void set_null(SkepBuilder *builder, size_t row)
{
    skep_vector_set_null(builder->vector, builder->arena, builder->capacity, row);
}

/* The slots to append: those listed, or else `n` in a row from `first`, or else `first` n times. */
typedef struct {
    const uint32_t *listed;
    size_t first;
    size_t step;
    size_t n;
} Slots;

static inline size_t slot_at(Slots slots, size_t index)
{
    return slots.listed != NULL ? slots.listed[index] : slots.first + index * slots.step;
}

static void copy_values(const SkepVector *to, char *data, const SkepVector *from, Slots slots)
{
    size_t size = skep_physical_size(to->physical);
    if (from->physical != to->physical) { /* a narrow decimal */
        for (size_t i = 0; i < slots.n; i++)
            ((SkepInt128 *) data)[i] = ((const int64_t *) from->data)[slot_at(slots, i)];
    } else if (slots.listed != NULL) {
        skep_gather(data, from->data, size, slots.listed, slots.n);
    } else if (slots.step == 1) {
        memcpy(data, (const char *) from->data + slots.first * size, slots.n * size);
    } else {
        for (size_t i = 0; i < slots.n; i++)
            memcpy(data + i * size, (const char *) from->data + slots.first * size, size);
    }
}

void skep_strings_copy_bytes(SkepArena *arena, SkepString *strings, size_t n_strings)
{
    size_t total = 0;
    for (size_t i = 0; i < n_strings; i++)
        total += strings[i].length > SKEP_STRING_INLINE ? strings[i].length : 0;
    if (total == 0)
        return;
    char *next = skep_arena_alloc(arena, total);
    for (size_t i = 0; i < n_strings; i++) {
        if (strings[i].length > SKEP_STRING_INLINE) {
            strings[i].large.bytes = memcpy(next, strings[i].large.bytes, strings[i].length);
            next += strings[i].length;
        }
    }
}

static void append_slots(SkepBuilder *builder, const SkepVector *from, Slots slots, bool borrow);

static void append_elements(SkepBuilder *builder, SkepRange *ranges, const SkepVector *from,
                            Slots slots, bool borrow)
{
    for (size_t i = 0; i < slots.n; i++) {
        size_t slot = slot_at(slots, i);
        if (i > 0 && slot == slot_at(slots, i - 1)) {
            ranges[i] = ranges[i - 1];
            continue;
        }
        SkepRange range = ((const SkepRange *) from->data)[slot];
        if (from->valid != NULL && !skep_bit_is_set(from->valid, slot))
            range.length = 0;
        ranges[i] = (SkepRange){ (uint32_t) builder->children->n_rows, range.length };
        append_slots(builder->children, from->children,
                     (Slots){ .first = range.offset, .step = 1, .n = range.length }, borrow);
    }
    builder->n_elements = builder->children->n_rows;
}

static void append_slots(SkepBuilder *builder, const SkepVector *from, Slots slots, bool borrow)
{
    if (slots.n == 0)
        return;
    SkepVector *to = builder->vector;
    size_t first_row = builder->n_rows;
    void *data = extend(builder, slots.n);
    to->ascii = from->ascii && (first_row == 0 || to->ascii);
    to->lasting = from->lasting && (first_row == 0 || to->lasting);

    if (to->physical == SKEP_PHYSICAL_STRUCT) {
        for (size_t i = 0; i < to->type->n_fields; i++)
            append_slots(&builder->children[i], &from->children[i], slots, borrow);
    } else if (to->physical == SKEP_PHYSICAL_LIST) {
        append_elements(builder, data, from, slots, borrow);
    } else {
        copy_values(to, data, from, slots);
        if (to->physical == SKEP_PHYSICAL_STRING && !borrow && !from->lasting)
            skep_strings_copy_bytes(builder->arena, data, slots.n);
    }
    for (size_t i = 0; from->valid != NULL && i < slots.n; i++) {
        if (!skep_bit_is_set(from->valid, slot_at(slots, i)))
            set_null(builder, first_row + i);
    }
}

static Slots slots_of_rows(const SkepVector *vector, size_t n_rows)
{
    return (Slots){ .listed = vector->codes, .step = !vector->constant, .n = n_rows };
}

void skep_builder_append(SkepBuilder *builder, const SkepVector *from, size_t n_rows)
{
    append_slots(builder, from, slots_of_rows(from, n_rows), false);
}

void skep_builder_append_borrowing(SkepBuilder *builder, const SkepVector *from, size_t n_rows)
{
    append_slots(builder, from, slots_of_rows(from, n_rows), true);
}

void skep_builder_append_row(SkepBuilder *builder, const SkepVector *from, size_t row)
{
    append_slots(builder, from, (Slots){ .first = skep_vector_slot(from, row), .n = 1 }, false);
}

void skep_builder_append_null(SkepBuilder *builder)
{
    memset(extend(builder, 1), 0, skep_physical_size(builder->vector->physical));
    set_null(builder, builder->n_rows - 1);
    for (size_t i = 0; i < builder->vector->type->n_fields; i++)
        skep_builder_append_null(&builder->children[i]);
}

void skep_builder_append_integer(SkepBuilder *builder, SkepInt128 value)
{
    extend(builder, 1);
    skep_vector_set_integer(builder->vector, builder->n_rows - 1, value);
}

void skep_builder_append_double(SkepBuilder *builder, double value)
{
    extend(builder, 1);
    skep_vector_set_double(builder->vector, builder->n_rows - 1, value);
}

void skep_builder_append_bytes(SkepBuilder *builder, const char *bytes, size_t length)
{
    SkepString string = skep_string_copy(builder->arena, bytes, length);
    *(SkepString *) extend(builder, 1) = string;
    builder->vector->ascii = false;
    builder->vector->lasting = false;
}

void skep_builder_append_text(SkepBuilder *builder, const char *text)
{
    if (text == NULL)
        skep_builder_append_null(builder);
    else
        skep_builder_append_bytes(builder, text, strlen(text));
}

void skep_builder_end_nested(SkepBuilder *builder)
{
    SkepRange *range = extend(builder, 1);
    if (builder->vector->physical != SKEP_PHYSICAL_LIST)
        return;
    size_t length = builder->children->n_rows - builder->n_elements;
    *range = (SkepRange){ (uint32_t) builder->n_elements, (uint32_t) length };
    builder->n_elements += length;
}

SkepRows *skep_rows_new(SkepArena *arena, const SkepType *schema)
{
    SkepRows *rows = skep_new(arena, SkepRows);
    *rows = (SkepRows){ schema, skep_builder_new(arena, schema)->children };
    return rows;
}

SkepRows *skep_rows_new_text(SkepArena *arena, const char *first_name, ...)
{
    SkepField *fields = NULL;
    size_t n_fields = 0;
    va_list names;
    va_start(names, first_name);
    for (const char *name = first_name; name != NULL; name = va_arg(names, const char *)) {
        fields = skep_arena_grow_array(arena, fields, n_fields, sizeof(SkepField));
        fields[n_fields++] = (SkepField){ name, skep_type(SKEP_TYPE_STRING), true };
    }
    va_end(names);
    return skep_rows_new(arena, skep_type_struct(arena, fields, n_fields));
}

size_t skep_rows_count(const SkepRows *rows)
{
    return rows->schema->n_fields == 0 ? 0 : rows->columns[0].n_rows;
}

SkepBatch skep_rows_batch(SkepArena *arena, const SkepRows *rows, size_t first_row)
{
    SkepBatch batch = {
        .n_rows = MIN(skep_rows_count(rows) - first_row, SKEP_VECTOR_SIZE),
        .n_columns = rows->schema->n_fields,
        .columns = skep_new_unset(arena, SkepVector, rows->schema->n_fields),
    };
    for (size_t i = 0; i < batch.n_columns; i++)
        batch.columns[i] =
            skep_vector_slice(arena, rows->columns[i].vector, first_row, batch.n_rows);
    return batch;
}
