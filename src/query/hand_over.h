/* hand_over.h - a statement that is to run on the Spark cluster, with all that it needs there.
 * docs/cluster.md has the rules. */
#pragma once

#include "catalog/cluster.h"
#include "query/query_execution.h"

typedef struct {
    const char *sql;
    bool may_write;
    /* The user may have the cluster do what Skep cannot check, such as load a JAR. */
    bool is_trusted;
    SkepOptions settings; /* for a new session there */
    SkepNameList setup;   /* statements that make that session like this one */
} SkepHandOver;

/* Before it is prepared. Without this, it runs here whatever the settings say. */
void skep_query_execution_allow_hand_over(SkepQueryExecution *execution);
/* Once it is prepared: why it runs where it does. NULL if there was no choice to make. */
const char *skep_query_execution_get_reason(const SkepQueryExecution *execution);
/* Once it is prepared. If this is not NULL, nothing has run here, and it must not be started. */
const SkepHandOver *skep_query_execution_get_hand_over(const SkepQueryExecution *execution);
