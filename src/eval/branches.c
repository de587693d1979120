/* branches.c - CASE, COALESCE and TRY, whose results are put together from parts of the rows. */
#include "eval/program.h"
#include "vector/narrow.h"
#include "vector/selection.h"

typedef struct {
    SkepVector values;
    const uint32_t *rows; /* of the frame, one for each value */
    size_t n_rows;
} Part;

/* The parts found so far, and the rows that still lack a value. */
typedef struct {
    const SkepFrame *frame;
    const SkepType *type;
    Part *parts;
    size_t n_parts;
    SkepFrame open;
} Assembly;

static Assembly start_assembly(const SkepFrame *frame, const SkepType *type)
{
    return (Assembly){ .frame = frame, .type = type, .open = *frame };
}

static const uint32_t *open_rows(const Assembly *assembly)
{
    return assembly->open.serial == assembly->frame->serial ? skep_all_rows() : assembly->open.rows;
}

static void add_part(Assembly *assembly, SkepVector values, const uint32_t *rows, size_t n_rows)
{
    assembly->parts = skep_arena_grow_array(assembly->frame->arena, assembly->parts,
                                            assembly->n_parts, sizeof(Part));
    assembly->parts[assembly->n_parts++] = (Part){ values, rows, n_rows };
}

/* Closes the open rows for which `taken` is 1. */
static void close_rows(Assembly *assembly, const uint8_t *taken)
{
    SkepArena *arena = assembly->frame->arena;
    uint32_t *rows = skep_selection_new(arena, assembly->open.n_rows);
    size_t n_rows =
        skep_select_by_mask_not(arena, taken, open_rows(assembly), assembly->open.n_rows, rows);
    assembly->open = skep_frame_within(assembly->frame, rows, n_rows);
}

static SKEP_ALWAYS_INLINE void scatter_items(char *restrict to, const Part *part, size_t size)
{
    const char *from = part->values.data;
    const uint32_t *rows = part->rows;
    size_t step = part->values.constant ? 0 : size;
    for (size_t i = 0, n_rows = part->n_rows; i < n_rows; i++)
        memcpy(to + rows[i] * size, from + i * step, size);
}

static void scatter(SkepArena *arena, Part *part, SkepVector *out, size_t n_rows)
{
    if (part->values.codes != NULL)
        part->values = skep_vector_flatten(arena, &part->values, part->n_rows);
    if (part->values.physical < out->physical)
        skep_vector_widen(arena, &part->values, part->n_rows);
    size_t size = skep_physical_size(out->physical);
    if (size == 4)
        scatter_items(out->data, part, 4);
    else if (size == 8)
        scatter_items(out->data, part, 8);
    else if (size == 16)
        scatter_items(out->data, part, 16);
    else
        scatter_items(out->data, part, size);
    for (size_t i = 0; part->values.valid != NULL && i < part->n_rows; i++) {
        if (skep_vector_is_null(&part->values, i))
            skep_vector_set_null(out, arena, n_rows, part->rows[i]);
    }
}

/* The result is as narrow, and as well known, as all of its parts are. */
static void describe_result(const Assembly *assembly, SkepVector *out)
{
    bool narrow = skep_vector_can_be_narrow(out);
    bool measured = true;
    out->ascii = out->lasting = true;
    for (size_t i = 0; i < assembly->n_parts; i++) {
        const SkepVector *values = &assembly->parts[i].values;
        if (values->constant && skep_vector_is_null(values, 0))
            continue;
        narrow &= skep_vector_is_narrow(values);
        measured &= values->magnitude_bits != 0;
        out->magnitude_bits = MAX(out->magnitude_bits, values->magnitude_bits);
        out->ascii &= values->ascii;
        out->lasting &= values->lasting;
    }
    out->magnitude_bits = measured ? out->magnitude_bits : 0;
    out->physical = narrow ? SKEP_PHYSICAL_INT64 : out->physical;
}

static SkepVector assemble_nested(const Assembly *assembly)
{
    SkepArena *arena = assembly->frame->arena;
    SkepVector *vectors = skep_new_unset(arena, SkepVector, assembly->n_parts);
    size_t *lengths = skep_new_unset(arena, size_t, assembly->n_parts);
    uint32_t *codes = skep_new_unset(arena, uint32_t, assembly->frame->n_rows);
    uint32_t next_code = 0;
    for (size_t i = 0; i < assembly->n_parts; i++) {
        const Part *part = &assembly->parts[i];
        vectors[i] = part->values;
        lengths[i] = part->n_rows;
        for (size_t j = 0; j < part->n_rows; j++)
            codes[part->rows[j]] = next_code++;
    }
    SkepVector all =
        skep_vector_concatenate(arena, assembly->type, vectors, lengths, assembly->n_parts);
    all.codes = codes;
    return all;
}

/* Rows that are still open take the value of `otherwise`, or NULL if there is none. */
static bool finish_assembly(Assembly *assembly, const SkepNode *otherwise, SkepVector *out,
                            GError **error)
{
    const SkepFrame *frame = assembly->frame;
    if (assembly->open.n_rows > 0) {
        if (otherwise == NULL)
            *out = skep_vector_null(frame->arena, assembly->type);
        else if (!skep_node_evaluate(&assembly->open, otherwise, out, error))
            return false;
        add_part(assembly, *out, open_rows(assembly), assembly->open.n_rows);
    }
    if (assembly->n_parts == 1) {
        *out = assembly->parts[0].values;
    } else if (skep_type_is_nested(assembly->type)) {
        *out = assemble_nested(assembly);
    } else {
        skep_vector_init(out, frame->arena, assembly->type, frame->n_rows);
        describe_result(assembly, out);
        for (size_t i = 0; i < assembly->n_parts; i++)
            scatter(frame->arena, &assembly->parts[i], out, frame->n_rows);
    }
    return true;
}

bool skep_node_case(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error)
{
    Assembly assembly = start_assembly(frame, node->expr->type);
    for (size_t i = 0; i + 1 < node->n_children && assembly.open.n_rows > 0; i += 2) {
        const uint8_t *taken = skep_node_test(&assembly.open, node->children[i], error);
        if (taken == NULL)
            return false;
        size_t n_taken = skep_mask_count(taken, assembly.open.n_rows);
        if (n_taken == 0)
            continue;
        uint32_t *rows = skep_selection_new(frame->arena, n_taken);
        skep_select_by_mask(taken, open_rows(&assembly), assembly.open.n_rows, rows);
        SkepFrame branch = skep_frame_within(frame, rows, n_taken);
        if (!skep_node_evaluate(&branch, node->children[i + 1], out, error))
            return false;
        add_part(&assembly, *out, rows, n_taken);
        close_rows(&assembly, taken);
    }
    bool has_else = node->n_children % 2 == 1;
    return finish_assembly(&assembly, has_else ? node->children[node->n_children - 1] : NULL, out,
                           error);
}

/* Takes those of the open rows' `values` that `valid` lists. */
static void take_valid(Assembly *assembly, const SkepVector *values, const uint64_t *valid)
{
    SkepArena *arena = assembly->frame->arena;
    size_t n_open = assembly->open.n_rows;
    uint32_t *places = skep_selection_new(arena, n_open);
    size_t n_taken = skep_select_by_bits(valid, n_open, places);
    if (n_taken == 0)
        return;
    uint32_t *rows = skep_selection_new(arena, n_taken);
    skep_gather(rows, open_rows(assembly), sizeof *rows, places, n_taken);
    add_part(assembly, skep_vector_select(arena, values, places, n_taken), rows, n_taken);
    uint8_t *taken = skep_arena_alloc(arena, n_open);
    skep_bits_to_mask(valid, n_open, taken);
    close_rows(assembly, taken);
}

bool skep_node_coalesce(const SkepFrame *frame, const SkepNode *node, SkepVector *out,
                        GError **error)
{
    Assembly assembly = start_assembly(frame, node->expr->type);
    size_t last = 0;
    for (; last + 1 < node->n_children; last++) {
        if (!skep_node_evaluate(&assembly.open, node->children[last], out, error))
            return false;
        const uint64_t *valid = skep_vector_valid_rows(frame->arena, out, assembly.open.n_rows);
        if (valid == NULL)
            break;
        take_valid(&assembly, out, valid);
    }
    return finish_assembly(&assembly, node->children[last], out, error);
}

static bool is_caused_by_data(const GError *error)
{
    return error->code != SKEP_ERROR_QUERY_CANCELED &&
           error->code != SKEP_ERROR_MEMORY_LIMIT_EXCEEDED &&
           error->code != SKEP_ERROR_INTERNAL_ERROR;
}

/* Halves a run of rows that fails until the rows at fault stand alone. */
static bool try_rows(Assembly *assembly, const SkepNode *child, const uint32_t *rows, size_t n_rows,
                     GError **error)
{
    SkepFrame inner = skep_frame_within(assembly->frame, rows, n_rows);
    SkepVector values;
    g_autoptr(GError) failure = NULL;
    if (skep_node_evaluate(&inner, child, &values, &failure)) {
        add_part(assembly, values, rows, n_rows);
        return true;
    }
    if (!is_caused_by_data(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (n_rows == 1) {
        add_part(assembly, skep_vector_null(inner.arena, assembly->type), rows, 1);
        return true;
    }
    size_t half = n_rows / 2;
    return try_rows(assembly, child, rows, half, error) &&
           try_rows(assembly, child, rows + half, n_rows - half, error);
}

bool skep_node_try(const SkepFrame *frame, const SkepNode *node, SkepVector *out, GError **error)
{
    Assembly assembly = start_assembly(frame, node->expr->type);
    assembly.open.n_rows = 0;
    return try_rows(&assembly, node->children[0], skep_all_rows(), frame->n_rows, error) &&
           finish_assembly(&assembly, NULL, out, error);
}
