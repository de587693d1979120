/* listing.c - finds the data files under a location. */
#include "storage/listing.h"

#include <fnmatch.h>

#include "storage/formats/detect.h"
#include "storage/formats/foreign_tables.h"
#include "storage/fs/objects.h"
#include "storage/partition_discovery.h"

/* Links can make a loop of folders. */
#define MOST_FOLDER_DEPTH 64
#define MOST_FILES_DETECTED 200

typedef enum {
    DESCEND_NOWHERE,
    DESCEND_INTO_PARTITIONS,
    DESCEND_EVERYWHERE,
} Descent;

typedef struct {
    SkepContext *context;
    SkepFileSystem *fs;
    Descent descent;
    const char *name_pattern; /* or NULL */
    SkepFileStatusList *files;
} Listing;

static const char *base_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

static bool is_hidden(const char *name)
{
    return name[0] == '.' || (name[0] == '_' && strchr(name, '=') == NULL) ||
           g_str_has_suffix(name, "._COPYING_");
}

static void add_file(Listing *listing, const SkepFileStatus *status)
{
    if (status->identity.size == 0 || (listing->name_pattern != NULL &&
                                       fnmatch(listing->name_pattern, base_name(status->path), 0)))
        return;
    skep_file_statuses_add(listing->context->arena, listing->files, *status);
}

static bool list_folder(Listing *listing, const char *folder, size_t depth, GError **error)
{
    if (depth > MOST_FOLDER_DEPTH)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "%s lies more than %d folders below its table.", folder,
                         MOST_FOLDER_DEPTH);
    SkepFileStatusList entries;
    GError *failure = NULL;
    if (!skep_fs_list(listing->fs, listing->context->arena, folder, &entries, &failure)) {
        bool is_missing = g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_PATH_NOT_FOUND);
        g_propagate_error(is_missing ? NULL : error, failure);
        return is_missing;
    }
    for (size_t i = 0; i < entries.n; i++) {
        const SkepFileStatus *entry = &entries.items[i];
        const char *name = base_name(entry->path);
        if (!skep_refuse_foreign_table(listing->fs, listing->context->arena, entry, error))
            return false;
        if (is_hidden(name))
            continue;
        bool descends = listing->descent == DESCEND_EVERYWHERE ||
                        (listing->descent == DESCEND_INTO_PARTITIONS && strchr(name, '=') != NULL);
        if (!entry->is_directory)
            add_file(listing, entry);
        else if (descends && !list_folder(listing, entry->path, depth + 1, error))
            return false;
    }
    return skep_context_check(listing->context, error);
}

bool skep_list_data_files(SkepContext *context, SkepFileSystem *fs, const char *folder,
                          bool recursive, SkepFileStatusList *files, GError **error)
{
    Listing listing = {
        .context = context,
        .fs = fs,
        .descent = recursive ? DESCEND_EVERYWHERE : DESCEND_NOWHERE,
        .files = files,
    };
    return list_folder(&listing, folder, 0, error);
}

/* A path that exists is taken as it is, whatever characters it has. */
static bool find_roots(Listing *listing, const char *location, SkepFileStatusList *roots,
                       GError **error)
{
    SkepContext *context = listing->context;
    *roots = (SkepFileStatusList){ skep_new(context->arena, SkepFileStatus), 1 };
    listing->fs = skep_fs_survey(context, listing->fs, &location, 1, error);
    if (listing->fs == NULL)
        return false;
    if (skep_fs_stat(listing->fs, context->arena, location, roots->items, NULL))
        return true;
    if (!skep_fs_glob(listing->fs, context->arena, location, roots, error))
        return false;
    if (roots->n == 0)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s does not exist.", location);
    const char **folders = skep_new_unset(context->arena, const char *, roots->n);
    size_t n_folders = 0;
    for (size_t i = 0; i < roots->n; i++) {
        if (roots->items[i].is_directory)
            folders[n_folders++] = roots->items[i].path;
    }
    listing->fs = skep_fs_survey(context, listing->fs, folders, n_folders, error);
    return listing->fs != NULL;
}

/* Where in a path under `root` the names of partitions begin; SIZE_MAX if nowhere. */
static bool find_partition_start(SkepArena *arena, const SkepRelation *relation,
                                 const SkepFileStatus *root, size_t *start, GError **error)
{
    const char *base_path = skep_options_get(relation->options, "basePath");
    *start = root->is_directory ? strlen(root->path) : SIZE_MAX;
    if (base_path == NULL)
        return true;
    SkepFileStatus base;
    if (!skep_fs_stat(relation->fs, arena, base_path, &base, error))
        return false;
    *start = strlen(base.path);
    if (g_str_has_prefix(root->path, base.path) && strchr("/", root->path[*start]) != NULL)
        return true;
    return skep_fail(error, SKEP_ERROR_CONFLICTING_DIRECTORY_STRUCTURES,
                     "%s does not lie under the basePath %s.", root->path, base.path);
}

static bool detect_format(SkepContext *context, SkepRelation *relation, GError **error)
{
    if (relation->n_files == 0)
        return skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA, "There is no data in %s.",
                         relation->location);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify) skep_file_close);
    size_t n_files = MIN(relation->n_files, MOST_FILES_DETECTED);
    for (size_t i = 0; i < n_files; i++) {
        const SkepFileStatus *listed = &relation->files[i * relation->n_files / n_files].status;
        g_ptr_array_add(files, skep_fs_open_listed(relation->fs, listed, error));
        if (files->pdata[i] == NULL)
            return false;
    }
    SkepDetection found = { .options = relation->options };
    if (!skep_format_detect(context, (SkepFile *const *) files->pdata, n_files, &found, error))
        return false;
    relation->format = found.format;
    relation->options = found.options;
    relation->schema = found.schema;
    return true;
}

bool skep_relation_discover(SkepContext *context, SkepRelation *relation, GError **error)
{
    SkepArena *arena = context->arena;
    const char *recursive = skep_options_get(relation->options, "recursiveFileLookup");
    bool is_recursive = recursive != NULL && g_ascii_strcasecmp(recursive, "true") == 0;
    SkepFileStatusList roots;
    SkepFileStatusList found = { 0 };
    Listing listing = {
        .context = context,
        .fs = relation->fs,
        .descent = is_recursive ? DESCEND_EVERYWHERE : DESCEND_INTO_PARTITIONS,
        .name_pattern = skep_options_get(relation->options, "pathGlobFilter"),
        .files = &found,
    };
    if (skep_options_get(relation->options, "modifiedBefore") != NULL ||
        skep_options_get(relation->options, "modifiedAfter") != NULL)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The options modifiedBefore and modifiedAfter are not supported.");
    if (!find_roots(&listing, relation->location, &roots, error))
        return false;

    const char **folders = NULL;
    size_t n_files = 0;
    for (size_t i = 0; i < roots.n; i++) {
        const SkepFileStatus *root = &roots.items[i];
        size_t start = SIZE_MAX;
        if (!is_recursive && !find_partition_start(arena, relation, root, &start, error))
            return false;
        if (!root->is_directory && !is_hidden(base_name(root->path)))
            add_file(&listing, root);
        if (root->is_directory && (roots.n == 1 || !is_hidden(base_name(root->path))) &&
            !list_folder(&listing, root->path, 0, error))
            return false;
        for (; n_files < found.n; n_files++) {
            const char *path = found.items[n_files].path;
            size_t end = (size_t) (base_name(path) - 1 - path);
            folders = skep_arena_grow_array(arena, folders, n_files, sizeof *folders);
            folders[n_files] =
                start >= end ? "" : skep_arena_strndup(arena, path + start + 1, end - start - 1);
        }
    }
    SkepDataFile *files = skep_new_array(arena, SkepDataFile, n_files);
    for (size_t i = 0; i < n_files; i++)
        files[i].status = found.items[i];
    relation->files = files;
    relation->n_files = n_files;
    if (relation->format == &skep_format_undetected && !detect_format(context, relation, error))
        return false;
    return skep_discover_partitions(context, relation, files, folders, error);
}
