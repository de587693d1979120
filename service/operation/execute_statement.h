/* execute_statement.h - ExecuteStatementOperation: a statement's text becomes a
 * HiveCommandOperation if its first word names a CommandProcessor, and a SQLOperation otherwise. */
#pragma once

#include "service/operation/operation.h"
#include "service/operation/processors/processor.h"

typedef struct {
    const char *text;
    size_t length;
    GHashTable *overlay;     /* settings for this statement alone, or NULL */
    int64_t timeout_seconds; /* 0 or less for none */
} SkepStatement;

SkepOperation *skep_execute_statement_operation_new(SkepSession *session,
                                                    const SkepStatement *statement, GError **error);

/* NULL for SQL. Otherwise *arguments is where the text after the command's word begins. */
const SkepCommandProcessor *skep_command_processor_for(const char *text, size_t length,
                                                       size_t *arguments);
