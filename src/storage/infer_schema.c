/* infer_schema.c - the schema of a relation's files, from their footers or from their content. */
#include "base/parallel.h"
#include "storage/relation_state.h"

/* A format that judges by a sample gets this many files, spread over the list. */
#define MOST_FILES_READ 200

/* Other files of the table may hold NULL where this one promises none. */
static const SkepType *allow_nulls(SkepArena *arena, const SkepType *type)
{
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_type_array(arena, allow_nulls(arena, type->element), true);
    if (type->id == SKEP_TYPE_MAP)
        return skep_type_map(arena, allow_nulls(arena, skep_map_key_type(type)),
                             allow_nulls(arena, skep_map_value_type(type)), true);
    if (type->id != SKEP_TYPE_STRUCT)
        return type;
    SkepField *fields = skep_arena_copy(arena, type->fields, type->n_fields * sizeof *fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        fields[i].type = allow_nulls(arena, fields[i].type);
        fields[i].nullable = true;
    }
    return skep_type_struct(arena, fields, type->n_fields);
}

static const SkepType *merge_types(SkepArena *arena, const SkepType *a, const SkepType *b,
                                   GError **error);

static const SkepType *merge_structs(SkepArena *arena, const SkepType *a, const SkepType *b,
                                     GError **error)
{
    SkepField *fields = skep_new_array(arena, SkepField, a->n_fields + b->n_fields);
    size_t n_fields = 0;
    for (; n_fields < a->n_fields; n_fields++)
        fields[n_fields] = a->fields[n_fields];
    for (size_t i = 0; i < b->n_fields; i++) {
        size_t place = 0;
        while (place < n_fields && !skep_identifier_equal(fields[place].name, b->fields[i].name))
            place++;
        if (place == n_fields)
            fields[n_fields++] = b->fields[i];
        fields[place].type = merge_types(arena, fields[place].type, b->fields[i].type, error);
        if (fields[place].type == NULL)
            return NULL;
    }
    return skep_type_struct(arena, fields, n_fields);
}

static const SkepType *merge_types(SkepArena *arena, const SkepType *a, const SkepType *b,
                                   GError **error)
{
    if (skep_type_equal(a, b) || b->id == SKEP_TYPE_NULL)
        return a;
    if (a->id == SKEP_TYPE_NULL)
        return b;
    if (a->id == b->id && a->id == SKEP_TYPE_STRUCT)
        return merge_structs(arena, a, b, error);
    if (a->id == b->id && a->id == SKEP_TYPE_DECIMAL && a->scale == b->scale)
        return a->precision > b->precision ? a : b;
    if (a->id == b->id && a->element != NULL) {
        SkepType *merged = skep_arena_copy(arena, a, sizeof *a);
        merged->element = merge_types(arena, a->element, b->element, error);
        return merged->element == NULL ? NULL : merged;
    }
    skep_error_set(error, SKEP_ERROR_CANNOT_MERGE_SCHEMAS, SKEP_NO_SPAN,
                   "The files' schemas cannot be merged: one has %s where another has %s.",
                   skep_type_sql(arena, a), skep_type_sql(arena, b));
    return NULL;
}

static const SkepType *schema_from_footers(SkepContext *context, const SkepRelation *relation,
                                           GError **error)
{
    const char *merge = skep_options_get(relation->options, "mergeSchema");
    size_t n_files =
        merge != NULL && g_ascii_strcasecmp(merge, "true") == 0 ? relation->n_files : 1;
    const SkepType *schema = NULL;
    for (size_t i = 0; i < n_files; i++) {
        g_auto(SkepFileHandle) handle = { relation, i };
        const SkepFooter *footer = skep_file_handle_footer(&handle, error);
        if (footer == NULL || !skep_context_check(context, error))
            return NULL;
        schema =
            i == 0 ? footer->schema : merge_types(context->arena, schema, footer->schema, error);
        if (schema == NULL)
            return NULL;
    }
    return allow_nulls(context->arena, skep_type_copy(context->arena, schema));
}

static const SkepType *schema_from_content(SkepContext *context, const SkepRelation *relation,
                                           GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify) skep_file_close);
    size_t n_files = MIN(relation->n_files, MOST_FILES_READ);
    for (size_t i = 0; i < n_files; i++) {
        SkepFileHandle handle = { relation, i * relation->n_files / n_files };
        if (skep_file_handle_open(&handle, error) == NULL)
            return NULL;
        g_ptr_array_add(files, handle.file);
    }
    return relation->format->infer_schema(context, (SkepFile *const *) files->pdata, n_files,
                                          relation->options, error);
}

typedef struct {
    size_t file, piece;
} Place;

typedef struct {
    const SkepRelation *relation;
    Place *places;
    size_t n_places;
    void **surveys; /* for each thread */
} Surveying;

static bool list_pieces(SkepContext *context, SkepArena *arena, Surveying *surveying,
                        GError **error)
{
    for (size_t file = 0; file < surveying->relation->n_files; file++) {
        g_auto(SkepFileHandle) handle = { surveying->relation, file };
        const SkepFooter *footer = skep_file_handle_footer(&handle, error);
        if (footer == NULL || !skep_context_check(context, error))
            return false;
        for (size_t piece = 0; piece < footer->n_pieces; piece++) {
            surveying->places =
                skep_arena_grow_array(arena, surveying->places, surveying->n_places, sizeof(Place));
            surveying->places[surveying->n_places++] = (Place){ file, piece };
        }
    }
    return true;
}

static bool survey_piece(void *data, size_t thread, size_t item, GError **error)
{
    const Surveying *surveying = data;
    Place place = surveying->places[item];
    g_auto(SkepFileHandle) handle = { surveying->relation, place.file };
    const SkepFooter *footer = skep_file_handle_footer(&handle, error);
    return footer != NULL && skep_file_handle_open(&handle, error) != NULL &&
           surveying->relation->format->surveyor->learn(surveying->surveys[thread], handle.file,
                                                        footer, place.piece, error);
}

static const SkepType *schema_from_survey(SkepContext *context, const SkepRelation *relation,
                                          GError **error)
{
    const SkepSurveyor *surveyor = relation->format->surveyor;
    g_autoptr(SkepArena) arena = skep_arena_new(context->memory);
    Surveying surveying = { relation };
    if (!list_pieces(context, arena, &surveying, error))
        return NULL;
    size_t n_threads = CLAMP(surveying.n_places, 1, g_get_num_processors());
    surveying.surveys = skep_new_unset(arena, void *, n_threads);
    for (size_t i = 0; i < n_threads; i++) {
        SkepArena *own = skep_arena_own(arena, skep_arena_new(context->memory),
                                        (GDestroyNotify) skep_arena_free);
        surveying.surveys[i] = surveyor->start(own, context, relation->options, error);
        if (surveying.surveys[i] == NULL)
            return NULL;
    }
    if (!skep_work_in_parallel(surveying.n_places, n_threads, survey_piece, &surveying, error))
        return NULL;
    const SkepType *schema = surveyor->conclude(surveying.surveys, n_threads, error);
    return schema == NULL ? NULL : skep_type_copy(context->arena, schema);
}

const SkepType *skep_relation_infer_schema(SkepContext *context, const SkepRelation *relation,
                                           GError **error)
{
    if (relation->n_files == 0) {
        skep_error_set(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA, SKEP_NO_SPAN,
                       "There are no %s files in %s to take a schema from. Declare the columns.",
                       relation->format->name, relation->location);
        return NULL;
    }
    /* On a copy, so that the relation's own state is made once its schema is known. */
    SkepRelation bare = *relation;
    bare.schema = NULL;
    bare.state = NULL;
    skep_relation_state(context, &bare);
    if (relation->format->surveyor != NULL)
        return schema_from_survey(context, &bare, error);
    return relation->format->infer_schema != NULL ? schema_from_content(context, &bare, error)
                                                  : schema_from_footers(context, &bare, error);
}
