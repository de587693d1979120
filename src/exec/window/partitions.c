/* partitions.c - finds the partitions and the peers among sorted rows. */
#include "exec/window/partitions.h"

#include "vector/compare.h"
#include "vector/selection.h"

/* Of each value after the first. */
static void mark_values(SkepArena *arena, const SkepVector *values, size_t n_values,
                        uint8_t beginning, uint8_t *marks)
{
    bool is_word = values->physical <= SKEP_PHYSICAL_INT64;
    bool is_bytes = values->physical == SKEP_PHYSICAL_STRING && values->type->collation == NULL;
    const int64_t *words = is_word ? skep_vector_words(arena, values, n_values) : NULL;
    const SkepString *strings = values->data;
    if (is_word && values->valid == NULL) {
        for (size_t i = 1; i < n_values; i++)
            marks[i] = words[i] != words[i - 1] ? beginning : marks[i];
        return;
    }
    for (size_t i = 1; i < n_values; i++) {
        bool is_null = skep_vector_is_null(values, i);
        bool same = is_null == skep_vector_is_null(values, i - 1);
        if (same && !is_null)
            same = is_word    ? words[i] == words[i - 1]
                   : is_bytes ? skep_string_equal(&strings[i], &strings[i - 1])
                              : skep_values_equal(values, i, values, i - 1);
        if (!same)
            marks[i] = beginning;
    }
}

bool skep_mark_changes(const SkepContext *context, const SkepVector *key, const uint32_t *order,
                       size_t n_positions, SkepBeginning beginning, uint8_t *marks, GError **error)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(context->memory);
    for (size_t before = 0; before + 1 < n_positions; before += SKEP_VECTOR_SIZE - 1) {
        size_t n_values = MIN(n_positions - before, SKEP_VECTOR_SIZE);
        skep_arena_reset(scratch);
        SkepVector values = skep_vector_gather(scratch, key, order + before, n_values);
        mark_values(scratch, &values, n_values, beginning, marks + before);
        if (!skep_context_check(context, error))
            return false;
    }
    return true;
}

static size_t find_partition(const uint8_t *marks, size_t from, size_t end)
{
    const uint8_t *found = memchr(marks + from, SKEP_BEGINS_PARTITION, end - from);
    return found == NULL ? end : (size_t) (found - marks);
}

static uint32_t find_peer_end(const uint8_t *marks, uint32_t position, uint32_t partition_end)
{
    do
        position++;
    while (position < partition_end && marks[position] == SKEP_BEGINS_NOTHING);
    return position;
}

static SKEP_SIMD uint32_t count_beginnings(const uint8_t *marks, size_t first, size_t end)
{
    uint32_t count = 0;
    for (size_t position = first; position < end; position++)
        count += marks[position] != SKEP_BEGINS_NOTHING;
    return count;
}

void skep_partition_cursor_seek(SkepPartitionCursor *cursor, const uint8_t *marks,
                                size_t n_positions, size_t position, bool with_peers)
{
    if (position >= cursor->partition_end) {
        const uint8_t *found = memrchr(marks + 1, SKEP_BEGINS_PARTITION, position);
        uint32_t start = found == NULL ? 0 : (uint32_t) (found - marks);
        uint32_t end = (uint32_t) find_partition(marks, position + 1, n_positions);
        *cursor = (SkepPartitionCursor){ start, end, start, .peer_number = 1 };
    }
    if (!with_peers || position < cursor->peer_end)
        return;
    uint32_t peer_start = (uint32_t) position;
    while (peer_start > cursor->peer_start && marks[peer_start] == SKEP_BEGINS_NOTHING)
        peer_start--;
    cursor->peer_number += count_beginnings(marks, cursor->peer_start + 1, peer_start + 1);
    cursor->peer_start = peer_start;
    cursor->peer_end = find_peer_end(marks, (uint32_t) position, cursor->partition_end);
}

static void describe_peers(SkepArena *arena, const uint8_t *marks, SkepPartitionCursor *cursor,
                           SkepWindowRows *rows, size_t n_rows)
{
    rows->peer_starts = skep_new_unset(arena, uint32_t, n_rows);
    rows->peer_ends = skep_new_unset(arena, uint32_t, n_rows);
    rows->peer_numbers = skep_new_unset(arena, uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        uint32_t position = (uint32_t) (rows->first + row);
        if (position >= cursor->peer_end) {
            cursor->peer_number =
                position == rows->partition_starts[row] ? 1 : cursor->peer_number + 1;
            cursor->peer_start = position;
            cursor->peer_end = find_peer_end(marks, position, rows->partition_ends[row]);
        }
        rows->peer_starts[row] = cursor->peer_start;
        rows->peer_ends[row] = cursor->peer_end;
        rows->peer_numbers[row] = cursor->peer_number;
    }
}

void skep_describe_rows(SkepArena *arena, const uint8_t *marks, bool with_peers,
                        SkepPartitionCursor *cursor, SkepWindowRows *rows, size_t n_rows)
{
    rows->partition_starts = skep_new_unset(arena, uint32_t, n_rows);
    rows->partition_ends = skep_new_unset(arena, uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        size_t position = rows->first + row;
        if (position >= cursor->partition_end) {
            cursor->partition_start = (uint32_t) position;
            cursor->partition_end =
                (uint32_t) find_partition(marks, position + 1, rows->n_positions);
        }
        rows->partition_starts[row] = cursor->partition_start;
        rows->partition_ends[row] = cursor->partition_end;
    }
    if (with_peers)
        describe_peers(arena, marks, cursor, rows, n_rows);
}
