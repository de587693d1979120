/* grant.c - definitions as the objects of privileges. */
#include "catalog/grant.h"

SkepObject skep_table_object(const SkepTable *table)
{
    return (SkepObject){ SKEP_OBJECT_TABLE, table->database, table->name, table->id,
                         .owner = { table->owner, table->owner_is_role } };
}

SkepObject skep_database_object(const SkepDatabase *database)
{
    return (SkepObject){ SKEP_OBJECT_DATABASE, database->name,
                         .owner = { database->owner, database->owner_is_role } };
}

SkepObject skep_function_object(const SkepSqlFunction *function)
{
    return (SkepObject){ SKEP_OBJECT_FUNCTION, function->database, function->name,
                         .owner = { function->owner } };
}

SkepObject skep_role_object(const char *role)
{
    return (SkepObject){ SKEP_OBJECT_ROLE, .name = role };
}

SkepObject skep_path_object(const char *path)
{
    return (SkepObject){ SKEP_OBJECT_PATH, .name = path };
}

const char *skep_object_quote(SkepArena *arena, const SkepObject *object)
{
    if (object->kind == SKEP_OBJECT_SERVER)
        return "the server";
    const char *parts[] = { object->database, object->name };
    SkepName name = { parts + (parts[0] == NULL), (parts[0] != NULL) + (parts[1] != NULL) };
    return skep_arena_printf(arena, "the %s %s", skep_object_kinds[object->kind],
                             object->kind == SKEP_OBJECT_PATH ? object->name
                                                              : skep_name_quote(arena, name));
}

SkepGrant skep_role_definition(const char *role)
{
    return (SkepGrant){ skep_role_object(role), skep_role(SKEP_ADMIN_ROLE),
                        SKEP_PRIVILEGE_OWNERSHIP };
}

bool skep_role_is_built_in(const char *role)
{
    return strcmp(role, SKEP_ADMIN_ROLE) == 0 || strcmp(role, SKEP_PUBLIC_ROLE) == 0;
}
