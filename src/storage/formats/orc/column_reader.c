/* column_reader.c - an ORC column's NULLs and nesting. */
#include "storage/formats/orc/column_reader.h"

static bool open_members(OrcColumnReader *reader, GError **error)
{
    const OrcColumn *column = reader->column;
    for (size_t i = 0; i < reader->n_children; i++) {
        const SkepField *member = &reader->wanted->fields[i];
        size_t index;
        if (!skep_column_find(column->type, member->name, &index, error))
            return false;
        reader->children[i].wanted = member->type;
        if (index < column->n_children &&
            !skep_orc_column_open(&reader->children[i], reader->stripe, column->children[index],
                                  member->type, error))
            return false;
    }
    return true;
}

bool skep_orc_column_open(OrcColumnReader *reader, const OrcStripeReader *stripe, size_t id,
                          const SkepType *wanted, GError **error)
{
    const OrcColumn *column = &stripe->footer->columns[id];
    const OrcColumnLayout *layout = &stripe->layouts[id];
    *reader = (OrcColumnReader){ stripe, wanted->id != SKEP_TYPE_NULL ? column : NULL, wanted };
    if (reader->column == NULL)
        return true;
    if (!skep_column_can_convert(column->type, wanted))
        return skep_fail_column_type(stripe->arena, column->name, column->type, wanted, error);
    if (layout->sizes[ORC_PRESENT] > 0)
        reader->present = skep_orc_open_runs(stripe, layout, ORC_PRESENT, true, false);
    if (!skep_type_is_nested(wanted))
        return skep_orc_scalars_open(reader, layout, error);
    reader->n_children = wanted->id == SKEP_TYPE_STRUCT ? wanted->n_fields : column->n_children;
    reader->children = skep_new_array(stripe->arena, OrcColumnReader, reader->n_children);
    if (column->kind == ORC_UNION)
        reader->integers = skep_orc_open_runs(stripe, layout, ORC_DATA, true, false);
    if (wanted->id == SKEP_TYPE_STRUCT)
        return open_members(reader, error);
    reader->secondary = skep_orc_open_runs(stripe, layout, ORC_LENGTH, false, false);
    for (size_t i = 0; i < reader->n_children; i++) {
        const SkepType *element = wanted->element;
        if (!skep_orc_column_open(&reader->children[i], stripe, column->children[i],
                                  wanted->id == SKEP_TYPE_MAP ? element->fields[i].type : element,
                                  error))
            return false;
    }
    return true;
}

/* Sets *present to NULL if all the slots are. */
static bool read_presence(OrcColumnReader *reader, const uint8_t *outer, size_t n_slots,
                          SkepArena *arena, const uint8_t **present, GError **error)
{
    *present = outer;
    if (reader->present == NULL)
        return true;
    size_t n_stored = outer != NULL ? skep_count_present(outer, n_slots) : n_slots;
    uint8_t *own = skep_arena_alloc(arena, n_slots);
    if (!skep_orc_read_booleans(reader->present, own, n_stored, error))
        return false;
    for (size_t slot = n_slots; outer != NULL && slot-- > 0;)
        own[slot] = outer[slot] ? own[--n_stored] : 0;
    *present = own;
    return true;
}

static bool read_child(OrcColumnReader *reader, const uint8_t *outer, size_t n_slots,
                       SkepArena *arena, SkepVector *out, GError **error)
{
    if (!skep_orc_column_read(reader, outer, n_slots, arena, out, error))
        return false;
    *out = skep_vector_flatten(arena, out, n_slots);
    return true;
}

static bool read_lists(OrcColumnReader *reader, size_t n_values, SkepArena *arena, SkepVector *out,
                       GError **error)
{
    size_t total;
    const int64_t *lengths =
        skep_orc_take_lengths(reader->secondary, n_values, arena, &total, error);
    if (lengths == NULL)
        return false;
    /* A few bytes of lengths can claim many elements, for each of which memory is then taken. */
    if (total > skep_memory_limit() / (4 * sizeof(SkepString)))
        return skep_fail(error, SKEP_ERROR_MEMORY_LIMIT_EXCEEDED,
                         "The lists in its column `%s` are too long for skep.memory.limit.",
                         reader->column->name);
    skep_vector_init(out, arena, reader->wanted, n_values);
    for (uint32_t i = 0, offset = 0; i < n_values; offset += (uint32_t) lengths[i++])
        ((SkepRange *) out->data)[i] = (SkepRange){ offset, (uint32_t) lengths[i] };
    bool is_map = reader->wanted->id == SKEP_TYPE_MAP;
    SkepVector *parts = is_map ? out->children->children : out->children;
    for (size_t i = 0; i < reader->n_children; i++) {
        if (!read_child(&reader->children[i], NULL, total, arena, &parts[i], error))
            return false;
    }
    for (size_t i = 0; is_map && parts->valid != NULL && i < total; i++) {
        if (!skep_bit_is_set(parts->valid, i))
            return skep_fail_damaged(error, "Its map `%s` has a NULL key.", reader->column->name);
    }
    return true;
}

/* The slots at which a union has this member. */
static const uint8_t *find_member(const OrcColumnReader *reader, const OrcColumn *member,
                                  const int64_t *tags, const uint8_t *present, size_t n_slots,
                                  SkepArena *arena)
{
    const OrcColumn *column = reader->column;
    uint8_t *chosen = skep_new_array(arena, uint8_t, n_slots);
    for (size_t slot = 0; slot < n_slots; slot++) {
        if (present != NULL && !present[slot])
            continue;
        size_t tag = (uint8_t) *tags++;
        chosen[slot] = tag < column->n_children &&
                       &reader->stripe->footer->columns[column->children[tag]] == member;
    }
    return chosen;
}

static bool read_structs(OrcColumnReader *reader, const uint8_t *present, size_t n_values,
                         size_t n_slots, SkepArena *arena, SkepVector *out, GError **error)
{
    const int64_t *tags = NULL;
    if (reader->column->kind == ORC_UNION &&
        (tags = skep_orc_take_integers(reader->integers, n_values, arena, error)) == NULL)
        return false;
    skep_vector_init(out, arena, reader->wanted, 0);
    if (present != NULL)
        skep_column_set_present(arena, out, present, n_slots);
    for (size_t i = 0; i < reader->n_children; i++) {
        OrcColumnReader *child = &reader->children[i];
        const uint8_t *outer =
            tags != NULL ? find_member(reader, child->column, tags, present, n_slots, arena)
                         : present;
        if (!read_child(child, outer, n_slots, arena, &out->children[i], error))
            return false;
    }
    return true;
}

bool skep_orc_column_read(OrcColumnReader *reader, const uint8_t *outer, size_t n_slots,
                          SkepArena *arena, SkepVector *out, GError **error)
{
    if (reader->column == NULL) {
        *out = skep_column_of_nulls(arena, reader->wanted, n_slots);
        return true;
    }
    const uint8_t *present;
    if (!skep_memory_check(reader->stripe->arena->memory, error) ||
        !read_presence(reader, outer, n_slots, arena, &present, error))
        return false;
    size_t n_values = present != NULL ? skep_count_present(present, n_slots) : n_slots;
    if (reader->wanted->id == SKEP_TYPE_STRUCT)
        return read_structs(reader, present, n_values, n_slots, arena, out, error);
    if (reader->wanted->physical == SKEP_PHYSICAL_LIST
            ? !read_lists(reader, n_values, arena, out, error)
            : !skep_orc_scalars_read(reader, n_values, arena, out, error))
        return false;
    skep_column_spread(arena, out, n_values, present, n_slots);
    return true;
}
