/* sql_operation.h - a statement that the engine runs. */
#pragma once

#include "service/operation/operation.h"

/* Takes the settings. */
SkepOperation *skep_sql_operation_new(SkepSession *session, SkepSettings *settings, const char *sql,
                                      size_t length);
