/* progress.c - a statement's progress, as beeline draws it. */
#include "service/rpc/progress.h"

#include <stdatomic.h>

#include "service/monitor/query_record.h"

#define MEGABYTE (1 << 20)

/* beeline has a fixed format, with nine columns of these widths: 16, 10, 13, 5, 9, 7, 7, 6, 6. */
static const char *const headers[] = { "QUERY",  "RUNS ON", "STATE",  "", "ROWS",
                                       "MEMORY", "PEAK",    "QUEUED", "" };

static void fill_table(SkepTProgressUpdateResp *progress, const SkepQueryRecord *record)
{
    g_autofree char *query_id = skep_query_id(&record->query);
    char *cells[G_N_ELEMENTS(headers)] = {
        g_strdup_printf("%16.13s", query_id),
        g_strdup(record->ran_on != NULL ? record->ran_on : "local"),
        g_ascii_strup(skep_query_state_names[record->state], -1),
        g_strdup(""),
        g_strdup_printf("%" G_GINT64_FORMAT, record->n_rows),
        g_strdup_printf("%zuMB", record->measures.memory / MEGABYTE),
        g_strdup_printf("%zuMB", record->measures.peak_memory / MEGABYTE),
        g_strdup_printf("%.0fs", (double) record->queued_microseconds / 1e6),
        g_strdup(""),
    };
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_ptr_array_add(progress->headerNames, g_strdup(headers[i]));
        g_ptr_array_add(row, cells[i]);
    }
    g_ptr_array_add(progress->rows, row);
}

void skep_progress_write(SkepTGetOperationStatusResp *response, SkepOperation *operation)
{
    bool is_over = response->operationState != SKEP_T_OPERATION_STATE_RUNNING &&
                   response->operationState != SKEP_T_OPERATION_STATE_PENDING;
    bool is_on_screen = atomic_exchange(&operation->shows_progress, !is_over);
    if (operation->text == NULL || (is_over && !is_on_screen))
        return;
    skep_operation_measure(operation);
    g_autoptr(SkepQueryRecord) record = skep_query_record_new(operation);
    SkepTProgressUpdateResp *progress = response->progressUpdateResponse;
    fill_table(progress, record);
    progress->progressedPercentage = record->measures.progress;
    progress->status =
        is_over ? SKEP_T_JOB_EXECUTION_STATUS_COMPLETE : SKEP_T_JOB_EXECUTION_STATUS_IN_PROGRESS;
    progress->footerSummary = g_strdup("PROGRESS");
    progress->startTime = record->started;
    response->__isset_progressUpdateResponse = true;
}
