/* resources.c - ADD, LIST and DELETE of a session's files, jars and archives.
 *
 * A resource is only recorded: nothing is unpacked or run. Queries can read an added FILE by its
 * bare name. */
#include "catalog/cluster.h"
#include "service/operation/processors/processor.h"
#include "storage/fs/path.h"

typedef struct {
    SkepResourceKind kind;
    const char **paths; /* ends with NULL */
} Resources;

static bool read_resources(SkepProcessorCall *call, const char *verb, Resources *resources,
                           GError **error)
{
    static const char *const words[][2] = {
        [SKEP_RESOURCE_FILE] = { "FILE", "FILES" },
        [SKEP_RESOURCE_JAR] = { "JAR", "JARS" },
        [SKEP_RESOURCE_ARCHIVE] = { "ARCHIVE", "ARCHIVES" },
    };
    const char **arguments = skep_processor_split_arguments(call, error);
    if (arguments == NULL)
        return false;
    for (size_t kind = 0; arguments[0] != NULL && kind < SKEP_N_RESOURCE_KINDS; kind++) {
        if (g_ascii_strcasecmp(arguments[0], words[kind][0]) == 0 ||
            g_ascii_strcasecmp(arguments[0], words[kind][1]) == 0) {
            *resources = (Resources){ kind, arguments + 1 };
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR,
                     "Write %s FILE, %s JAR or %s ARCHIVE, and then the paths.", verb, verb, verb);
}

static const char *bare_name(const char *path)
{
    return strrchr(path, '/') + 1;
}

/* Whether `written` means the resource at `path`: by its path or its bare name. */
static bool names_resource(const char *written, const char *path)
{
    g_autofree char *normalized = skep_path_normalize(written, NULL);
    return normalized != NULL ? strcmp(normalized, path) == 0
                              : strcmp(written, bare_name(path)) == 0;
}

/* No names mean every resource. */
static bool is_chosen(const Resources *resources, const char *path)
{
    for (const char **written = resources->paths; *written != NULL; written++) {
        if (names_resource(*written, path))
            return true;
    }
    return resources->paths[0] == NULL;
}

/* A NULL `target` takes the name away. */
static void name_file(SkepSession *session, SkepResourceKind kind, const char *path,
                      const char *target)
{
    if (kind == SKEP_RESOURCE_FILE)
        skep_session_catalog_set_added_file(skep_sql_context_get_catalog(session->sql_context),
                                            bare_name(path), target);
}

static bool add_resource(SkepSession *session, SkepResourceKind kind, const char *path,
                         GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&session->lock);
    GPtrArray *added = session->resources[kind];
    for (guint i = 0; i < added->len; i++) {
        if (strcmp(added->pdata[i], path) == 0)
            return true;
        if (kind == SKEP_RESOURCE_FILE && strcmp(bare_name(added->pdata[i]), bare_name(path)) == 0)
            return skep_fail(error, SKEP_ERROR_ARTIFACT_ALREADY_EXISTS,
                             "Cannot add %s: the name %s already stands for %s. DELETE FILE that "
                             "one first.",
                             path, bare_name(path), (const char *) added->pdata[i]);
    }
    g_ptr_array_add(added, g_strdup(path));
    name_file(session, kind, path, path);
    return true;
}

/* Such as hdfs://host/udfs.jar or ivy://group:module:version. */
static bool is_only_for_cluster(const SkepContext *context, const char *path)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *normal = skep_path_normalize(path, &failure);
    return normal == NULL && failure->code == SKEP_ERROR_FEATURE_NOT_SUPPORTED &&
           strchr(path, '/') != NULL && skep_has_cluster(context->settings);
}

static bool run_add(SkepProcessorCall *call, GError **error)
{
    Resources resources;
    if (!read_resources(call, "ADD", &resources, error))
        return false;
    if (resources.paths[0] == NULL)
        return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "ADD needs at least one path.");
    SkepFileSystem *fs = skep_processor_get_fs(call, error);
    if (fs == NULL)
        return false;
    for (const char **path = resources.paths; *path != NULL; path++) {
        SkepFileStatus status;
        if (is_only_for_cluster(call->context, *path))
            continue;
        if (!skep_fs_stat(fs, call->context->arena, *path, &status, error))
            return false;
        *path = status.path;
    }
    for (const char **path = resources.paths; *path != NULL; path++) {
        if (!add_resource(call->session, resources.kind, *path, error))
            return false;
    }
    return true;
}

static bool run_list(SkepProcessorCall *call, GError **error)
{
    Resources resources;
    if (!read_resources(call, "LIST", &resources, error))
        return false;
    SkepArena *arena = call->context->arena;
    bool as_hive = skep_processor_uses_hive_layout(call);
    call->rows = skep_rows_new_text(arena, as_hive ? "resource" : "Results", NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&call->session->lock);
    GPtrArray *added = call->session->resources[resources.kind];
    for (guint i = 0; i < added->len; i++) {
        const char *path = added->pdata[i];
        if (is_chosen(&resources, path))
            skep_builder_append_text(call->rows->columns,
                                     as_hive ? path : skep_path_to_uri(arena, path));
    }
    return true;
}

static bool run_delete(SkepProcessorCall *call, GError **error)
{
    Resources resources;
    if (!read_resources(call, "DELETE", &resources, error))
        return false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&call->session->lock);
    GPtrArray *added = call->session->resources[resources.kind];
    for (guint i = added->len; i-- > 0;) {
        if (is_chosen(&resources, added->pdata[i])) {
            name_file(call->session, resources.kind, added->pdata[i], NULL);
            g_ptr_array_remove_index(added, i);
        }
    }
    return true;
}

const SkepCommandProcessor skep_add_resource_processor = {
    .word = "ADD",
    .run = run_add,
};

const SkepCommandProcessor skep_list_resource_processor = {
    .word = "LIST",
    .gives_rows = skep_processor_always_gives_rows,
    .run = run_list,
};

const SkepCommandProcessor skep_delete_resource_processor = {
    .word = "DELETE",
    .sql_words = (const char *const[]){ "FROM", NULL },
    .run = run_delete,
};
