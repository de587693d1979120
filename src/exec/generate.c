/* generate.c - GENERATE: each input row once for each element of its generator's array. */
#include "exec/planner.h"
#include "vector/selection.h"

#define NO_ELEMENT UINT32_MAX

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
    size_t row;
    uint32_t n_done; /* of that row's elements */
} GenerateState;

static void open_generate(SkepOperator *self, SkepOperatorCall *call)
{
    GenerateState *state = call->state;
    state->evaluator = skep_evaluator_new(((Generate *) self)->program, call->lasting);
    state->input_arena = skep_operator_new_arena(call);
}

/* Lists up to a vector of pairs of an input row and an element's slot. */
static size_t next_pairs(GenerateState *state, size_t n_rows, bool outer, uint32_t *rows,
                         uint32_t *slots)
{
    size_t n_pairs = 0;
    while (state->row < n_rows && n_pairs < SKEP_VECTOR_SIZE) {
        SkepRange range = skep_vector_range(&state->arrays, state->row);
        if (skep_vector_is_null(&state->arrays, state->row))
            range.length = 0;
        if (range.length == 0 && outer) {
            rows[n_pairs] = (uint32_t) state->row;
            slots[n_pairs++] = NO_ELEMENT;
        }
        for (; state->n_done < range.length && n_pairs < SKEP_VECTOR_SIZE; n_pairs++) {
            rows[n_pairs] = (uint32_t) state->row;
            slots[n_pairs] = range.offset + state->n_done++;
        }
        if (state->n_done == range.length) {
            state->row++;
            state->n_done = 0;
        }
    }
    return n_pairs;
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

static void pick_fields(SkepArena *arena, const SkepVector *elements, uint32_t *slots,
                        size_t n_pairs, SkepVector *fields)
{
    bool has_any;
    const uint64_t *present = find_present(arena, elements, slots, n_pairs, &has_any);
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
        state->row = state->n_done = 0;
        if (!skep_evaluate(state->evaluator, state->input_arena, in, &state->arrays, error))
            return false;
    }
    uint32_t *rows = skep_selection_new(call->arena, SKEP_VECTOR_SIZE);
    uint32_t *slots = skep_selection_new(call->arena, SKEP_VECTOR_SIZE);
    size_t n_pairs = next_pairs(state, in->n_rows, self->plan->outer, rows, slots);
    call->more = state->row < in->n_rows;
    if (n_pairs == 0)
        return true;

    const SkepVector *elements = state->arrays.children;
    SkepBatch passed = { in->n_rows, generate->n_passed, in->columns };
    passed = skep_batch_select(call->arena, &passed, rows, n_pairs);
    SkepBatch all =
        skep_batch_new(call->arena, n_pairs, passed.n_columns + elements->type->n_fields);
    for (size_t i = 0; i < passed.n_columns; i++)
        all.columns[i] = passed.columns[i];
    pick_fields(call->arena, elements, slots, n_pairs, all.columns + passed.n_columns);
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
