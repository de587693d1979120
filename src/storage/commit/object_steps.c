/* object_steps.c - commits in an object store, which cannot rename.
 *
 * An object is moved by copying and then removing it, and is done with when its source is gone. No
 * step's target is another's source, so they are carried out kind by kind, many at once. The slow
 * copies come first, which keeps the switch that other programs can see short. */
#include "storage/commit/object_steps.h"

#include "base/parallel.h"
#include "storage/fs/access.h"
#include "storage/fs/objects.h"
#include "storage/fs/path.h"

typedef bool (*StepAction)(SkepFileSystem *fs, const SkepStep *step, GError **error);

typedef struct {
    SkepFileSystem *fs;
    StepAction action;
    GPtrArray *steps;
} Pass;

static bool is_any(const SkepStep *step)
{
    return skep_path_is_object(step->target);
}

static bool is_move(const SkepStep *step)
{
    return is_any(step) && (step->kind == SKEP_STEP_SET_ASIDE || step->kind == SKEP_STEP_RENAME);
}

static bool is_addition(const SkepStep *step)
{
    return is_any(step) && !is_move(step);
}

static bool act_on_step(void *data, size_t thread, size_t index, GError **error)
{
    const Pass *pass = data;
    return pass->action(pass->fs, pass->steps->pdata[index], error);
}

static bool act_on(SkepFileSystem *fs, SkepStepList steps, bool (*is_chosen)(const SkepStep *),
                   StepAction action, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < steps.n; i++) {
        if (is_chosen(&steps.items[i]))
            g_ptr_array_add(chosen, &steps.items[i]);
    }
    return skep_work_in_parallel(chosen->len, SKEP_REQUEST_THREADS, act_on_step,
                                 &(Pass){ fs, action, chosen }, error);
}

typedef struct {
    SkepFileSystem *fs;
    const SkepStep *step;
    GPtrArray *names; /* what follows the step's source in each object's path */
} Move;

static bool find_members(void *moves, size_t thread, size_t index, GError **error)
{
    const Move *move = &g_array_index((GArray *) moves, Move, index);
    const SkepStep *step = move->step;
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepFileStatusList objects;
    if (!skep_path_check_movable(step->source, step->target, error) ||
        !skep_fs_check_change(move->fs, step->source, true, error) ||
        !skep_fs_list_objects(move->fs, arena, step->source, &objects, error))
        return false;
    for (size_t i = 0; i < objects.n; i++)
        g_ptr_array_add(move->names, g_strdup(objects.items[i].path + strlen(step->source)));
    return true;
}

static void clear_move(void *move)
{
    g_ptr_array_unref(((Move *) move)->names);
}

static void add_members(SkepArena *arena, SkepStepList *steps, const Move *move)
{
    for (guint i = 0; i < move->names->len; i++) {
        const char *name = move->names->pdata[i];
        skep_steps_add(arena, steps,
                       (SkepStep){ move->step->kind,
                                   skep_arena_printf(arena, "%s%s", move->step->source, name),
                                   skep_arena_printf(arena, "%s%s", move->step->target, name) });
    }
}

bool skep_object_steps_spell_out(SkepFileSystem *fs, SkepArena *arena, SkepStepList *steps,
                                 GError **error)
{
    g_autoptr(GArray) moves = g_array_new(false, false, sizeof(Move));
    g_array_set_clear_func(moves, clear_move);
    for (size_t i = 0; i < steps->n; i++) {
        if (is_move(&steps->items[i]))
            g_array_append_vals(
                moves, &(Move){ fs, &steps->items[i], g_ptr_array_new_with_free_func(g_free) }, 1);
    }
    if (moves->len == 0)
        return true;
    if (!skep_work_in_parallel(moves->len, SKEP_REQUEST_THREADS, find_members, moves, error))
        return false;
    SkepStepList spelled = { 0 };
    for (size_t i = 0, n_moves = 0; i < steps->n; i++) {
        if (is_move(&steps->items[i]))
            add_members(arena, &spelled, &g_array_index(moves, Move, n_moves++));
        else
            skep_steps_add(arena, &spelled, steps->items[i]);
    }
    *steps = spelled;
    return true;
}

static bool check_step(SkepFileSystem *fs, const SkepStep *step, GError **error)
{
    if (step->kind == SKEP_STEP_MAKE_FOLDER) {
        g_autoptr(SkepArena) arena = skep_arena_new(NULL);
        SkepFileStatus status;
        if (!skep_fs_probe(fs, arena, step->target, &status, error))
            return false;
        if (status.path != NULL)
            return status.is_directory || skep_fail_not_folder(error, step->target);
    }
    if (step->kind == SKEP_STEP_PUBLISH &&
        !(skep_path_check_movable(step->source, step->target, error) &&
          skep_fs_check_staged_object(fs, step->source, error)))
        return false;
    return skep_fs_check_change(fs, step->target, false, error);
}

static bool check_independent(SkepStepList steps, GError **error)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < steps.n; i++) {
        if (is_move(&steps.items[i]))
            g_hash_table_add(sources, (char *) steps.items[i].source);
    }
    for (size_t i = 0; i < steps.n; i++) {
        if (g_hash_table_contains(sources, steps.items[i].target))
            return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                             "One statement cannot both move %s away and put another object there.",
                             steps.items[i].target);
    }
    return true;
}

bool skep_object_steps_check(SkepFileSystem *fs, SkepStepList steps, GError **error)
{
    return check_independent(steps, error) && act_on(fs, steps, is_any, check_step, error);
}

static bool copy_source(SkepFileSystem *fs, const SkepStep *step, GError **error)
{
    return skep_fs_copy_object(fs, step->source, step->target, error);
}

static bool remove_source(SkepFileSystem *fs, const SkepStep *step, GError **error)
{
    return skep_fs_remove_object(fs, step->source, error);
}

static bool add_target(SkepFileSystem *fs, const SkepStep *step, GError **error)
{
    return step->kind == SKEP_STEP_PUBLISH
               ? skep_fs_publish_object(fs, step->source, step->target, error)
               : skep_fs_make_directories(fs, step->target, error);
}

bool skep_object_steps_apply(SkepFileSystem *fs, SkepStepList steps, GError **error)
{
    return act_on(fs, steps, is_move, copy_source, error) &&
           act_on(fs, steps, is_move, remove_source, error) &&
           act_on(fs, steps, is_addition, add_target, error);
}
