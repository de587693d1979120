/* grant.h - a grant, and the objects that privileges are about. */
#pragma once

#include "catalog/definitions.h"
#include "plan/privileges.h"

typedef struct {
    SkepObjectKind kind;
    const char *database; /* of a database, a table or a function; NULL for a session's own */
    const char *name;     /* of a table, a function or a role; or the path, without links */
    int64_t table_id;
    SkepPrincipal owner; /* its name is NULL if there is none; a grant does not keep it */
} SkepObject;

#define SKEP_SERVER_OBJECT ((SkepObject){ .kind = SKEP_OBJECT_SERVER })

SkepObject skep_table_object(const SkepTable *table);
SkepObject skep_database_object(const SkepDatabase *database);
SkepObject skep_function_object(const SkepSqlFunction *function);
SkepObject skep_role_object(const char *role);
SkepObject skep_path_object(const char *path);
/* the table `db`.`t` */
const char *skep_object_quote(SkepArena *arena, const SkepObject *object);

typedef struct {
    SkepObject object;
    SkepPrincipal grantee;
    SkepPrivilege privilege;
    bool grantable;      /* WITH GRANT OPTION, or WITH ADMIN OPTION */
    const char *grantor; /* a user */
    int64_t granted;     /* microseconds since 1970 */
} SkepGrant;

/* The grant by which a role exists. */
SkepGrant skep_role_definition(const char *role);
bool skep_role_is_built_in(const char *role);
