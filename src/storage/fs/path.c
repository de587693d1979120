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

/* Where the bucket's name starts; NULL if the path has another scheme. */
static const char *skip_object_scheme(const char *path)
{
    static const char *const schemes[] = { "s3a://", "s3://", "s3n://" };
    for (size_t index = 0; index < G_N_ELEMENTS(schemes); index++) {
        if (g_ascii_strncasecmp(path, schemes[index], strlen(schemes[index])) == 0)
            return path + strlen(schemes[index]);
    }
    return NULL;
}

static char *normalize_slashes(const char *path)
{
    size_t n_slashes = strspn(path, "/"); /* GLib would keep two */
    return g_canonicalize_filename(path + n_slashes - (n_slashes > 0), "/");
}

/* The bucket becomes part of a host name, and the message must not repeat a key that precedes it.
 */
static char *normalize_object(const char *bucket, GError **error)
{
    size_t length = strspn(bucket, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_");
    if (!g_ascii_isalnum(bucket[0]) || (bucket[length] != '\0' && bucket[length] != '/')) {
        skep_error_set(error, SKEP_ERROR_INVALID_ARGUMENT, SKEP_NO_SPAN,
                       "An S3 path has to be s3a://BUCKET/KEY, with only letters, digits, dots and "
                       "dashes in the bucket's name. Credentials and ports belong in the fs.s3a "
                       "settings.");
        return NULL;
    }
    g_autofree char *key = normalize_slashes(bucket + length);
    return g_strdup_printf(SKEP_OBJECT_SCHEME "%.*s%s", (int) length, bucket,
                           key[1] == '\0' ? "" : key);
}

char *skep_path_normalize(const char *path, GError **error)
{
    const char *local = skip_file_scheme(path);
    if (strlen(local) >= PATH_MAX) {
        skep_error_set(error, SKEP_ERROR_LIMIT_EXCEEDED, SKEP_NO_SPAN,
                       "The path %.60s... is longer than %d bytes.", path, PATH_MAX - 1);
        return NULL;
    }
    if (local[0] == '/')
        return normalize_slashes(local);
    const char *bucket = skip_object_scheme(path);
    if (bucket != NULL)
        return normalize_object(bucket, error);
    if (g_uri_peek_scheme(path) != NULL)
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "Cannot reach %s: only the server's own file system and S3 are supported, "
                       "as /path, file:///path or s3a://bucket/key.",
                       path);
    else
        skep_error_set(error, SKEP_ERROR_INVALID_ARGUMENT, SKEP_NO_SPAN,
                       "The path '%s' is relative. Give the whole path on the server.", path);
    return NULL;
}

const char *skep_path_to_uri(SkepArena *arena, const char *path)
{
    return path[0] == '/' ? skep_arena_printf(arena, "file:%s", path) : path;
}

bool skep_path_check_movable(const char *from, const char *to, GError **error)
{
    return skep_path_is_object(from) == skep_path_is_object(to) ||
           skep_fail(error, SKEP_ERROR_IO_ERROR,
                     "Cannot move %s to %s, which is on another file system.", from, to);
}

bool skep_path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (length > 0 && folder[length - 1] == '/') /* the root, or that of all buckets */
        length--;
    return strncmp(path, folder, length) == 0 && (path[length] == '\0' || path[length] == '/');
}
