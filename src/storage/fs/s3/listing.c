/* listing.c - a bucket's keys, seen as folders and files. */
#include <sys/stat.h>
#include <xxhash.h>

#include "storage/fs/s3/s3.h"

static uint64_t hash_text(const char *text, size_t length, uint64_t seed)
{
    return XXH3_64bits_withSeed(text, length, seed);
}

static SkepFileStatus status_of(const char *path, const char *etag, uint32_t mode)
{
    const char *bucket = path + strlen(SKEP_OBJECT_SCHEME);
    return (SkepFileStatus){
        .path = path,
        .is_directory = S_ISDIR(mode),
        .identity.device = hash_text(bucket, strcspn(bucket, "/"), 0),
        .identity.inode = hash_text(path, strlen(path), hash_text(etag, strlen(etag), 0)),
        .mode = mode,
        .owner = geteuid(),
        .group = getegid(),
        .etag = etag,
    };
}

SkepFileStatus skep_s3_folder_status(const char *path)
{
    return status_of(path, "", S_IFDIR | 0777);
}

/* Whole seconds, since HEAD tells no more and must agree with a listing. */
static SkepFileStatus object_status(SkepArena *arena, const char *path, const char *etag,
                                    uint64_t size, int64_t modified_seconds)
{
    const char *bare = etag == NULL ? "" : etag + (etag[0] == '"');
    SkepFileStatus status =
        status_of(path, skep_arena_strndup(arena, bare, strcspn(bare, "\"")), S_IFREG | 0666);
    status.identity.size = size;
    status.identity.modified_nanoseconds = CLAMP(modified_seconds, 0, UINT32_MAX) * 1000000000;
    return status;
}

static bool await_head(S3Request *head, SkepArena *arena, SkepFileStatus *status, GError **error)
{
    *status = (SkepFileStatus){ 0 };
    if (!skep_s3_wait(head, NULL))
        return head->status == 404 || skep_s3_wait(head, error);
    *status = object_status(arena, skep_arena_strdup(arena, head->path), head->etag,
                            head->content_length, head->modified_seconds);
    return true;
}

bool skep_s3_head(SkepObjectStore *store, SkepArena *arena, const char *path,
                  SkepFileStatus *status, GError **error)
{
    g_autoptr(S3Request) head = skep_s3_request_new(store, "HEAD", "examine", path, error);
    if (head == NULL)
        return false;
    skep_s3_start(head);
    return await_head(head, arena, status, error);
}

/* A page has the store's own size, even if one key would do. SeaweedFS spends a small max-keys on
 * folders that were emptied of late, and then says that there is nothing. */
static S3Request *request_page(SkepObjectStore *store, const S3Listing *listing, const char *token,
                               GError **error)
{
    S3Request *request = skep_s3_request_new(store, "GET", "list", listing->folder, error);
    if (request == NULL)
        return NULL;
    const char *key = skep_s3_key(listing->folder);
    g_autofree char *prefix = g_strconcat(key, key[0] == '\0' ? "" : "/", NULL);
    request->key[0] = '\0';
    if (token != NULL)
        skep_s3_add_parameter(request, "continuation-token", token);
    if (listing->is_shallow)
        skep_s3_add_parameter(request, "delimiter", "/");
    skep_s3_add_parameter(request, "encoding-type", "url"); /* XML cannot hold every character */
    skep_s3_add_parameter(request, "list-type", "2");
    skep_s3_add_parameter(request, "prefix", prefix);
    return request;
}

/* NULL for a key that the request did not ask for. */
static const char *listed_path(SkepArena *arena, const S3Request *request, const char *key)
{
    if (key == NULL)
        return NULL;
    g_autofree char *plain = g_strdup(key);
    if (skep_xml_text(xmlDocGetRootElement(request->document), "EncodingType") != NULL) {
        g_autofree char *escaped = plain;
        plain = g_uri_unescape_string(g_strdelimit(escaped, "+", ' '), NULL);
    }
    if (plain == NULL)
        return NULL;
    const char *path =
        skep_arena_printf(arena, SKEP_OBJECT_SCHEME "%s/%s", request->bucket->name, plain);
    bool is_under = skep_path_is_within(path, request->path) && path[strlen(request->path)] == '/';
    return is_under ? path : NULL;
}

static bool add_entry(SkepArena *arena, const S3Request *request, const xmlNode *entry,
                      SkepFileStatusList *found)
{
    if (strcmp((const char *) entry->name, "CommonPrefixes") == 0) {
        const char *path = listed_path(arena, request, skep_xml_text(entry, "Prefix"));
        if (path != NULL)
            skep_file_statuses_add(arena, found, skep_s3_folder_status(path));
        return path != NULL;
    }
    if (strcmp((const char *) entry->name, "Contents") != 0)
        return true;
    const char *path = listed_path(arena, request, skep_xml_text(entry, "Key"));
    const char *size_text = skep_xml_text(entry, "Size");
    const char *time_text = skep_xml_text(entry, "LastModified");
    guint64 size = 0;
    if (path == NULL || size_text == NULL ||
        !g_ascii_string_to_unsigned(size_text, 10, 0, INT64_MAX, &size, NULL))
        return false;
    g_autoptr(GDateTime) time = time_text ? g_date_time_new_from_iso8601(time_text, NULL) : NULL;
    skep_file_statuses_add(arena, found,
                           object_status(arena, path, skep_xml_text(entry, "ETag"), size,
                                         time == NULL ? 0 : g_date_time_to_unix(time)));
    return true;
}

/* Sets *token to that of the next page, or to NULL after the last. */
static bool read_page(SkepArena *arena, const S3Request *request, SkepFileStatusList *found,
                      const char **token, GError **error)
{
    const char *is_truncated = skep_s3_reply_text(request, "IsTruncated", error);
    if (is_truncated == NULL)
        return false;
    for (const xmlNode *entry = xmlDocGetRootElement(request->document)->children; entry != NULL;
         entry = entry->next) {
        if (entry->type == XML_ELEMENT_NODE && !add_entry(arena, request, entry, found))
            return skep_fail(error, SKEP_ERROR_IO_ERROR,
                             "Cannot list %s: the S3 store at %s gives a malformed entry.",
                             request->path, request->host);
    }
    const char *last = g_steal_pointer(token);
    if (strcmp(is_truncated, "true") != 0)
        return true;
    *token = skep_arena_strdup(arena, skep_s3_reply_text(request, "NextContinuationToken", error));
    return *token != NULL &&
           (g_strcmp0(*token, last) != 0 ||
            skep_fail(error, SKEP_ERROR_IO_ERROR,
                      "Cannot list %s: the S3 store at %s gives the same page again.",
                      request->path, request->host));
}

bool skep_s3_list_keys(SkepObjectStore *store, SkepArena *arena, const S3Listing *listing,
                       SkepFileStatusList *found, GError **error)
{
    const char *token = NULL;
    do {
        g_autoptr(S3Request) request = request_page(store, listing, token, error);
        if (request == NULL || !skep_s3_run(request, error) ||
            !read_page(arena, request, found, &token, error) ||
            (listing->context != NULL && !skep_context_check(listing->context, error)))
            return false;
    } while (token != NULL && !(listing->needs_only_one && found->n > 0));
    return true;
}

/* A bucket and an allowed folder exist even if nothing lies in them, as they would on a disk. */
static bool is_always_folder(const SkepFileSystem *fs, const char *path)
{
    return skep_s3_key(path)[0] == '\0' || skep_sandbox_holds_rule(fs, path);
}

/* It may be a folder or an object, so both questions are asked at once. Someone who may not list
 * can still read an object. */
static bool ask_status(SkepFileSystem *fs, SkepArena *arena, const char *path,
                       SkepFileStatus *status, GError **error)
{
    g_autoptr(S3Request) head = skep_s3_request_new(fs->store, "HEAD", "examine", path, error);
    if (head == NULL)
        return false;
    bool is_bucket = skep_s3_key(path)[0] == '\0';
    if (!is_bucket)
        skep_s3_start(head);
    SkepFileStatusList found = { 0 };
    g_autoptr(GError) failure = NULL;
    S3Listing listing = { path, .needs_only_one = true };
    bool is_listed = skep_s3_list_keys(fs->store, arena, &listing, &found, &failure);
    *status = (SkepFileStatus){ 0 };
    if (found.n == 0 && !is_bucket && !await_head(head, arena, status, is_listed ? error : NULL) &&
        is_listed)
        return false;
    if (status->path == NULL && !is_listed) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (status->path == NULL && (found.n > 0 || is_always_folder(fs, path)))
        *status = skep_s3_folder_status(skep_arena_strdup(arena, path));
    return true;
}

bool skep_s3_stat(SkepFileSystem *fs, SkepArena *arena, const char *path, SkepFileStatus *status,
                  GError **error)
{
    if (!skep_sandbox_check_object(fs, path, SKEP_ACCESS_READ, error))
        return false;
    if (skep_survey_covers(fs->survey, path) && skep_survey_entries(fs->survey, path) != NULL)
        *status = skep_s3_folder_status(skep_arena_strdup(arena, path));
    else if (!ask_status(fs, arena, path, status, error))
        return false;
    return status->path != NULL ||
           skep_fail(error, SKEP_ERROR_PATH_NOT_FOUND, "The path %s does not exist.", path);
}

/* A folder that is missing cannot be told from one that is empty. */
bool skep_s3_list(SkepFileSystem *fs, SkepArena *arena, const char *path,
                  SkepFileStatusList *entries, GError **error)
{
    if (!skep_sandbox_check_object(fs, path, SKEP_ACCESS_READ, error))
        return false;
    if (skep_survey_covers(fs->survey, path)) {
        const SkepFileStatusList *known = skep_survey_entries(fs->survey, path);
        for (size_t i = 0; known != NULL && i < known->n; i++)
            skep_file_statuses_add(arena, entries, known->items[i]);
        return true;
    }
    SkepFileStatusList found = { 0 };
    if (!skep_s3_list_keys(fs->store, arena, &(S3Listing){ path, .is_shallow = true }, &found,
                           error))
        return false;
    for (const SkepFileStatus *entry = found.items; entry < found.items + found.n; entry++) {
        const char *name = entry->path + strlen(path) + 1;
        const char *end = strchrnul(name, '/');
        if (!skep_s3_is_name(name, (size_t) (end - name)))
            continue;
        const char *own = skep_arena_strndup(arena, entry->path, (size_t) (end - entry->path));
        skep_file_statuses_add(arena, entries, *end == '/' ? skep_s3_folder_status(own) : *entry);
    }
    return true;
}

bool skep_s3_is_name(const char *name, size_t length)
{
    return length > 2 || strspn(name, ".") < length;
}

bool skep_fs_list_objects(SkepFileSystem *fs, SkepArena *arena, const char *path,
                          SkepFileStatusList *objects, GError **error)
{
    *objects = (SkepFileStatusList){ 0 };
    SkepFileStatus object = { 0 };
    if (!skep_sandbox_check_object(fs, path, SKEP_ACCESS_READ, error) ||
        (skep_s3_key(path)[0] != '\0' && !skep_s3_head(fs->store, arena, path, &object, error)))
        return false;
    if (object.path != NULL)
        skep_file_statuses_add(arena, objects, object);
    /* Some programs mark a folder with an empty object of its name. */
    return object.identity.size > 0 ||
           skep_s3_list_keys(fs->store, arena, &(S3Listing){ path }, objects, error);
}
