/* links.c - following symbolic links by hand. */
#include "storage/fs/links.h"

#include <fcntl.h>

#include "storage/fs/path.h"
#include "storage/fs/sandbox.h"

#define MAX_LINKS 40 /* as in the kernel */

typedef struct {
    GString *place;       /* where it has come to, without links; empty for the root */
    const char *shielded; /* or NULL */
    unsigned n_links;
    bool is_trusted;
} Walk;

/* Through one descriptor, so that the owner and the target are those of the same link. */
static bool read_link(const char *path, char target[PATH_MAX], uid_t *owner)
{
    g_auto(SkepDescriptor) link = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat details;
    if (link < 0 || fstat(link, &details) != 0 || !S_ISLNK(details.st_mode))
        return false;
    ssize_t length = readlinkat(link, "", target, PATH_MAX - 1);
    target[MAX(length, 0)] = '\0';
    *owner = details.st_uid;
    return length > 0;
}

static void go_up(Walk *walk)
{
    const char *slash = strrchr(walk->place->str, '/');
    if (slash != NULL)
        g_string_truncate(walk->place, (size_t) (slash - walk->place->str));
}

static bool is_shielded(const Walk *walk)
{
    return walk->shielded != NULL && skep_path_is_within(walk->place->str, walk->shielded);
}

static void follow(Walk *walk, const char *path);

static void enter(Walk *walk, const char *name)
{
    char target[PATH_MAX];
    uid_t owner = 0;
    g_string_append_printf(walk->place, "/%s", name);
    if (walk->n_links == MAX_LINKS || !read_link(walk->place->str, target, &owner))
        return;
    walk->n_links++;
    bool was_shielded = is_shielded(walk);
    go_up(walk);
    follow(walk, target);
    walk->is_trusted &= (owner == 0 || owner == geteuid()) && (was_shielded || !is_shielded(walk));
}

static void follow(Walk *walk, const char *path)
{
    if (path[0] == '/')
        g_string_truncate(walk->place, 0);
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    for (char **name = names; *name != NULL; name++) {
        if (strcmp(*name, "..") == 0)
            go_up(walk);
        else if (**name != '\0' && strcmp(*name, ".") != 0)
            enter(walk, *name);
    }
}

static const char *end_of(const Walk *walk)
{
    return walk->place->len > 0 ? walk->place->str : "/";
}

const char *skep_path_resolve(SkepArena *arena, const char *path)
{
    if (path[0] != '/') /* an object store has no links */
        return path;
    g_autoptr(GString) place = g_string_new(NULL);
    Walk walk = { place };
    follow(&walk, path);
    return skep_arena_strdup(arena, end_of(&walk));
}

bool skep_check_links(const char *path, const char *real, const char *shielded, GError **error)
{
    g_autoptr(GString) place = g_string_new(NULL);
    Walk walk = { place, shielded, .is_trusted = true };
    follow(&walk, path);
    if (!walk.is_trusted)
        return skep_fail(error, SKEP_ERROR_PATH_NOT_ALLOWED,
                         "%s goes through a symbolic link that could lead around privileges. The "
                         "server follows only links that root or its own account owns, and none "
                         "into the warehouse.",
                         path);
    return strcmp(end_of(&walk), real) == 0 ||
           skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s was moved or removed.", path);
}
