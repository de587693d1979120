/* kill.c - KILL QUERY 'id' ['id' ...], as in Hive. */
#include "catalog/authority.h"
#include "service/monitor/query_log.h"
#include "service/operation/processors/processor.h"

static bool run(SkepProcessorCall *call, GError **error)
{
    const char **words = skep_processor_split_arguments(call, error);
    if (words == NULL)
        return false;
    if (words[0] == NULL || g_ascii_strcasecmp(words[0], "QUERY") != 0 || words[1] == NULL)
        return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR,
                         "Write KILL QUERY 'id', with an id from system.queries.");
    SkepSession *session = call->session;
    SkepSessionCatalog *catalog = skep_sql_context_get_catalog(session->sql_context);
    SkepViewer viewer = { session->user, skep_is_administrator(catalog, call->context),
                          session->address };

    /* One that has just ended does not save the others. */
    bool killed_all = true;
    for (const char **id = words + 1; *id != NULL; id++)
        killed_all &=
            skep_query_log_kill(session->queries, &viewer, *id, killed_all ? error : NULL);
    return killed_all;
}

const SkepCommandProcessor skep_kill_processor = { .word = "KILL", .run = run };
