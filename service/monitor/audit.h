/* audit.h - the audit log: a line of JSON for each sign-in that fails, session and statement.
 *
 * Like the daemon's log there is one for the process, so any part may write to it, from any thread.
 * Lines are gathered in memory and written in the background, so nobody waits for the disk. */
#pragma once

#include "query/engine.h"
#include "service/monitor/json.h"
#include "service/service.h"

/* It must start before whatever writes to it, and stop after that. By then *engine is set. */
SkepService *skep_audit_log_new(const char *data_directory, SkepEngine *const *engine);

typedef struct {
    yajl_gen json; /* for further members */
    GString *text;
} SkepAuditLine;

/* False if no audit log is kept. Otherwise skep_audit_end() must follow. The user and the address
 * may be NULL. */
bool skep_audit_begin(SkepAuditLine *line, const char *event, const char *user,
                      const char *address);
void skep_audit_end(SkepAuditLine *line);

/* A line with just one further member. */
void skep_audit(const char *event, const char *user, const char *address, const char *key,
                const char *text);
