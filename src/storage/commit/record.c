/* record.c - the files of a commit's record. docs/storage-format.md describes them. */
#include "storage/commit/record.h"

#include "storage/fs/access.h"
#include "storage/fs/path.h"

#define RECORD_NAME "record"
#define DRAFT_NAME "draft"
#define FORMAT_VERSION 1
/* The version, the keys, the marks, the steps and the catalog's changes. */
#define RECORD_TYPE "(uaayaaya(uayay)ay)"

static const char *const verdict_names[] = {
    [SKEP_VERDICT_TOLD] = "told",
    [SKEP_VERDICT_REFUSED] = "refused",
};

static char *path_in(const char *staging, const char *name)
{
    return g_strconcat(staging, "/", name, NULL);
}

static bool sync_parent(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return skep_fs_sync_directory(fs, parent, error);
}

static bool write_file(SkepFileSystem *fs, const char *path, const void *bytes, size_t size,
                       GError **error)
{
    g_autoptr(SkepOutputFile) file = skep_fs_create(fs, path, error);
    if (file == NULL)
        return false;
    if ((size == 0 || skep_output_file_write(file, bytes, size, error)) &&
        skep_output_file_sync(file, error))
        return true;
    /* Half a mark points nowhere, so nobody would know whose it is. An empty file is whole. */
    if (size > 0 && !skep_path_is_object(path))
        skep_fs_remove(fs, path, false, NULL);
    return false;
}

/* Whether the failure is one of these two; else it is passed on. */
static bool tolerate(const GError *failure, SkepCondition one, SkepCondition other, GError **error)
{
    if (failure->code == (int) one || failure->code == (int) other)
        return true;
    g_propagate_error(error, g_error_copy(failure));
    return false;
}

/* Sets *bytes to NULL if the file is missing or out of reach. A NUL follows them. */
static bool read_file(SkepFileSystem *fs, SkepArena *arena, const char *path, char **bytes,
                      size_t *size, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(SkepFile) file = skep_fs_open(fs, path, &failure);
    *bytes = NULL;
    if (file == NULL)
        return tolerate(failure, SKEP_ERROR_PATH_NOT_FOUND, SKEP_ERROR_PATH_NOT_ALLOWED, error);
    *size = skep_file_status(file)->identity.size;
    *bytes = skep_arena_try_alloc(arena, *size + 1, error);
    if (*bytes == NULL)
        return false;
    (*bytes)[*size] = '\0';
    return *size == 0 || skep_file_read(file, 0, *bytes, *size, error);
}

/* Marks. */

static bool write_mark(SkepFileSystem *fs, const char *mark, const char *staging, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(mark);
    g_autofree char *line = g_strconcat(staging, "\n", NULL);
    return (skep_path_is_object(mark) || skep_fs_make_directories(fs, folder, error)) &&
           write_file(fs, mark, line, strlen(line), error) && sync_parent(fs, mark, error);
}

bool skep_mark_read(SkepFileSystem *fs, SkepArena *arena, const char *mark, const char **staging,
                    GError **error)
{
    char *line = NULL;
    size_t size = 0;
    if (!read_file(fs, arena, mark, &line, &size, error))
        return false;
    if (line != NULL)
        line[size > 0 && line[size - 1] == '\n' ? size - 1 : 0] = '\0';
    *staging = line;
    return true;
}

bool skep_record_remove_marks(SkepFileSystem *fs, const SkepRecord *record, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    for (size_t i = 0; i < record->keys.n_marks; i++) {
        const char *mark = record->keys.marks[i];
        const char *staging = NULL;
        if (!skep_mark_read(fs, arena, mark, &staging, error) ||
            (g_strcmp0(staging, record->staging) == 0 && !skep_fs_remove(fs, mark, false, error)))
            return false;
    }
    return true;
}

/* The record. */

static GVariant *to_little_endian(GVariant *variant)
{
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(variant) : g_variant_byteswap(variant);
}

static GVariant *encode(const SkepRecord *record)
{
    GVariantBuilder steps;
    g_variant_builder_init(&steps, G_VARIANT_TYPE("a(uayay)"));
    for (size_t i = 0; i < record->steps.n; i++) {
        const SkepStep *step = &record->steps.items[i];
        g_variant_builder_add(&steps, "(u^ay^ay)", step->kind,
                              step->source == NULL ? "" : step->source, step->target);
    }
    const SkepLockKeys *keys = &record->keys;
    g_autoptr(GVariant) whole = g_variant_ref_sink(
        g_variant_new("(u@aay@aaya(uayay)@ay)", FORMAT_VERSION,
                      g_variant_new_bytestring_array(keys->items, (gssize) keys->n),
                      g_variant_new_bytestring_array(keys->marks, (gssize) keys->n_marks), &steps,
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, record->changes, TRUE)));
    return to_little_endian(whole);
}

static bool write_encoded(SkepFileSystem *fs, const SkepRecord *record, const char *name,
                          GError **error)
{
    g_autoptr(GVariant) encoded = encode(record);
    g_autofree char *path = path_in(record->staging, name);
    return write_file(fs, path, g_variant_get_data(encoded), g_variant_get_size(encoded), error);
}

/* Where no mark may be written, no step may change anything either. */
bool skep_record_write_marks(SkepFileSystem *fs, const SkepRecord *record, GError **error)
{
    if (!write_encoded(fs, record, DRAFT_NAME, error))
        return false;
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < record->keys.n_marks; i++) {
        const char *mark = record->keys.marks[i];
        g_autoptr(GError) failure = NULL;
        if (g_hash_table_add(written, (char *) mark) &&
            !write_mark(fs, mark, record->staging, &failure) &&
            !tolerate(failure, SKEP_ERROR_PATH_NOT_ALLOWED, SKEP_ERROR_PATH_NOT_FOUND, error))
            return false;
    }
    return true;
}

/* An object appears whole; a file has to be moved to its name for that. */
bool skep_record_write(SkepFileSystem *fs, const SkepRecord *record, GError **error)
{
    g_autofree char *path = path_in(record->staging, RECORD_NAME);
    g_autofree char *draft = path_in(record->staging, DRAFT_NAME);
    if (skep_path_is_object(path))
        return write_encoded(fs, record, RECORD_NAME, error);
    return skep_fs_rename(fs, draft, path, error) && sync_parent(fs, path, error);
}

static const char **decode_texts(SkepArena *arena, GVariant *whole, size_t index, size_t *n_texts)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(whole, index);
    return skep_arena_own(arena, g_variant_dup_bytestring_array(list, n_texts),
                          (GDestroyNotify) g_strfreev);
}

static bool decode_steps(SkepArena *arena, GVariant *whole, SkepStepList *steps)
{
    g_autoptr(GVariant) list = g_variant_get_child_value(whole, 3);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        guint32 kind = 0;
        g_autofree char *source = NULL;
        g_autofree char *target = NULL;
        g_variant_get_child(list, i, "(u^ay^ay)", &kind, &source, &target);
        if (kind < SKEP_STEP_MAKE_FOLDER || kind > SKEP_STEP_RENAME || !strchr(target, '/') ||
            (kind != SKEP_STEP_MAKE_FOLDER && !strchr(source, '/')))
            return false;
        SkepStep step = { kind, skep_arena_strdup(arena, source),
                          skep_arena_strdup(arena, target) };
        skep_steps_add(arena, steps, step);
    }
    return true;
}

static bool read_encoded(SkepFileSystem *fs, SkepArena *arena, const char *staging,
                         const char *name, SkepRecord *record, GError **error)
{
    g_autofree char *path = path_in(staging, name);
    char *bytes = NULL;
    size_t size = 0;
    *record = (SkepRecord){ 0 };
    if (!read_file(fs, arena, path, &bytes, &size, error))
        return false;
    if (bytes == NULL || size == 0)
        return true;
    g_autoptr(GVariant) stored = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(RECORD_TYPE), bytes, size, FALSE, NULL, NULL));
    g_autoptr(GVariant) whole = to_little_endian(stored);
    guint32 version = 0;
    g_variant_get_child(whole, 0, "u", &version);
    if (version != FORMAT_VERSION || !g_variant_is_normal_form(stored) ||
        !decode_steps(arena, whole, &record->steps))
        return skep_fail(error, SKEP_ERROR_CATALOG_FAILURE,
                         "The commit record %s is damaged, or was written by a newer skepd.", path);
    g_autoptr(GVariant) changes = g_variant_get_child_value(whole, 4);
    record->staging = staging;
    record->keys.items = decode_texts(arena, whole, 1, &record->keys.n);
    record->keys.marks = decode_texts(arena, whole, 2, &record->keys.n_marks);
    record->changes =
        skep_arena_own(arena, g_variant_get_data_as_bytes(changes), (GDestroyNotify) g_bytes_unref);
    return true;
}

bool skep_record_read(SkepFileSystem *fs, SkepArena *arena, const char *staging, SkepRecord *record,
                      GError **error)
{
    return read_encoded(fs, arena, staging, RECORD_NAME, record, error);
}

void skep_record_read_draft(SkepFileSystem *fs, SkepArena *arena, const char *staging,
                            SkepRecord *record)
{
    read_encoded(fs, arena, staging, DRAFT_NAME, record, NULL);
}

/* A staging folder that is gone cannot get a record either. */
static bool make_empty_file(SkepFileSystem *fs, const char *staging, const char *name,
                            GError **error)
{
    g_autofree char *path = path_in(staging, name);
    g_autoptr(GError) failure = NULL;
    return (write_file(fs, path, NULL, 0, &failure) && sync_parent(fs, path, &failure)) ||
           tolerate(failure, SKEP_ERROR_PATH_ALREADY_EXISTS, SKEP_ERROR_PATH_NOT_FOUND, error);
}

bool skep_record_forestall(SkepFileSystem *fs, const char *staging, GError **error)
{
    return make_empty_file(fs, staging, RECORD_NAME, error);
}

bool skep_record_retire(SkepFileSystem *fs, const SkepRecord *record, GError **error)
{
    g_autofree char *path = path_in(record->staging, RECORD_NAME);
    g_autofree char *draft = path_in(record->staging, DRAFT_NAME);
    g_autoptr(GError) failure = NULL;
    bool is_gone = skep_path_is_object(path) ? skep_fs_remove(fs, path, false, &failure)
                                             : skep_fs_rename(fs, path, draft, &failure);
    return (is_gone ||
            tolerate(failure, SKEP_ERROR_PATH_NOT_FOUND, SKEP_ERROR_PATH_NOT_FOUND, error)) &&
           sync_parent(fs, path, error) && skep_record_remove_marks(fs, record, error);
}

bool skep_record_set_verdict(SkepFileSystem *fs, const SkepRecord *record, SkepVerdict verdict,
                             GError **error)
{
    return make_empty_file(fs, record->staging, verdict_names[verdict], error);
}

bool skep_record_get_verdict(SkepFileSystem *fs, const SkepRecord *record, SkepVerdict *verdict,
                             GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    *verdict = SKEP_VERDICT_OPEN;
    for (SkepVerdict given = SKEP_VERDICT_TOLD; given <= SKEP_VERDICT_REFUSED; given++) {
        g_autofree char *path = path_in(record->staging, verdict_names[given]);
        SkepFileStatus status;
        if (!skep_fs_probe(fs, arena, path, &status, error))
            return false;
        if (status.path != NULL)
            *verdict = given;
    }
    return true;
}
