/* nested_reader.c - puts arrays, maps and structs back together from their leaves' levels.
 *
 * Every leaf below a field tells the same about the field's own slots, so each field asks its
 * first one. A damaged file's leaves may disagree; the numbers of slots are checked. */
#include "storage/formats/parquet/nested_reader.h"

#include "storage/formats/columns.h"
#include "storage/formats/parquet/leaf_reader.h"
#include "storage/formats/parquet/variants.h"

struct ParquetNestedReader {
    const ParquetField *field; /* NULL if the file lacks it */
    const SkepType *wanted;
    bool is_variant; /* then `wanted` is the group that stores it */
    ParquetNestedReader *children;
    size_t n_children;
    /* A leaf's own; or, for a struct whose wanted fields are all missing, any that is below it. */
    ParquetLeafReader *leaf;
};

typedef struct {
    SkepArena *arena;
    const SkepReadRequest *request;
    size_t row_group;
    GError **error;
} Opener;

typedef struct {
    SkepVector vector;
    size_t n_slots;
    ParquetEntries entries;
} Assembled;

static bool open_field(const Opener *opener, ParquetNestedReader *reader, const ParquetField *field,
                       const SkepType *wanted, bool by_position);

static bool open_leaf(const Opener *opener, ParquetNestedReader *reader, const ParquetField *leaf,
                      const SkepType *wanted)
{
    reader->leaf = skep_parquet_leaf_new(opener->arena, opener->request, opener->row_group, leaf,
                                         wanted, opener->error);
    return reader->leaf != NULL;
}

static bool open_struct(const Opener *opener, ParquetNestedReader *reader, bool by_position)
{
    const ParquetField *field = reader->field;
    bool found_any = false;
    for (size_t i = 0; i < reader->n_children; i++) {
        const SkepField *member = &reader->wanted->fields[i];
        size_t index = i;
        if (!by_position && !skep_column_find(field->group, member->name, &index, opener->error))
            return false;
        reader->children[i].wanted = member->type;
        if (index == field->n_children)
            continue;
        found_any = true;
        if (!open_field(opener, &reader->children[i], &field->children[index], member->type, false))
            return false;
    }
    while (field->element == NULL)
        field = field->children;
    return found_any || open_leaf(opener, reader, field, field->type);
}

static bool can_read(const ParquetField *field, const SkepType *wanted)
{
    if (wanted->id == SKEP_TYPE_VARIANT) /* Spark 4.0 wrote them as plain structs */
        return field->group != NULL && skep_parquet_is_variant_group(field->group);
    if (field->element != NULL)
        return skep_column_can_convert(field->type, wanted);
    return field->type->id == wanted->id;
}

static bool open_field(const Opener *opener, ParquetNestedReader *reader, const ParquetField *field,
                       const SkepType *wanted, bool by_position)
{
    *reader = (ParquetNestedReader){ .field = field, .wanted = wanted };
    if (wanted->id == SKEP_TYPE_NULL && field->element != NULL)
        return open_leaf(opener, reader, field, field->type);
    if (!can_read(field, wanted))
        return skep_fail_column_type(opener->arena, field->name, field->type, wanted,
                                     opener->error);
    if (field->element != NULL)
        return open_leaf(opener, reader, field, wanted);
    reader->is_variant = wanted->id == SKEP_TYPE_VARIANT;
    if (reader->is_variant)
        wanted = reader->wanted = field->group;
    reader->n_children = wanted->id == SKEP_TYPE_STRUCT ? wanted->n_fields : field->n_children;
    reader->children = skep_new_array(opener->arena, ParquetNestedReader, reader->n_children);
    if (wanted->id == SKEP_TYPE_STRUCT)
        return open_struct(opener, reader, by_position);
    return open_field(opener, reader->children, field->children, wanted->element,
                      wanted->id == SKEP_TYPE_MAP);
}

ParquetNestedReader *skep_parquet_nested_new(SkepArena *arena, const SkepReadRequest *request,
                                             size_t row_group, const ParquetField *field,
                                             const SkepType *wanted, GError **error)
{
    ParquetNestedReader *reader = skep_new(arena, ParquetNestedReader);
    Opener opener = { arena, request, row_group, error };
    return open_field(&opener, reader, field, wanted, false) ? reader : NULL;
}

static bool is_slot(const ParquetField *field, const ParquetEntries *entries, size_t entry)
{
    return entries->repetitions[entry] <= field->slot_repetition &&
           entries->definitions[entry] >= field->slot_definition;
}

/* A byte for each of the field's slots: whether it is not NULL. */
static uint8_t *find_slots(SkepArena *arena, const ParquetField *field, Assembled *out)
{
    uint8_t *present = skep_new_unset(arena, uint8_t, out->entries.n_entries + 1);
    size_t n_slots = 0;
    for (size_t i = 0; i < out->entries.n_entries; i++) {
        present[n_slots] = out->entries.definitions[i] >= field->definition;
        n_slots += is_slot(field, &out->entries, i);
    }
    out->n_slots = n_slots;
    return present;
}

static bool fail_levels(const ParquetNestedReader *reader, GError **error)
{
    return skep_fail_damaged(error, "The nesting of its column `%s` is damaged.",
                             reader->field->name);
}

static bool assemble(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena, Assembled *out,
                     GError **error);

static bool assemble_leaf(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena,
                          Assembled *out, GError **error)
{
    if (!skep_parquet_leaf_read_entries(reader->leaf, n_rows, arena, &out->entries, error))
        return false;
    const uint8_t *present = find_slots(arena, reader->field, out);
    if (skep_count_present(present, out->n_slots) != out->entries.n_values)
        return fail_levels(reader, error);
    out->vector = out->entries.values;
    skep_column_spread(arena, &out->vector, out->entries.n_values, present, out->n_slots);
    if (reader->wanted->id == SKEP_TYPE_NULL)
        out->vector = skep_column_of_nulls(arena, reader->wanted, out->n_slots);
    return true;
}

static bool assemble_list(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena,
                          Assembled *out, GError **error)
{
    Assembled elements;
    if (!assemble(reader->children, n_rows, arena, &elements, error))
        return false;
    out->entries = elements.entries;
    const uint8_t *present = find_slots(arena, reader->field, out);
    skep_vector_init(&out->vector, arena, reader->wanted, out->n_slots);
    skep_column_set_present(arena, &out->vector, present, out->n_slots);
    *out->vector.children = elements.vector;

    SkepRange *ranges = out->vector.data;
    size_t n_lists = 0;
    uint32_t n_elements = 0;
    for (size_t i = 0; i < out->entries.n_entries; i++) {
        if (is_slot(reader->field, &out->entries, i))
            ranges[n_lists++].offset = n_elements;
        if (!is_slot(reader->field->children, &out->entries, i))
            continue;
        if (n_lists == 0)
            return fail_levels(reader, error);
        ranges[n_lists - 1].length++;
        n_elements++;
    }
    const SkepVector *keys = reader->wanted->id == SKEP_TYPE_MAP ? elements.vector.children : NULL;
    for (size_t i = 0; keys != NULL && keys->valid != NULL && i < n_elements; i++) {
        if (!skep_bit_is_set(keys->valid, i))
            return skep_fail_damaged(error, "Its map `%s` has a NULL key.", reader->field->name);
    }
    return true;
}

static bool assemble_struct(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena,
                            Assembled *out, GError **error)
{
    Assembled *members = skep_new_array(arena, Assembled, reader->n_children);
    if (reader->leaf != NULL &&
        !skep_parquet_leaf_read_entries(reader->leaf, n_rows, arena, &out->entries, error))
        return false;
    for (size_t i = reader->n_children; i-- > 0;) {
        if (reader->children[i].field == NULL)
            continue;
        if (!assemble(&reader->children[i], n_rows, arena, &members[i], error))
            return false;
        out->entries = members[i].entries;
    }
    const uint8_t *present = find_slots(arena, reader->field, out);
    out->vector = (SkepVector){
        .type = reader->wanted,
        .physical = reader->wanted->physical,
        .data = skep_arena_alloc(arena, 0),
        .children = skep_new_unset(arena, SkepVector, reader->n_children),
    };
    skep_column_set_present(arena, &out->vector, present, out->n_slots);
    for (size_t i = 0; i < reader->n_children; i++) {
        const ParquetNestedReader *child = &reader->children[i];
        if (child->field != NULL && members[i].n_slots != out->n_slots)
            return fail_levels(reader, error);
        out->vector.children[i] = child->field != NULL
                                      ? members[i].vector
                                      : skep_column_of_nulls(arena, child->wanted, out->n_slots);
    }
    return !reader->is_variant ||
           skep_parquet_join_variants(arena, &out->vector, out->n_slots, error);
}

static bool assemble(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena, Assembled *out,
                     GError **error)
{
    if (reader->field->element != NULL)
        return assemble_leaf(reader, n_rows, arena, out, error);
    if (reader->wanted->physical == SKEP_PHYSICAL_LIST)
        return assemble_list(reader, n_rows, arena, out, error);
    return assemble_struct(reader, n_rows, arena, out, error);
}

bool skep_parquet_nested_read(ParquetNestedReader *reader, size_t n_rows, SkepArena *arena,
                              SkepVector *out, GError **error)
{
    Assembled column;
    if (!assemble(reader, n_rows, arena, &column, error))
        return false;
    *out = column.vector;
    return column.n_slots == n_rows || fail_levels(reader, error);
}
