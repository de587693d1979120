/* privileges.h - what can be granted, on what, and to whom. docs/privileges.md has the rules. */
#pragma once

#include "base/arena.h"

#define SKEP_ADMIN_ROLE "admin"
#define SKEP_PUBLIC_ROLE "public"

typedef enum {
    SKEP_PRIVILEGE_SELECT,
    SKEP_PRIVILEGE_INSERT,
    SKEP_PRIVILEGE_UPDATE,
    SKEP_PRIVILEGE_DELETE,
    SKEP_PRIVILEGE_CREATE,
    SKEP_PRIVILEGE_CLUSTER,
    /* GRANT takes only those above by name. */
    SKEP_PRIVILEGE_MEMBERSHIP, /* of a role */
    SKEP_PRIVILEGE_OWNERSHIP,
    SKEP_N_PRIVILEGES,
} SkepPrivilege;

extern const char *const skep_privilege_names[]; /* as SQL spells them; ends with NULL */

/* A set of them. */
typedef unsigned SkepPrivileges;
#define SKEP_MAY(name) (1U << SKEP_PRIVILEGE_##name)
#define SKEP_MAY_ANYTHING ((1U << SKEP_N_PRIVILEGES) - 1)

/* SELECT, INSERT */
const char *skep_privileges_text(SkepArena *arena, SkepPrivileges privileges);

typedef enum {
    SKEP_OBJECT_TABLE, /* or a view */
    SKEP_OBJECT_DATABASE,
    SKEP_OBJECT_PATH,
    SKEP_OBJECT_SERVER,
    SKEP_OBJECT_ROLE,
    SKEP_OBJECT_FUNCTION, /* has an owner, and no grants */
} SkepObjectKind;

#define SKEP_N_OBJECT_KINDS (SKEP_OBJECT_FUNCTION + 1)

extern const char *const skep_object_kinds[]; /* as messages call them; ends with NULL */

/* Those that can be granted on such an object, and that ALL stands for. */
SkepPrivileges skep_privileges_on(SkepObjectKind kind);

/* A role's name is in lower case. A user's is as sign-in gives it. */
typedef struct {
    const char *name;
    bool is_role;
} SkepPrincipal;

static inline SkepPrincipal skep_role(const char *name)
{
    return (SkepPrincipal){ name, true };
}

bool skep_principal_equal(SkepPrincipal a, SkepPrincipal b);
/* USER or ROLE */
const char *skep_principal_type(SkepPrincipal principal);
/* user `alice` */
const char *skep_principal_quote(SkepArena *arena, SkepPrincipal principal);
