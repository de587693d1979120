/* local_operation.c - an operation that the service does itself. */
#include "service/operation/local_operation.h"

typedef struct {
    SkepOperation operation;
    SkepSettings *settings;
    SkepLocalWork work;
    void *request;
    GDestroyNotify free_request;
    SkepContext *context; /* until the work ends; cleared under the operation's lock */
} LocalOperation;

static bool add_rows(SkepOperation *operation, const SkepRows *rows, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    for (size_t first = 0; first < skep_rows_count(rows); first += SKEP_VECTOR_SIZE) {
        SkepBatch batch = skep_rows_batch(arena, rows, first);
        SkepRowChunk *chunk = skep_row_chunk_encode(&operation->format, &batch, error);
        if (chunk == NULL)
            return false;
        skep_operation_add_rows(operation, chunk);
        skep_arena_reset(arena);
    }
    return true;
}

static void run(SkepOperation *operation)
{
    LocalOperation *self = (LocalOperation *) operation;
    SkepSession *session = operation->session;
    g_autoptr(SkepContext) context = self->context;
    context->user = session->user;
    context->database = skep_session_catalog_database(
        skep_sql_context_get_catalog(session->sql_context), context->arena);

    g_autoptr(GError) error = NULL;
    const SkepRows *rows = NULL;
    if (self->work(session, context, self->request, &rows, &error)) {
        skep_operation_describe(operation, rows != NULL ? rows->schema : NULL, context, -1);
        if (rows != NULL)
            add_rows(operation, rows, &error);
    }
    g_mutex_lock(&operation->lock);
    self->context = NULL;
    g_mutex_unlock(&operation->lock);
    skep_operation_finish(operation, error, NULL);
}

static void interrupt(SkepOperation *operation)
{
    LocalOperation *self = (LocalOperation *) operation;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&operation->lock);
    if (self->context != NULL)
        self->context->canceled = true;
}

static void finalize(SkepOperation *operation)
{
    LocalOperation *self = (LocalOperation *) operation;
    g_clear_pointer(&self->context, skep_context_free);
    skep_settings_free(self->settings);
    self->free_request(self->request);
}

static const SkepOperationClass local_operation_class = {
    .run = run,
    .interrupt = interrupt,
    .finalize = finalize,
};

SkepOperation *skep_local_operation_new(SkepTOperationType type, SkepSession *session,
                                        SkepSettings *settings, SkepLocalWork work, void *request,
                                        GDestroyNotify free_request)
{
    LocalOperation *self =
        skep_operation_new(&local_operation_class, sizeof *self, type, session, settings);
    self->settings = settings;
    self->work = work;
    self->request = request;
    self->free_request = free_request;
    self->context = skep_context_new(settings);
    return &self->operation;
}
