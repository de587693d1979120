/* memo.c - runs a function of a dictionary once for each slot that rows read.
 *
 * The results form a dictionary of their own under the same codes. Slots that no row has read are
 * never computed, so the function cannot fail on a value that a filter has dropped. */
#include "eval/program.h"
#include "vector/narrow.h"
#include "vector/selection.h"

/* Past this, a slot is seldom read twice while its result is still in the processor's cache. */
#define MAX_SLOTS (1U << 18)

struct SkepMemo {
    SkepArena *arena;
    uint64_t source_id;
    SkepDictionary dictionary;
    SkepVector results;
    uint8_t *known; /* for each slot */
    size_t n_known;
    size_t capacity;
};

bool skep_memo_suits(const SkepVector *argument)
{
    return argument->codes != NULL && argument->dictionary != NULL &&
           argument->dictionary->n_slots <= MAX_SLOTS;
}

static void *grow(SkepArena *arena, const void *old, size_t old_size, size_t size)
{
    void *grown = skep_arena_alloc_zeroed(arena, size);
    return old_size == 0 ? grown : memcpy(grown, old, old_size);
}

static void reserve(SkepMemo *memo, size_t n_slots)
{
    memo->dictionary.n_slots = MAX(memo->dictionary.n_slots, (uint32_t) n_slots);
    if (n_slots <= memo->capacity)
        return;
    SkepVector *results = &memo->results;
    size_t size = skep_physical_size(results->physical);
    size_t old = memo->capacity;
    memo->capacity = skep_round_up(MAX(n_slots, 2 * old), 64);
    memo->known = grow(memo->arena, memo->known, old, memo->capacity);
    results->data = grow(memo->arena, results->data, old * size, memo->capacity * size);
    const uint64_t *valid = results->valid;
    if (valid != NULL) {
        skep_vector_allow_nulls(results, memo->arena, memo->capacity);
        memcpy(results->valid, valid, old / 8);
    }
}

/* NULL if the node has met another dictionary in this batch, whose results may still be in use. */
static SkepMemo *find_memo(const SkepFrame *frame, const SkepNode *node,
                           const SkepDictionary *source)
{
    SkepNodeState *state = skep_node_state(frame, node);
    SkepArena *lasting = frame->evaluator->lasting_arena;
    if (state->memo == NULL) {
        state->memo = skep_new(lasting, SkepMemo);
        state->memo->arena = skep_arena_own(lasting, skep_arena_new(lasting->memory),
                                            (GDestroyNotify) skep_arena_free);
    }
    SkepMemo *memo = state->memo;
    if (memo->source_id != source->id) {
        while (frame->parent != NULL)
            frame = frame->parent;
        if (state->computed.serial >= frame->serial)
            return NULL;
        const SkepType *type = node->expr->type;
        skep_arena_reset(memo->arena);
        *memo = (SkepMemo){
            .arena = memo->arena,
            .source_id = source->id,
            .dictionary.id = skep_dictionary_new_id(),
            .results = { .type = type, .physical = type->physical, .ascii = true },
        };
    }
    reserve(memo, source->n_slots);
    return memo;
}

/* Lists a row for each slot that has no result yet, and counts those slots as known. */
static size_t claim_new_slots(SkepMemo *memo, const uint32_t *codes, size_t n_rows, uint32_t *rows)
{
    uint8_t *known = memo->known;
    uint8_t all_known = 1;
    for (size_t row = 0; row < n_rows; row++)
        all_known &= known[codes[row]];
    size_t n_new = 0;
    for (size_t row = 0; !all_known && row < n_rows; row++) {
        rows[n_new] = (uint32_t) row;
        n_new += !known[codes[row]];
        known[codes[row]] = 1;
    }
    return n_new;
}

static void store(SkepMemo *memo, const SkepVector *computed, const uint32_t *slots, size_t n_slots)
{
    SkepVector *results = &memo->results;
    size_t size = skep_physical_size(results->physical);
    results->ascii &= computed->ascii;
    for (size_t i = 0; i < n_slots; i++) {
        if (skep_vector_is_null(computed, i)) {
            skep_vector_set_null(results, memo->arena, memo->capacity, slots[i]);
        } else if (results->physical == SKEP_PHYSICAL_STRING) {
            const SkepString *string = skep_vector_string(computed, i);
            ((SkepString *) results->data)[slots[i]] =
                skep_string_copy(memo->arena, skep_string_bytes(string), string->length);
        } else {
            memcpy((char *) results->data + slots[i] * size,
                   (const char *) computed->data + skep_vector_slot(computed, i) * size, size);
        }
    }
    memo->n_known += n_slots;
}

static bool compute_new_slots(const SkepFrame *frame, const SkepNode *node, SkepMemo *memo,
                              const SkepVector *args, GError **error)
{
    SkepArena *arena = frame->arena;
    const SkepVector *source = &args[node->memo_argument];
    uint32_t *rows = skep_selection_new(arena, frame->n_rows);
    size_t n_new = claim_new_slots(memo, source->codes, frame->n_rows, rows);
    if (n_new == 0)
        return true;

    SkepVector *new_args = skep_arena_copy(arena, args, node->n_children * sizeof *args);
    new_args[node->memo_argument] = skep_vector_select(arena, source, rows, n_new);
    const uint32_t *slots = new_args[node->memo_argument].codes;
    SkepFrame inner = skep_frame_within(frame, rows, n_new);
    SkepVector computed;
    if (!skep_node_apply(&inner, node, new_args, &computed, error)) {
        for (size_t i = 0; i < n_new; i++) /* a TRY goes on after this */
            memo->known[slots[i]] = 0;
        return false;
    }
    skep_vector_widen(arena, &computed, n_new);
    store(memo, &computed, slots, n_new);
    return true;
}

bool skep_memo_apply(const SkepFrame *frame, const SkepNode *node, const SkepVector *args,
                     SkepVector *out, GError **error)
{
    const SkepVector *source = &args[node->memo_argument];
    SkepMemo *memo = find_memo(frame, node, source->dictionary);
    if (memo == NULL)
        return skep_node_apply(frame, node,
                               skep_arena_copy(frame->arena, args, node->n_children * sizeof *args),
                               out, error);
    if (memo->n_known < memo->dictionary.n_slots &&
        !compute_new_slots(frame, node, memo, args, error))
        return false;
    *out = memo->results;
    out->codes = source->codes;
    out->dictionary = &memo->dictionary;
    return true;
}
