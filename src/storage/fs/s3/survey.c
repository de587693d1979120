/* survey.c - whole trees of keys, listed at once and then walked in memory. */
#include "base/parallel.h"
#include "storage/fs/s3/s3.h"

struct SkepSurvey {
    GHashTable *roots;
    GHashTable *folders; /* a SkepFileStatusList for each path */
};

typedef struct {
    S3Listing listing;
    SkepObjectStore *store;
    SkepArena *arena;
    SkepFileStatusList found;
} Tree;

bool skep_survey_covers(const SkepSurvey *survey, const char *path)
{
    if (survey == NULL)
        return false;
    g_autofree char *above = g_strdup(path);
    for (char *end = above + strlen(above); end != NULL; end = strrchr(above, '/')) {
        *end = '\0';
        if (g_hash_table_contains(survey->roots, above))
            return true;
    }
    return false;
}

const SkepFileStatusList *skep_survey_entries(const SkepSurvey *survey, const char *folder)
{
    return g_hash_table_lookup(survey->folders, folder);
}

static GHashTable *new_table(SkepArena *arena)
{
    return skep_arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                          (GDestroyNotify) g_hash_table_unref);
}

static SkepFileSystem *with_survey(SkepArena *arena, SkepFileSystem *fs)
{
    if (fs->survey != NULL)
        return fs;
    SkepFileSystem *surveyed = skep_arena_copy(arena, fs, sizeof *fs);
    surveyed->survey = skep_new(arena, SkepSurvey);
    *surveyed->survey = (SkepSurvey){ new_table(arena), new_table(arena) };
    return surveyed;
}

/* The entries of the folder `path` up to `end`, which is added to its parent's if it is new. */
static SkepFileStatusList *enter(GHashTable *folders, SkepArena *arena, const char *path,
                                 const char *end, SkepFileStatusList *parent)
{
    g_autofree char *name = g_strndup(path, (size_t) (end - path));
    SkepFileStatusList *entries = g_hash_table_lookup(folders, name);
    if (entries != NULL)
        return entries;
    char *kept = skep_arena_strdup(arena, name);
    entries = skep_new(arena, SkepFileStatusList);
    g_hash_table_insert(folders, kept, entries);
    if (parent != NULL)
        skep_file_statuses_add(arena, parent, skep_s3_folder_status(kept));
    return entries;
}

static void add_object(GHashTable *folders, const Tree *tree, const SkepFileStatus *object)
{
    SkepFileStatusList *entries = NULL;
    const char *end = object->path + strlen(tree->listing.folder);
    while (*end == '/') {
        entries = enter(folders, tree->arena, object->path, end, entries);
        const char *name = end + 1;
        end = strchrnul(name, '/');
        if (!skep_s3_is_name(name, (size_t) (end - name)))
            return;
    }
    skep_file_statuses_add(tree->arena, entries, *object);
}

/* A tree that lies around an earlier one replaces what that found. */
static void add_tree(SkepSurvey *survey, const Tree *tree)
{
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < tree->found.n; i++)
        add_object(folders, tree, &tree->found.items[i]);
    GHashTableIter iterator;
    void *path = NULL;
    void *entries = NULL;
    g_hash_table_iter_init(&iterator, folders);
    while (g_hash_table_iter_next(&iterator, &path, &entries))
        g_hash_table_insert(survey->folders, path, entries);
}

static bool list_tree(void *trees, size_t thread, size_t index, GError **error)
{
    Tree *tree = &((Tree *) trees)[index];
    return skep_s3_list_keys(tree->store, tree->arena, &tree->listing, &tree->found, error);
}

SkepFileSystem *skep_fs_survey(SkepContext *context, SkepFileSystem *fs, const char *const *folders,
                               size_t n_folders, GError **error)
{
    SkepArena *arena = context->arena;
    Tree *trees = NULL;
    size_t n_trees = 0;
    for (size_t i = 0; i < n_folders; i++) {
        if (!skep_path_is_object(folders[i]) || skep_survey_covers(fs->survey, folders[i]))
            continue;
        if (!skep_sandbox_check_object(fs, folders[i], SKEP_ACCESS_READ, error))
            return NULL;
        fs = with_survey(arena, fs);
        g_hash_table_add(fs->survey->roots, (char *) folders[i]);
        trees = skep_arena_grow_array(arena, trees, n_trees, sizeof(Tree));
        trees[n_trees++] = (Tree){
            .listing = { folders[i], .context = context },
            .store = fs->store,
            .arena = skep_arena_own(arena, skep_arena_new(context->memory),
                                    (GDestroyNotify) skep_arena_free),
        };
    }
    if (n_trees > 0 &&
        !skep_work_in_parallel(n_trees, SKEP_REQUEST_THREADS, list_tree, trees, error))
        return NULL;
    for (size_t i = 0; i < n_trees; i++)
        add_tree(fs->survey, &trees[i]);
    return fs;
}
