/* framed_aggregate.c - computes an aggregate over each row's frame.
 *
 * Neighbouring rows with the same frame share one result. Each different frame then gets a state:
 *
 *   growing frames    from the state before it and the rows that are new
 *   other frames      from a segment tree: level k has a state for every 2^k rows
 *   states that hold their values, like a list's, would be copied at each merge. So there is just
 *                     one, which goes on while frames grow, and otherwise starts again */
#include "exec/window/framed_aggregate.h"

#include "eval/aggregator.h"
#include "vector/builder.h"
#include "vector/selection.h"

#define MAX_LEVELS 33
/* Frames up to this size add their rows one by one, so that sums of doubles round as in Spark. */
#define SHORT_FRAME 16

typedef struct {
    uint32_t start, end;
} Frame;

struct SkepFramedAggregate {
    const SkepContext *context;
    const SkepExpr *expr;
    const SkepVector *inputs;
    bool grows;
    size_t state_size;
    SkepArena *lasting;
    SkepArena *scratch; /* for one update */
    SkepAggregator aggregator;

    Frame last;  /* the last frame so far */
    char *state; /* of that frame */

    SkepArena *held; /* for a state that holds values */
    SkepVector last_result;
    bool has_last_result;

    char *levels[MAX_LEVELS];
    size_t n_levels;
    size_t tree_start, tree_end; /* positions */

    /* Merges that wait for their vector to fill. They are done in order. */
    char **into, **from;
    size_t n_merges;
};

static SkepArena *child_arena(SkepArena *arena)
{
    SkepArena *child = skep_arena_new(arena->memory);
    child->may_page = arena->may_page;
    return skep_arena_own(arena, child, (GDestroyNotify) skep_arena_free);
}

SkepFramedAggregate *skep_framed_aggregate_new(const SkepContext *context, SkepArena *arena,
                                               const SkepExpr *aggregate, const SkepVector *inputs,
                                               bool grows)
{
    SkepFramedAggregate *self = skep_new(arena, SkepFramedAggregate);
    *self = (SkepFramedAggregate){
        .context = context,
        .expr = aggregate,
        .inputs = inputs,
        .grows = grows,
        .state_size = skep_round_up(aggregate->call.implementation->aggregate->state_size, 8),
        .lasting = arena,
        .scratch = child_arena(arena),
        .aggregator = skep_aggregator(context, aggregate, arena),
        .last = { UINT32_MAX, UINT32_MAX },
        .tree_end = SIZE_MAX,
        .into = skep_new_unset(arena, char *, SKEP_VECTOR_SIZE),
        .from = skep_new_unset(arena, char *, SKEP_VECTOR_SIZE),
    };
    self->state = skep_arena_alloc_zeroed(arena, self->state_size);
    if (self->aggregator.function->holds_values)
        self->held = child_arena(arena);
    return self;
}

/* Adds the input rows listed, each to its state, or all to self->state if there are none. */
static bool update(SkepFramedAggregate *self, const uint32_t *input_rows, size_t n_rows,
                   char *const *states, GError **error)
{
    if (n_rows == 0)
        return true;
    SkepArena *arena = self->scratch;
    skep_arena_reset(arena);
    SkepVector *inputs = skep_new_unset(arena, SkepVector, self->expr->children.n);
    for (size_t i = 0; i < self->expr->children.n; i++)
        inputs[i] = skep_vector_select(arena, &self->inputs[i], input_rows, n_rows);
    if (!skep_context_check(self->context, error))
        return false;
    if (states == NULL)
        return skep_aggregator_update_one(&self->aggregator, arena, inputs, n_rows, self->state,
                                          error);
    return skep_aggregator_update(&self->aggregator, arena, inputs, n_rows, (SkepStates){ states },
                                  error);
}

static bool flush_merges(SkepFramedAggregate *self, GError **error)
{
    size_t n_merges = self->n_merges;
    self->n_merges = 0;
    return skep_context_check(self->context, error) &&
           skep_aggregator_merge(&self->aggregator, self->scratch, (SkepStates){ self->into },
                                 (SkepStates){ self->from }, n_merges, error);
}

static bool merge(SkepFramedAggregate *self, char *into, char *from, GError **error)
{
    self->into[self->n_merges] = into;
    self->from[self->n_merges++] = from;
    return self->n_merges < SKEP_VECTOR_SIZE || flush_merges(self, error);
}

static char **new_states(const SkepFramedAggregate *self, SkepArena *arena, size_t n_states)
{
    char *memory = skep_arena_alloc_zeroed(arena, n_states * self->state_size);
    char **states = skep_new_unset(arena, char *, n_states);
    for (size_t i = 0; i < n_states; i++)
        states[i] = memory + i * self->state_size;
    return states;
}

/* Growing frames. */

/* Gives each frame's state the rows that the frame before it lacks. */
static bool add_new_rows(SkepFramedAggregate *self, SkepArena *arena, const uint32_t *order,
                         const Frame *frames, size_t n_frames, char **states, GError **error)
{
    uint32_t *rows = skep_selection_new(arena, SKEP_VECTOR_SIZE);
    char **targets = skep_new_unset(arena, char *, SKEP_VECTOR_SIZE);
    size_t n_rows = 0;
    for (size_t i = 0; i < n_frames; i++) {
        Frame before = i == 0 ? self->last : frames[i - 1];
        size_t position = before.start == frames[i].start ? before.end : frames[i].start;
        for (; position < frames[i].end; position++) {
            rows[n_rows] = order[position];
            targets[n_rows++] = states[i];
            if (n_rows < SKEP_VECTOR_SIZE)
                continue;
            if (!update(self, rows, n_rows, targets, error))
                return false;
            n_rows = 0;
        }
    }
    return update(self, rows, n_rows, targets, error);
}

static char **grow_states(SkepFramedAggregate *self, SkepArena *arena, const uint32_t *order,
                          const Frame *frames, size_t n_frames, GError **error)
{
    char **states = new_states(self, arena, n_frames);
    char **totals = new_states(self, arena, n_frames);
    if (!add_new_rows(self, arena, order, frames, n_frames, states, error))
        return NULL;
    for (size_t i = 0; i < n_frames; i++) {
        if (frames[i].start != (i == 0 ? self->last : frames[i - 1]).start)
            continue;
        if (!merge(self, totals[i], i == 0 ? self->state : states[i - 1], error) ||
            !merge(self, totals[i], states[i], error))
            return NULL;
        states[i] = totals[i];
    }
    if (!flush_merges(self, error))
        return NULL;
    memcpy(self->state, states[n_frames - 1], self->state_size);
    self->last = frames[n_frames - 1];
    return states;
}

/* The segment tree. */

/* It starts where a node of the whole tree would, so that sums of doubles round alike. */
void skep_framed_aggregate_confine(SkepFramedAggregate *self, size_t first, size_t end,
                                   size_t reach)
{
    unsigned top_level = skep_bit_width(2 * reach + 1);
    self->tree_start = (first - MIN(reach, first)) >> top_level << top_level;
    self->tree_end = end + reach;
}

static char *node(const SkepFramedAggregate *self, size_t level, size_t index)
{
    return self->levels[level] + index * self->state_size;
}

static bool add_level(SkepFramedAggregate *self, const SkepWindowRows *rows, GError **error)
{
    size_t level = self->n_levels++;
    size_t n_nodes = (MIN(rows->n_positions, self->tree_end) - self->tree_start) >> level;
    self->levels[level] = skep_arena_try_alloc(self->lasting, n_nodes * self->state_size, error);
    if (self->levels[level] == NULL ||
        !skep_context_clear(self->context, self->levels[level], n_nodes * self->state_size, error))
        return false;
    for (size_t i = 0; level > 0 && i < 2 * n_nodes; i++) {
        if (!merge(self, node(self, level, i / 2), node(self, level - 1, i), error))
            return false;
    }
    char *leaves[SKEP_VECTOR_SIZE];
    for (size_t first = 0; level == 0 && first < n_nodes; first += SKEP_VECTOR_SIZE) {
        size_t n_leaves = MIN(n_nodes - first, SKEP_VECTOR_SIZE);
        for (size_t i = 0; i < n_leaves; i++)
            leaves[i] = node(self, 0, first + i);
        if (!update(self, rows->order + self->tree_start + first, n_leaves, leaves, error))
            return false;
    }
    return true;
}

/* From left to right, in the largest pieces that the tree has. */
static bool collect_frame(SkepFramedAggregate *self, const SkepWindowRows *rows, Frame frame,
                          char *state, GError **error)
{
    size_t end = frame.end - self->tree_start;
    bool is_short = frame.end - frame.start <= SHORT_FRAME;
    for (size_t position = frame.start - self->tree_start; position < end;) {
        size_t level = is_short ? 0 : skep_bit_width(end - position) - 1;
        if (position != 0)
            level = MIN(level, (size_t) __builtin_ctzll(position));
        while (self->n_levels <= level) {
            if (!add_level(self, rows, error))
                return false;
        }
        if (!merge(self, state, node(self, level, position >> level), error))
            return false;
        position += (size_t) 1 << level;
    }
    return true;
}

static char **collect_states(SkepFramedAggregate *self, SkepArena *arena,
                             const SkepWindowRows *rows, const Frame *frames, size_t n_frames,
                             GError **error)
{
    char **states = new_states(self, arena, n_frames);
    for (size_t i = 0; i < n_frames; i++) {
        if (!collect_frame(self, rows, frames[i], states[i], error))
            return NULL;
    }
    return flush_merges(self, error) ? states : NULL;
}

/* States that hold their values. */

static bool move_to_frame(SkepFramedAggregate *self, const uint32_t *order, Frame frame,
                          GError **error)
{
    if (frame.start != self->last.start) {
        skep_arena_reset(self->held);
        memset(self->state, 0, self->state_size);
        self->aggregator = skep_aggregator(self->context, self->expr, self->held);
        self->last = (Frame){ frame.start, frame.start };
        self->has_last_result = false;
    }
    while (self->last.end < frame.end) {
        uint32_t n_rows = MIN(frame.end - self->last.end, SKEP_VECTOR_SIZE);
        if (!update(self, order + self->last.end, n_rows, NULL, error))
            return false;
        self->last.end += n_rows;
        self->has_last_result = false;
    }
    return true;
}

static bool compute_one_by_one(SkepFramedAggregate *self, SkepArena *arena, const uint32_t *order,
                               const Frame *frames, size_t n_frames, SkepVector *out,
                               GError **error)
{
    SkepBuilder *results = skep_builder_new(arena, self->expr->type);
    for (size_t i = 0; i < n_frames; i++) {
        if (!move_to_frame(self, order, frames[i], error))
            return false;
        /* The result stays in the scratch arena until the next update. */
        if (!self->has_last_result &&
            !skep_aggregator_finish(&self->aggregator, self->scratch, (SkepStates){ &self->state },
                                    1, &self->last_result, error))
            return false;
        self->has_last_result = true;
        if (n_frames == 1) {
            *out = self->last_result;
            return true;
        }
        skep_builder_append_row(results, &self->last_result, 0);
    }
    *out = *results->vector;
    return true;
}

static bool compute_frames(SkepFramedAggregate *self, SkepArena *arena, const SkepWindowRows *rows,
                           const Frame *frames, size_t n_frames, SkepVector *out, GError **error)
{
    if (self->held != NULL)
        return compute_one_by_one(self, arena, rows->order, frames, n_frames, out, error);
    char **states = self->grows ? grow_states(self, arena, rows->order, frames, n_frames, error)
                                : collect_states(self, arena, rows, frames, n_frames, error);
    return states != NULL && skep_aggregator_finish(&self->aggregator, arena,
                                                    (SkepStates){ states }, n_frames, out, error);
}

bool skep_framed_aggregate_compute(SkepFramedAggregate *self, SkepArena *arena,
                                   const SkepWindowRows *rows, size_t n_rows, SkepVector *out,
                                   GError **error)
{
    Frame *frames = skep_new_unset(arena, Frame, n_rows);
    uint32_t *frame_of_row = skep_selection_new(arena, n_rows);
    size_t n_frames = 0;
    for (size_t row = 0; row < n_rows; row++) {
        Frame frame = { rows->frame_starts[row], rows->frame_ends[row] };
        if (row == 0 || frame.start != frames[n_frames - 1].start ||
            frame.end != frames[n_frames - 1].end)
            frames[n_frames++] = frame;
        frame_of_row[row] = (uint32_t) n_frames - 1;
    }
    if (!compute_frames(self, arena, rows, frames, n_frames, out, error))
        return false;
    if (n_frames < n_rows)
        *out = skep_vector_select(arena, out, frame_of_row, n_rows);
    return true;
}
