/* path.c - paths as users write them. */
#include "storage/fs/path.h"

#include <limits.h>

static const char *skip_file_scheme(const char *path)
{
    static const char *const prefixes[] = { "file://localhost/", "file:///", "file:/" };
    for (size_t index = 0; index < G_N_ELEMENTS(prefixes); index++) {
        size_t length = strlen(prefixes[index]);
        if (g_ascii_strncasecmp(path, prefixes[index], length) == 0 && path[length] != '/')
            return path + length - 1;
    }
    return path;
}

char *skep_path_normalize(const char *path, GError **error)
{
    const char *local = skip_file_scheme(path);
    if (strlen(local) >= PATH_MAX) {
        skep_error_set(error, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                       "The path %.60s... is longer than %d bytes.", path, PATH_MAX - 1);
        return NULL;
    }
    if (local[0] == '/') /* GLib would keep two leading slashes */
        return g_canonicalize_filename(local + strspn(local, "/") - 1, "/");
    if (g_uri_peek_scheme(path) != NULL)
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "Cannot reach %s: only the server's own file system is supported, as "
                       "/path or file:///path.",
                       path);
    else
        skep_error_set(error, SKEP_ERROR_INVALID_ARGUMENT, SKEP_NO_SPAN,
                       "The path '%s' is relative. Give the whole path on the server.", path);
    return NULL;
}

bool skep_path_is_within(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}
