/* path.c - compiles paths into JSON and VARIANT values. */
#include "functions/json/path.h"

#include "types/cursor.h"

/* Up to one of the two bytes, or the end. */
static bool take_key(SkepCursor *cursor, char stop, char other_stop, SkepPathStep *step)
{
    const char *start = cursor->next;
    while (!skep_cursor_at_end(cursor) && *cursor->next != stop && *cursor->next != other_stop)
        cursor->next++;
    *step = (SkepPathStep){ SKEP_STEP_KEY, skep_string(start, (size_t) (cursor->next - start)) };
    return cursor->next > start;
}

static bool take_subscript(SkepCursor *cursor, SkepPathDialect dialect, SkepPathStep *step)
{
    char quote = skep_cursor_peek(cursor);
    if (quote == '\'' || (quote == '"' && dialect == SKEP_PATH_FOR_VARIANT)) {
        cursor->next++;
        return (take_key(cursor, quote, quote, step) || dialect == SKEP_PATH_FOR_VARIANT) &&
               skep_cursor_take(cursor, quote);
    }
    *step = (SkepPathStep){ SKEP_STEP_EACH };
    if (dialect == SKEP_PATH_FOR_JSON && skep_cursor_take(cursor, '*'))
        return true;
    int64_t index;
    bool found = skep_cursor_take_digits(cursor, 18, &index) > 0;
    *step = (SkepPathStep){ SKEP_STEP_INDEX, .index = (size_t) index };
    return found;
}

static bool take_step(SkepCursor *cursor, SkepPathDialect dialect, SkepPathStep *step)
{
    bool dotted = skep_cursor_take(cursor, '.');
    if (!dotted && !skep_cursor_take(cursor, '['))
        return false;
    if (dialect == SKEP_PATH_FOR_JSON) {
        skep_cursor_skip_blanks(cursor);
        if (dotted && skep_cursor_peek(cursor) == '*') /* which matches nothing in Spark */
            return false;
    }
    if (dotted)
        return take_key(cursor, '.', '[', step);
    return take_subscript(cursor, dialect, step) && skep_cursor_take(cursor, ']');
}

static const SkepPathStep *compile(SkepArena *arena, const SkepString *text,
                                   SkepPathDialect dialect)
{
    SkepCursor cursor = skep_cursor(skep_string_bytes(text), text->length);
    if (!skep_cursor_take(&cursor, '$'))
        return NULL;
    SkepPathStep *steps = NULL;
    for (size_t n_steps = 0;; n_steps++) {
        steps = skep_arena_grow_array(arena, steps, n_steps, sizeof(SkepPathStep));
        steps[n_steps].kind = SKEP_STEP_END;
        if (skep_cursor_at_end(&cursor))
            return steps;
        if (!take_step(&cursor, dialect, &steps[n_steps]))
            return NULL;
    }
}

void skep_path_prepare(SkepBinding *binding, SkepPathDialect dialect)
{
    const SkepVector *path = skep_binding_constant(binding, 1);
    if (path != NULL && !skep_vector_is_null(path, 0))
        binding->implementation.prepared =
            compile(binding->arena, skep_vector_string(path, 0), dialect);
}

const SkepPathStep *skep_path_of_row(const SkepCall *call, size_t row, SkepPathDialect dialect)
{
    if (call->prepared != NULL)
        return call->prepared;
    return compile(call->arena, skep_vector_string(&call->args[1], row), dialect);
}
