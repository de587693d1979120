/* generate.c - GENERATE: each input row once for each element of its generator's array. */
#include "exec/planner.h"
#include "vector/selection.h"

/* The slot of an outer generator's row that has none. */
#define NO_ELEMENT (UINT32_MAX - 1)

typedef struct {
    SkepOperator base;
    const SkepProgram *program;
    size_t n_passed;      /* the leading columns of the input that go on */
    const size_t *places; /* of the result's columns, among those and the generator's */
    size_t n_places;
} Generate;

typedef struct {
    SkepEvaluator *evaluator;
    SkepArena *input_arena;
    SkepVector arrays;
    SkepRowRanges ranges; /* of their slots */
} GenerateState;

static void open_generate(SkepOperator *self, SkepOperatorCall *call)
{
    GenerateState *state = call->state;
    state->evaluator = skep_evaluator_new(((Generate *) self)->program, call->lasting);
    state->input_arena = skep_operator_new_arena(call);
}

static SkepRowRanges find_ranges(SkepArena *arena, const SkepVector *arrays, size_t n_rows,
                                 bool outer)
{
    SkepRowRanges ranges = { skep_selection_new(arena, n_rows), skep_selection_new(arena, n_rows),
                             skep_selection_new(arena, n_rows) };
    for (uint32_t row = 0; row < n_rows; row++) {
        SkepRange range = skep_vector_range(arrays, row);
        if (skep_vector_is_null(arrays, row))
            range.length = 0;
        if (outer && range.length == 0)
            range = (SkepRange){ NO_ELEMENT, 1 };
        ranges.rows[ranges.n] = row;
        ranges.begins[ranges.n] = range.offset;
        ranges.ends[ranges.n] = range.offset + range.length;
        ranges.n += range.length > 0;
    }
    return ranges;
}

/* A bit for each pair that has an element that is not NULL; NULL if all do. The others' slots are
 * made to point to a real element, and *has_any says whether there is one. */
static uint64_t *find_present(SkepArena *arena, const SkepVector *elements, uint32_t *slots,
                              size_t n_pairs, bool *has_any)
{
    SkepVector marks = { 0 };
    uint32_t real_slot = NO_ELEMENT;
    for (size_t i = 0; i < n_pairs; i++) {
        if (slots[i] == NO_ELEMENT || skep_vector_is_null(elements, slots[i]))
            skep_vector_set_null(&marks, arena, n_pairs, i);
        else
            real_slot = slots[i];
    }
    for (size_t i = 0; marks.valid != NULL && i < n_pairs; i++)
        slots[i] = slots[i] == NO_ELEMENT ? real_slot : slots[i];
    *has_any = real_slot != NO_ELEMENT;
    return marks.valid;
}

static void pick_fields(SkepArena *arena, const SkepVector *elements, bool outer, uint32_t *slots,
                        size_t n_pairs, SkepVector *fields)
{
    bool has_any = true;
    const uint64_t *present = outer || elements->valid != NULL
                                  ? find_present(arena, elements, slots, n_pairs, &has_any)
                                  : NULL;
    for (size_t i = 0; i < elements->type->n_fields; i++) {
        const SkepVector *field = &elements->children[i];
        if (!has_any) {
            fields[i] = skep_vector_null(arena, field->type);
        } else if (present == NULL) {
            fields[i] = skep_vector_select(arena, field, slots, n_pairs);
        } else {
            fields[i] = skep_vector_gather(arena, field, slots, n_pairs);
            SkepVector both[] = { fields[i], { .valid = (uint64_t *) present } };
            fields[i].valid = skep_rows_without_nulls(arena, both, 2, n_pairs);
        }
    }
}

static bool generate_rows(SkepOperator *self, SkepOperatorCall *call, const SkepBatch *in,
                          SkepBatch *out, GError **error)
{
    const Generate *generate = (Generate *) self;
    GenerateState *state = call->state;
    if (!call->again) {
        skep_arena_reset(state->input_arena);
        if (!skep_evaluate(state->evaluator, state->input_arena, in, &state->arrays, error))
            return false;
        state->ranges =
            find_ranges(state->input_arena, &state->arrays, in->n_rows, self->plan->outer);
    }
    uint32_t *rows = skep_selection_new(call->arena, SKEP_VECTOR_SIZE);
    uint32_t *slots = skep_selection_new(call->arena, SKEP_VECTOR_SIZE);
    size_t n_pairs = skep_row_ranges_list(&state->ranges, SKEP_VECTOR_SIZE, rows, slots);
    call->more = state->ranges.next < state->ranges.n;
    if (n_pairs == 0)
        return true;

    const SkepVector *elements = state->arrays.children;
    SkepBatch passed = { in->n_rows, generate->n_passed, in->columns };
    passed = skep_batch_select(call->arena, &passed, rows, n_pairs);
    SkepBatch all =
        skep_batch_new(call->arena, n_pairs, passed.n_columns + elements->type->n_fields);
    for (size_t i = 0; i < passed.n_columns; i++)
        all.columns[i] = passed.columns[i];
    pick_fields(call->arena, elements, self->plan->outer, slots, n_pairs,
                all.columns + passed.n_columns);
    *out = skep_batch_pick(call->arena, &all, generate->places, generate->n_places);
    return true;
}

bool skep_plan_generate(SkepPlanner *planner, const SkepPlan *plan, SkepDemand demand,
                        GError **error)
{
    SkepArena *arena = planner->arena;
    const SkepPlan *child = skep_plan_child(plan, 0);
    SkepExprList passed = skep_columns_among(arena, demand.columns, child->output);
    SkepExprList input = skep_columns_with(arena, passed, plan->exprs);
    Generate *generate = skep_operator_new(planner, sizeof(Generate),
                                           (SkepOperator){ .next = demand.consumer,
                                                           .plan = plan,
                                                           .state_size = sizeof(GenerateState),
                                                           .open = open_generate,
                                                           .process = generate_rows });
    generate->base.serial = (skep_exprs_facts(plan->exprs) & SKEP_HAS_NONDETERMINISTIC) != 0;
    generate->n_passed = passed.n;
    generate->places =
        skep_column_places(arena, demand.columns, skep_exprs_concat(arena, passed, plan->columns));
    generate->n_places = demand.columns.n;
    generate->program = skep_program_new(planner->context, plan->exprs, input, error);
    return generate->program != NULL &&
           skep_plan_node(planner, child, (SkepDemand){ input, &generate->base, demand.filters },
                          error);
}
