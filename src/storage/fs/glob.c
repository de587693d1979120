/* glob.c - Hadoop's glob syntax: *, ?, [a-z], [^a], {a,b} and \ to escape. */
#include <fnmatch.h>
#include <stdlib.h>

#include "storage/fs/fs.h"
#include "storage/fs/path.h"

#define MAX_ALTERNATIVES 10000

typedef struct {
    SkepFileSystem *fs;
    SkepArena *arena;
    SkepFileStatusList matches;
    size_t n_alternatives;
} Glob;

/* A missing path is no match, and no error either. */
static bool forgive_missing(GError *failure, GError **error)
{
    if (g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_PATH_NOT_FOUND)) {
        g_error_free(failure);
        return true;
    }
    g_propagate_error(error, failure);
    return false;
}

/* Matches `pattern`, which is empty or starts with a slash, under the plain path `base`. */
static bool match_under(Glob *glob, const char *base, const char *pattern, GError **error)
{
    const char *special = strpbrk(pattern, "*?[\\");
    const char *plain_end =
        special ? memrchr(pattern, '/', (size_t) (special - pattern)) : pattern + strlen(pattern);
    g_autofree char *path = g_strdup_printf("%s%.*s/", base, (int) (plain_end - pattern), pattern);
    GError *failure = NULL;
    SkepFileStatus status;
    if (!skep_fs_stat(glob->fs, glob->arena, path, &status, &failure))
        return forgive_missing(failure, error);
    if (special == NULL) {
        skep_file_statuses_add(glob->arena, &glob->matches, status);
        return true;
    }
    SkepFileStatusList entries = { 0 };
    if (status.is_directory && !skep_fs_list(glob->fs, glob->arena, path, &entries, &failure))
        return forgive_missing(failure, error);
    const char *rest = strchrnul(special, '/');
    g_autofree char *component = g_strndup(plain_end + 1, (size_t) (rest - plain_end - 1));
    for (size_t index = 0; index < entries.n; index++) {
        const char *entry = entries.items[index].path;
        if (fnmatch(component, strrchr(entry, '/') + 1, 0) == 0 &&
            !(skep_check_stack(error) && match_under(glob, entry, rest, error)))
            return false;
    }
    return true;
}

/* The first of `wanted` that is neither escaped nor inside further braces; NULL if none is. */
static const char *find_outside_braces(const char *text, const char *wanted)
{
    int depth = 0;
    for (; *text != '\0'; text++) {
        if (*text == '\\' && text[1] != '\0')
            text++;
        else if (depth == 0 && strchr(wanted, *text) != NULL)
            return text;
        else if (*text == '{')
            depth++;
        else if (*text == '}' && depth > 0)
            depth--;
    }
    return NULL;
}

static bool match_alternatives(Glob *glob, const char *pattern, GError **error)
{
    const char *open = find_outside_braces(pattern, "{");
    const char *close = open ? find_outside_braces(open + 1, "}") : NULL;
    if (close == NULL && ++glob->n_alternatives > MAX_ALTERNATIVES)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The braces of a path give more than %d alternatives.", MAX_ALTERNATIVES);
    if (close == NULL)
        return match_under(glob, "", pattern, error);
    for (const char *start = open + 1; start <= close;) {
        const char *end = find_outside_braces(start, ",}");
        g_autofree char *alternative = g_strdup_printf(
            "%.*s%.*s%s", (int) (open - pattern), pattern, (int) (end - start), start, close + 1);
        if (!skep_check_stack(error) || !match_alternatives(glob, alternative, error))
            return false;
        start = end + 1;
    }
    return true;
}

static int compare_matches(const void *a, const void *b)
{
    return strcmp(((const SkepFileStatus *) a)->path, ((const SkepFileStatus *) b)->path);
}

bool skep_fs_glob(SkepFileSystem *fs, SkepArena *arena, const char *pattern,
                  SkepFileStatusList *matches, GError **error)
{
    Glob glob = { .fs = fs, .arena = arena };
    g_autofree char *normal = skep_path_normalize(pattern, error);
    if (normal == NULL || !match_alternatives(&glob, normal, error))
        return false;
    SkepFileStatus *items = glob.matches.items;
    if (glob.matches.n > 1)
        qsort(items, glob.matches.n, sizeof(SkepFileStatus), compare_matches);
    *matches = (SkepFileStatusList){ items, 0 };
    for (size_t index = 0; index < glob.matches.n; index++) { /* alternatives may overlap */
        if (matches->n == 0 || compare_matches(&items[matches->n - 1], &items[index]) != 0)
            items[matches->n++] = items[index];
    }
    return true;
}
