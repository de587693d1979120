/* sandbox.c - which folders SQL and DFS may reach, judged by where a descriptor really points. */
#include "storage/fs/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "storage/fs/guard.h"
#include "storage/fs/links.h"
#include "storage/fs/path.h"

typedef enum {
    RULE_DENY,
    RULE_READ,
    RULE_WRITE,
} RuleKind;

struct SkepSandboxRule {
    char *folder; /* with no links in it */
    RuleKind kind;
};

#define DESCRIPTOR_LINK_SIZE 32

static void add_rule(SkepFileSystem *fs, const char *real_folder, RuleKind kind)
{
    fs->rules = g_renew(SkepSandboxRule, fs->rules, fs->n_rules + 1);
    fs->rules[fs->n_rules++] = (SkepSandboxRule){ g_strdup(real_folder), kind };
}

void skep_fs_free(SkepFileSystem *fs)
{
    if (fs == NULL)
        return;
    for (size_t index = 0; index < fs->n_rules; index++)
        g_free(fs->rules[index].folder);
    g_free(fs->rules);
    skep_object_store_free(fs->store);
    g_free(fs);
}

static bool add_rule_for(SkepFileSystem *fs, const char *folder, RuleKind kind, GError **error)
{
    if (g_str_has_prefix(folder, "s3") && strstr(folder, "://") != NULL) {
        g_autofree char *normal = strcmp(folder, SKEP_OBJECT_SCHEME) == 0
                                      ? g_strdup(folder)
                                      : skep_path_normalize(folder, error);
        if (normal != NULL)
            add_rule(fs, normal, kind);
        return normal != NULL;
    }
    char real[PATH_MAX];
    if (realpath(folder, real) == NULL)
        return skep_fail_errno(error, "find the folder", folder);
    add_rule(fs, real, kind);
    return true;
}

bool skep_fs_allow(SkepFileSystem *fs, const char *folder, bool writable, GError **error)
{
    return add_rule_for(fs, folder, writable ? RULE_WRITE : RULE_READ, error);
}

bool skep_fs_deny(SkepFileSystem *fs, const char *folder, GError **error)
{
    return add_rule_for(fs, folder, RULE_DENY, error);
}

/* The length of the deepest folder around `real` that has a rule of this kind; 0 if none has. */
static size_t deepest_rule(const SkepFileSystem *fs, const char *real, RuleKind kind)
{
    size_t depth = 0;
    for (const SkepSandboxRule *rule = fs->rules; rule < fs->rules + fs->n_rules; rule++) {
        if (rule->kind == kind && skep_path_is_within(real, rule->folder))
            depth = MAX(depth, strlen(rule->folder));
    }
    return depth;
}

bool skep_sandbox_holds_rule(const SkepFileSystem *fs, const char *path)
{
    for (const SkepSandboxRule *rule = fs->rules; rule < fs->rules + fs->n_rules; rule++) {
        if (skep_path_is_within(rule->folder, path))
            return true;
    }
    return false;
}

static bool judge(const SkepFileSystem *fs, const char *real, const char *path, SkepAccess access,
                  GError **error)
{
    size_t denied = deepest_rule(fs, real, RULE_DENY);
    size_t allowed = deepest_rule(fs, real, RULE_WRITE);
    if (access == SKEP_ACCESS_READ)
        allowed = MAX(allowed, deepest_rule(fs, real, RULE_READ));
    if (denied > 0 && allowed <= denied)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s is among the server's own files, which no statement may reach, "
                         "whatever --allow-path and --allow-write say.",
                         path);
    if (allowed == 0 && access == SKEP_ACCESS_READ)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s is outside the folders that statements may read. Start skepd with "
                         "--allow-path FOLDER to add one.",
                         path);
    if (allowed == 0)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s is outside the folders that statements may change. Start skepd with "
                         "--allow-write FOLDER to add one.",
                         path);
    if (access == SKEP_ACCESS_REMOVE && skep_sandbox_holds_rule(fs, real))
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s is or holds the warehouse, or a folder given to --allow-path or "
                         "--allow-write, so no statement may remove or move it.",
                         path);
    return fs->guard == NULL || fs->guard->admits(fs->guard->data, real, path, access, error);
}

bool skep_sandbox_check_object(const SkepFileSystem *fs, const char *path, SkepAccess access,
                               GError **error)
{
    return judge(fs, path, path, access, error);
}

static const char *descriptor_link(char link[DESCRIPTOR_LINK_SIZE], int descriptor)
{
    g_snprintf(link, DESCRIPTOR_LINK_SIZE, "/proc/self/fd/%d", descriptor);
    return link;
}

/* Judges the place that `rest`, which may be empty, names under the descriptor of `opened`. */
static bool judge_descriptor(const SkepFileSystem *fs, int descriptor, const char *opened,
                             const char *rest, const char *path, SkepAccess access, GError **error)
{
    char link[DESCRIPTOR_LINK_SIZE];
    char base[PATH_MAX + 1];
    ssize_t length = readlink(descriptor_link(link, descriptor), base, PATH_MAX);
    if (length < 0)
        return skep_fail_errno(error, "use /proc to check", path);
    base[length] = '\0';
    g_autofree char *real = g_build_filename(base, rest, NULL);
    return judge(fs, real, path, access, error) &&
           (fs->shielded == NULL || strcmp(base, opened) == 0 ||
            skep_check_links(opened, base, fs->shielded, error));
}

/* A path that cannot be opened is judged by its deepest ancestor that can, so that errors do not
 * tell what exists outside the sandbox. */
static int fail_unopened(const SkepFileSystem *fs, const char *path, SkepAccess access,
                         GError **error)
{
    int cause = errno;
    g_autofree char *ancestor = g_strdup(path);
    g_auto(SkepDescriptor) descriptor = -1;
    char *slash = NULL;
    while (descriptor < 0 && (slash = strrchr(ancestor, '/')) != NULL) {
        *slash = '\0';
        descriptor = open(slash == ancestor ? "/" : ancestor, O_PATH | O_CLOEXEC);
    }
    const char *rest = path + strlen(ancestor);
    if (descriptor < 0 || judge_descriptor(fs, descriptor, ancestor, rest, path, access, error)) {
        errno = cause;
        skep_fs_fail(error, "reach", path);
    }
    return -1;
}

static int locate(const SkepFileSystem *fs, const char *opened, const char *rest, const char *path,
                  SkepAccess access, GError **error)
{
    int descriptor = open(opened, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return fail_unopened(fs, path, access, error);
    if (judge_descriptor(fs, descriptor, opened, rest, path, access, error))
        return descriptor;
    close(descriptor);
    return -1;
}

int skep_sandbox_locate(const SkepFileSystem *fs, const char *path, GError **error)
{
    return locate(fs, path, "", path, SKEP_ACCESS_READ, error);
}

int skep_sandbox_locate_parent(const SkepFileSystem *fs, const char *path, SkepAccess access,
                               const char **name, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    *name = strrchr(path, '/') + 1;
    return locate(fs, parent, *name, path, access, error);
}

int skep_sandbox_reopen(int located, int flags)
{
    char link[DESCRIPTOR_LINK_SIZE];
    return open(descriptor_link(link, located), flags | O_CLOEXEC);
}

static int64_t nanoseconds(struct timespec time)
{
    return (int64_t) time.tv_sec * 1000000000 + time.tv_nsec;
}

SkepFileStatus skep_file_status_from_stat(const char *path, const struct stat *details)
{
    return (SkepFileStatus){
        .path = path,
        .is_directory = S_ISDIR(details->st_mode),
        .identity = {
            .device = details->st_dev,
            .inode = details->st_ino,
            .size = (uint64_t) details->st_size,
            .modified_nanoseconds = nanoseconds(details->st_mtim),
            .changed_nanoseconds = nanoseconds(details->st_ctim),
        },
        .mode = details->st_mode,
        .owner = details->st_uid,
        .group = details->st_gid,
    };
}

bool skep_fs_fail(GError **error, const char *action, const char *path)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s does not exist.", path);
    if (errno == EEXIST)
        return skep_fail(error, SKEP_ERROR_PATH_ALREADY_EXISTS, "The path %s already exists.",
                         path);
    return skep_fail_errno(error, action, path);
}
