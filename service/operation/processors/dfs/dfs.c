/* dfs.c - DFS: finds the command, reads its flags, and expands its paths. */
#include "service/operation/processors/dfs/dfs.h"

#include "catalog/warehouse.h"

/* The directories that a walk is inside of. */
typedef struct Ancestor {
    const SkepFileStatus *directory;
    const struct Ancestor *parent;
} Ancestor;

static const SkepDfsCommand *const command_lists[] = {
    skep_dfs_looking_commands,
    skep_dfs_reading_commands,
    skep_dfs_changing_commands,
};

bool skep_dfs_has_flag(const SkepDfs *dfs, const char *flag)
{
    for (size_t i = 0; i < dfs->n_flags; i++) {
        if (strcmp(dfs->flags[i], flag) == 0)
            return true;
    }
    return false;
}

void skep_dfs_print(SkepDfs *dfs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    skep_builder_append_text(dfs->call->rows->columns, line);
}

bool skep_dfs_fail(const SkepDfs *dfs, SkepCondition condition, const char *path,
                   const char *reason, GError **error)
{
    return skep_fail(error, condition, "%s: `%s': %s.", dfs->command->name + 1, path, reason);
}

const char *skep_dfs_resolve(SkepDfs *dfs, const char *written, GError **error)
{
    if (*written == '\0') {
        skep_dfs_fail(dfs, SKEP_ERROR_PATH_NOT_FOUND, written, "The path is empty", error);
        return NULL;
    }
    SkepWarehouse *warehouse = skep_engine_get_warehouse(dfs->call->session->engine);
    return skep_warehouse_resolve_path(warehouse, dfs->arena, NULL, written, error);
}

bool skep_dfs_find(SkepDfs *dfs, const char *path, SkepFileStatus *status, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (skep_fs_stat(dfs->fs, dfs->arena, path, status, &failure))
        return true;
    *status = (SkepFileStatus){ 0 };
    if (g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_PATH_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool skep_dfs_expand(SkepDfs *dfs, size_t first, size_t end, bool must_exist,
                     SkepFileStatusList *matches, GError **error)
{
    *matches = (SkepFileStatusList){ 0 };
    for (size_t i = first; i < end; i++) {
        const char *pattern = skep_dfs_resolve(dfs, dfs->operands[i], error);
        SkepFileStatusList found;
        if (pattern == NULL || !skep_context_check(dfs->call->context, error) ||
            !skep_fs_glob(dfs->fs, dfs->arena, pattern, &found, error))
            return false;
        if (found.n == 0 && must_exist)
            return skep_dfs_fail(dfs, SKEP_ERROR_PATH_NOT_FOUND, dfs->operands[i],
                                 "No such file or directory", error);
        for (size_t k = 0; k < found.n; k++) {
            matches->items = skep_arena_grow_array(dfs->arena, matches->items, matches->n,
                                                   sizeof *matches->items);
            matches->items[matches->n++] = found.items[k];
        }
    }
    return true;
}

bool skep_dfs_act_on_all(SkepDfs *dfs, SkepFileStatusList items, SkepDfsAction act, void *data,
                         GError **error)
{
    for (size_t i = 0; i < items.n; i++) {
        if (!skep_context_check(dfs->call->context, error) ||
            !act(dfs, &items.items[i], data, error))
            return false;
    }
    return true;
}

bool skep_dfs_for_each(SkepDfs *dfs, SkepDfsAction act, void *data, GError **error)
{
    SkepFileStatusList matches;
    return skep_dfs_expand(dfs, 0, dfs->n_operands, true, &matches, error) &&
           skep_dfs_act_on_all(dfs, matches, act, data, error);
}

static bool is_inside_itself(const SkepFileStatus *directory, const Ancestor *ancestor)
{
    for (; ancestor != NULL; ancestor = ancestor->parent) {
        const SkepFileIdentity *other = &ancestor->directory->identity;
        if (other->device == directory->identity.device &&
            other->inode == directory->identity.inode)
            return true;
    }
    return false;
}

static bool walk(SkepDfs *dfs, const SkepFileStatus *item, const Ancestor *parent,
                 SkepDfsAction act, void *data, GError **error)
{
    if (!skep_check_stack(error) || !skep_context_check(dfs->call->context, error) ||
        !act(dfs, item, data, error))
        return false;
    if (!item->is_directory)
        return true;
    if (is_inside_itself(item, parent))
        return skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path,
                             "A symbolic link leads back to a directory above it", error);
    SkepFileStatusList entries;
    if (!skep_fs_list(dfs->fs, dfs->arena, item->path, &entries, error))
        return false;
    Ancestor self = { item, parent };
    for (size_t i = 0; i < entries.n; i++) {
        if (!walk(dfs, &entries.items[i], &self, act, data, error))
            return false;
    }
    return true;
}

bool skep_dfs_walk(SkepDfs *dfs, const SkepFileStatus *root, SkepDfsAction act, void *data,
                   GError **error)
{
    return walk(dfs, root, NULL, act, data, error);
}

static bool collect(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    SkepFileStatusList *list = data;
    list->items = skep_arena_grow_array(dfs->arena, list->items, list->n, sizeof *list->items);
    list->items[list->n++] = *item;
    return true;
}

bool skep_dfs_list_tree(SkepDfs *dfs, const SkepFileStatus *root, SkepFileStatusList *items,
                        GError **error)
{
    *items = (SkepFileStatusList){ 0 };
    return skep_dfs_walk(dfs, root, collect, items, error);
}

static const SkepDfsCommand *find_command(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(command_lists); i++) {
        for (const SkepDfsCommand *command = command_lists[i]; command->name != NULL; command++) {
            if (g_strcmp0(command->name, name) == 0)
                return command;
            g_string_append_printf(names, " %s", command->name);
        }
    }
    skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                   "DFS %s is not supported. The commands are:%s", name != NULL ? name : "alone",
                   names->str);
    return NULL;
}

static bool fail_usage(const SkepDfs *dfs, const char *problem, GError **error)
{
    const SkepDfsCommand *command = dfs->command;
    return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "%s Usage: DFS %s%s%s%s %s", problem,
                     command->name, *command->flags != '\0' ? " [" : "", command->flags,
                     *command->flags != '\0' ? "]" : "", command->operands);
}

static bool read_arguments(SkepDfs *dfs, const char **words, GError **error)
{
    g_auto(GStrv) known = g_strsplit(dfs->command->flags, " ", -1);
    dfs->flags = words;
    for (; *words != NULL && **words == '-' && strcmp(*words, "--") != 0; words++) {
        if (!g_strv_contains((const char *const *) known, *words))
            return fail_usage(
                dfs, skep_arena_printf(dfs->arena, "The flag %s is not supported.", *words), error);
        dfs->n_flags++;
    }
    dfs->operands = words + (g_strcmp0(*words, "--") == 0);
    dfs->n_operands = g_strv_length((char **) dfs->operands);
    if (dfs->n_operands < dfs->command->min_operands)
        return fail_usage(dfs, "A path is missing.", error);
    if (dfs->command->max_operands > 0 && dfs->n_operands > dfs->command->max_operands)
        return fail_usage(dfs, "There are too many paths.", error);
    return true;
}

static bool run_dfs(SkepProcessorCall *call, GError **error)
{
    const char **words = skep_processor_split_arguments(call, error);
    SkepFileSystem *fs = words == NULL ? NULL : skep_processor_get_fs(call, error);
    if (fs == NULL)
        return false;
    SkepDfs dfs = {
        .call = call,
        .arena = call->context->arena,
        .fs = fs,
        .command = find_command(words[0], error),
    };
    call->rows = skep_rows_new_text(dfs.arena, "DFS Output", NULL);
    return dfs.command != NULL && read_arguments(&dfs, words + 1, error) &&
           dfs.command->run(&dfs, error);
}

const SkepCommandProcessor skep_dfs_processor = {
    .word = "DFS",
    .gives_rows = skep_processor_always_gives_rows,
    .run = run_dfs,
};
