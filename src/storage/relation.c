/* relation.c - a relation's entries in the cache, and the way to its files and their footers. */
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
    for (size_t i = 0; i < relation->n_files; i++)
        state->n_bytes += relation->files[i].status.identity.size;
    const SkepType *schema = relation->schema;
    if (schema != NULL) {
        state->file_schema = skep_type_struct(arena, schema->fields,
                                              schema->n_fields - relation->n_partition_columns);
        state->columns = skep_new_array(arena, SkepColumnState, schema->n_fields);
    }
    ((SkepRelation *) relation)->state = state;
    return state;
}

/* A column of text is found by its place among the others, and read by the session's rules. */
static char *column_key(const SkepContext *context, const SkepRelation *relation, size_t column)
{
    g_autoptr(SkepArena) scratch = skep_arena_new(NULL);
    SkepStoredColumn stored = skep_relation_stored_column(relation, column);
    const SkepType *type = stored.field.type;
    const char *zone = skep_time_zone_name(context->time_zone);
    if (relation->format->columnar)
        return g_strdup_printf("%zu %s %s %zu %d %s", stored.depth == 0 ? column : 0,
                               skep_identifier_quote(scratch, stored.field.name),
                               skep_type_sql(scratch, type), stored.depth, context->case_sensitive,
                               skep_type_contains(type, SKEP_TYPE_TIMESTAMP) ? zone : "");
    g_autofree char *schema =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, skep_type_sql(scratch, relation->schema), -1);
    return g_strdup_printf("%zu %s %d %d %s", column, schema, context->case_sensitive,
                           context->ansi, zone);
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
                                   : skep_fs_open(relation->fs, listed->status.path, error);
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

const SkepFooter *skep_file_handle_footer(SkepFileHandle *handle, GError **error)
{
    const SkepRelation *relation = handle->relation;
    SkepCachedFile *cached = relation->state->files[handle->index];
    SkepFooter *footer = cached->footer;
    if (footer != NULL)
        return footer;
    if (skep_file_handle_open(handle, error) == NULL)
        return NULL;
    footer = relation->format->read_footer(handle->file, relation->options, error);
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
