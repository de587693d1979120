/* relation.c - a relation's entries in the cache, and the way to its files and their footers. */
#include "storage/formats/detect.h"
#include "storage/formats/mixed.h"
#include "storage/relation_state.h"

static uint64_t take_fingerprint(const SkepRelation *relation, SkepCachedFile *const *files)
{
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < relation->n_files; i++) {
        if (files[i]->serial == 0)
            return 0;
        fingerprint = skep_hash_word(fingerprint + files[i]->serial);
    }
    return fingerprint;
}

SkepRelationState *skep_relation_state(SkepContext *context, const SkepRelation *relation)
{
    if (relation->state != NULL)
        return relation->state;
    SkepArena *arena = context->arena;
    SkepRelationState *state = skep_new(arena, SkepRelationState);
    state->files = skep_new_array(arena, SkepCachedFile *, relation->n_files);
    state->table = skep_cache_open_table(context, relation, state->files);
    state->fingerprint = take_fingerprint(relation, state->files);
    state->n_rows = -1;
    for (size_t i = 0; i < relation->n_files; i++) {
        state->n_bytes += relation->files[i].status.identity.size;
        state->has_objects |= relation->files[i].status.etag != NULL;
    }
    const SkepType *schema = relation->schema;
    if (schema != NULL) {
        state->file_schema = skep_type_struct(arena, schema->fields,
                                              schema->n_fields - relation->n_partition_columns);
        state->columns = skep_new_array(arena, SkepColumnState, schema->n_fields);
    }
    ((SkepRelation *) relation)->state = state;
    return state;
}

/* Text is found by its place among the other columns, and read by the session's rules. */
static char *describe_text_rules(const SkepContext *context, const SkepRelation *relation,
                                 SkepArena *scratch)
{
    g_autoptr(GString) rules = g_string_new(skep_type_sql(scratch, relation->schema));
    g_autoptr(GPtrArray) keys = skep_settings_keys(context->settings);
    for (size_t i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        if (g_str_has_prefix(key, "spark.sql.legacy."))
            g_string_append_printf(rules, " %s=%s", key,
                                   skep_settings_lookup(context->settings, key));
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, rules->str, (gssize) rules->len);
}

static char *column_key(const SkepContext *context, const SkepRelation *relation, size_t column)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(NULL);
    SkepStoredColumn stored = skep_relation_stored_column(relation, column);
    const SkepType *type = stored.field.type;
    const char *zone = skep_time_zone_name(context->time_zone);
    if (!relation->format->columnar) {
        g_autofree char *rules = describe_text_rules(context, relation, scratch);
        return g_strdup_printf("%zu %s %d %d %s", column, rules, context->case_sensitive,
                               context->ansi, zone);
    }
    bool has_times = skep_type_contains(type, SKEP_TYPE_TIMESTAMP) ||
                     skep_type_contains(type, SKEP_TYPE_TIMESTAMP_NTZ);
    return g_strdup_printf("%zu %s %s %zu %d %s", stored.depth == 0 ? column : 0,
                           skep_identifier_quote(scratch, stored.field.name),
                           skep_type_sql(scratch, type), stored.depth, context->case_sensitive,
                           has_times ? zone : "");
}

SkepColumnState *skep_relation_column(SkepContext *context, const SkepRelation *relation,
                                      size_t column)
{
    SkepRelationState *state = skep_relation_state(context, relation);
    if (state->columns[column].cached == NULL) {
        g_autofree char *key = column_key(context, relation, column);
        state->columns[column].cached = skep_cached_table_column(state->table, key);
    }
    return &state->columns[column];
}

/* A rename changes a file's status time, and nothing that matters here. */
static bool is_same_content(const SkepFileIdentity *a, const SkepFileIdentity *b)
{
    return a->device == b->device && a->inode == b->inode && a->size == b->size &&
           a->modified_nanoseconds == b->modified_nanoseconds;
}

SkepFile *skep_file_handle_open(SkepFileHandle *handle, GError **error)
{
    if (handle->file != NULL)
        return handle->file;
    const SkepRelation *relation = handle->relation;
    const SkepDataFile *listed = &relation->files[handle->index];
    g_autoptr(SkepFile) file = relation->open_file != NULL
                                   ? relation->open_file(relation, listed, error)
                                   : skep_fs_open_listed(relation->fs, &listed->status, error);
    if (file == NULL)
        return NULL;
    if (!is_same_content(&skep_file_status(file)->identity, &listed->status.identity)) {
        skep_error_set(error, SKEP_ERROR_FAILED_READ_FILE__NO_HINT, SKEP_NO_SPAN,
                       "%s changed while the statement was reading it. Run the statement again.",
                       listed->status.path);
        return NULL;
    }
    handle->file = g_steal_pointer(&file);
    return handle->file;
}

/* The cache tells relations apart by their options, so these get a digest of the files' formats. */
void skep_relation_note_formats(SkepArena *arena, SkepRelation *relation)
{
    g_autoptr(GString) formats = NULL;
    for (size_t i = 0; i < relation->n_files && relation->common_format == NULL; i++) {
        const SkepDataFile *file = &relation->files[i];
        if (file->format == NULL)
            continue;
        if (formats == NULL)
            formats = g_string_new(relation->format->name);
        g_string_append_printf(formats, "\n%s %s", file->status.path, file->format->name);
        for (size_t option = 0; option < file->options.n; option++)
            g_string_append_printf(formats, " %s=%s", file->options.items[option].key,
                                   file->options.items[option].value);
    }
    if (formats == NULL)
        return;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, formats->str, -1);
    relation->options = skep_options_default(arena, relation->options, "skep.formats",
                                             skep_arena_strdup(arena, digest));
    relation->common_format = relation->format;
    relation->format = &skep_format_mixed;
}

static bool has_column(const SkepType *schema, const char *name)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (skep_identifier_equal(schema->fields[i].name, name))
            return true;
    }
    return false;
}

static SkepFooter *read_footer(const SkepFileHandle *handle, GError **error)
{
    const SkepRelation *relation = handle->relation;
    const SkepDataFile *listed = &relation->files[handle->index];
    SkepOptions options = relation->options;
    if (listed->format != NULL)
        return skep_mixed_read_footer(listed->format, handle->file, listed->options, error);
    if (relation->format == &skep_format_mixed)
        return skep_mixed_read_footer(relation->common_format, handle->file, options, error);
    SkepFooter *footer =
        relation->format->read_footer(relation->format, handle->file, options, error);
    for (size_t i = 0; footer != NULL && footer->schema != NULL && i < options.n; i++) {
        if (strcmp(options.items[i].key, SKEP_REQUIRED_COLUMN_OPTION) != 0 ||
            has_column(footer->schema, options.items[i].value))
            continue;
        skep_error_set(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, SKEP_NO_SPAN,
                       "%s lacks the column `%s`, and reading its DEFAULT in its place, as Spark "
                       "does, is not supported. Copy the table in Spark.",
                       listed->status.path, options.items[i].value);
        g_clear_pointer(&footer, relation->format->free_footer);
    }
    return footer;
}

const SkepFooter *skep_file_handle_footer(SkepFileHandle *handle, GError **error)
{
    const SkepRelation *relation = handle->relation;
    SkepCachedFile *cached = relation->state->files[handle->index];
    SkepFooter *footer = cached->footer;
    if (footer != NULL)
        return footer;
    if (skep_file_handle_open(handle, error) == NULL)
        return NULL;
    footer = read_footer(handle, error);
    if (footer == NULL)
        return NULL;
    return skep_cached_file_set_footer(relation->state->table, cached, footer);
}

void skep_file_handle_close(SkepFileHandle *handle)
{
    g_clear_pointer(&handle->file, skep_file_close);
}

SkepPieceReader *skep_file_handle_read(SkepFileHandle *handle, SkepReadRequest *request,
                                       size_t piece, GError **error)
{
    const SkepRelation *relation = handle->relation;
    request->footer = skep_file_handle_footer(handle, error);
    request->file = request->footer == NULL ? NULL : skep_file_handle_open(handle, error);
    if (request->file == NULL)
        return NULL;
    request->options = relation->options;
    request->schema = relation->state->file_schema;
    return relation->format->open_piece(request, piece, error);
}
