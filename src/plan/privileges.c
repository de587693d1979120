/* privileges.c - the names of privileges, objects and principals. */
#include "plan/privileges.h"

#include "base/names.h"

const char *const skep_privilege_names[] = {
    [SKEP_PRIVILEGE_SELECT] = "SELECT",
    [SKEP_PRIVILEGE_INSERT] = "INSERT",
    [SKEP_PRIVILEGE_UPDATE] = "UPDATE",
    [SKEP_PRIVILEGE_DELETE] = "DELETE",
    [SKEP_PRIVILEGE_CREATE] = "CREATE",
    [SKEP_PRIVILEGE_CLUSTER] = "CLUSTER",
    [SKEP_PRIVILEGE_MEMBERSHIP] = "MEMBERSHIP",
    [SKEP_PRIVILEGE_OWNERSHIP] = "OWNERSHIP",
    NULL,
};

const char *const skep_object_kinds[] = {
    [SKEP_OBJECT_TABLE] = "table",
    [SKEP_OBJECT_DATABASE] = "database",
    [SKEP_OBJECT_PATH] = "path",
    [SKEP_OBJECT_SERVER] = "server",
    [SKEP_OBJECT_ROLE] = "role",
    [SKEP_OBJECT_FUNCTION] = "function",
    NULL,
};

const char *skep_privileges_text(SkepArena *arena, SkepPrivileges privileges)
{
    const char *text = "";
    for (SkepPrivilege privilege = 0; privilege < SKEP_N_PRIVILEGES; privilege++) {
        if (privileges & (1U << privilege))
            text = skep_arena_printf(arena, "%s%s%s", text, text[0] != '\0' ? ", " : "",
                                     skep_privilege_names[privilege]);
    }
    return text;
}

SkepPrivileges skep_privileges_on(SkepObjectKind kind)
{
    const SkepPrivileges on_files = SKEP_MAY(SELECT) | SKEP_MAY(INSERT) | SKEP_MAY(DELETE);
    switch (kind) {
    case SKEP_OBJECT_TABLE:
        return on_files | SKEP_MAY(UPDATE);
    case SKEP_OBJECT_DATABASE:
        return on_files | SKEP_MAY(UPDATE) | SKEP_MAY(CREATE);
    case SKEP_OBJECT_PATH:
        return on_files;
    case SKEP_OBJECT_SERVER:
        return SKEP_MAY(CREATE) | SKEP_MAY(CLUSTER);
    case SKEP_OBJECT_ROLE:
        return SKEP_MAY(MEMBERSHIP);
    case SKEP_OBJECT_FUNCTION:
        break;
    }
    return 0;
}

bool skep_principal_equal(SkepPrincipal a, SkepPrincipal b)
{
    return a.is_role == b.is_role && a.name != NULL && g_strcmp0(a.name, b.name) == 0;
}

const char *skep_principal_type(SkepPrincipal principal)
{
    return principal.is_role ? "ROLE" : "USER";
}

const char *skep_principal_quote(SkepArena *arena, SkepPrincipal principal)
{
    return skep_arena_printf(arena, "%s %s", principal.is_role ? "role" : "user",
                             skep_identifier_quote(arena, principal.name));
}
