/* grants.c - GRANT and REVOKE, of privileges and of roles, and SET OWNER. */
#include "commands/databases.h"
#include "commands/privileges.h"
#include "commands/targets.h"
#include "storage/fs/links.h"
#include "storage/fs/path.h"

/* No database or table has this key, since dots in theirs are escaped. */
#define GRANTS_LOCK_KEY ".grants"

const SkepPolicy *skep_lock_grants(SkepTransaction *transaction, GError **error)
{
    skep_lock_keys_add(transaction->arena, &transaction->keys, GRANTS_LOCK_KEY);
    return skep_transaction_lock(transaction, error)
               ? skep_policy_get(transaction->warehouse, transaction->arena, error)
               : NULL;
}

bool skep_check_role_exists(SkepArena *arena, const SkepPolicy *policy, const char *role,
                            GError **error)
{
    return skep_policy_has_role(policy, role) ||
           skep_fail(error, SKEP_ERROR_ROLE_NOT_FOUND, "The role %s cannot be found.",
                     skep_identifier_quote(arena, role));
}

bool skep_find_principal(SkepArena *arena, const SkepPolicy *policy, SkepWrittenPrincipal written,
                         SkepPrincipal *principal, GError **error)
{
    *principal = written.principal;
    const char *role = skep_identifier_lower(arena, principal->name);
    if (written.is_bare && skep_policy_has_role(policy, role))
        *principal = skep_role(role);
    if (principal->name[0] == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_GRANT, "A user or a role needs a name.");
    return !principal->is_role || skep_check_role_exists(arena, policy, role, error);
}

static bool find_path(SkepContext *context, const char *written, SkepObject *object, GError **error)
{
    g_autofree char *path = skep_path_normalize(written, error);
    if (path == NULL)
        return false;
    SkepArena *arena = context->arena;
    *object = skep_path_object(skep_path_resolve(arena, skep_arena_strdup(arena, path)));
    return true;
}

bool skep_find_granted_object(SkepSessionCatalog *catalog, SkepContext *context,
                              const SkepCommand *command, SkepObject *object, GError **error)
{
    *object = SKEP_SERVER_OBJECT;
    if (command->grant.object == SKEP_OBJECT_SERVER)
        return true;
    if (command->grant.object == SKEP_OBJECT_PATH)
        return find_path(context, command->text, object, error);
    if (command->grant.object == SKEP_OBJECT_DATABASE) {
        const char *name = skep_qualify_database(context, command->name, error);
        const SkepDatabase *database =
            name == NULL ? NULL : skep_session_catalog_get_database(catalog, context, name, error);
        if (database != NULL)
            *object = skep_database_object(database);
        return database != NULL;
    }
    const SkepTable *table = skep_find_target(catalog, context, command->name, command->name_span,
                                              SKEP_ACCEPT_TABLE | SKEP_ACCEPT_VIEW, error);
    if (table != NULL)
        *object = skep_table_object(table);
    return table != NULL;
}

/* One statement's changes to the grants on one object. */
typedef struct {
    SkepCommandCall *call;
    const SkepGrantClause *clause;
    SkepTransaction *transaction;
    const SkepPolicy *policy;
    SkepObject object;
    SkepPrivileges privileges;
} Granting;

/* A privilege is held once, and its first grantor stays. */
static bool grant_to(const Granting *granting, SkepPrincipal grantee, GError **error)
{
    const SkepContext *context = granting->call->context;
    for (SkepPrivilege privilege = 0; privilege < SKEP_N_PRIVILEGES; privilege++) {
        if ((granting->privileges & (1U << privilege)) == 0)
            continue;
        SkepGrant grant = { granting->object, grantee, privilege, .grantor = context->user,
                            .granted = context->now };
        const SkepGrant *existing = skep_policy_find(granting->policy, &grant);
        if (existing != NULL)
            grant = *existing;
        grant.grantable |= granting->clause->option;
        skep_transaction_put_grant(granting->transaction, &grant);
    }
    return true;
}

/* A REVOKE that found nothing would leave a mistyped name's real holder with all that they had. */
static bool revoke_from(const Granting *granting, SkepPrincipal grantee, GError **error)
{
    SkepCommandCall *call = granting->call;
    SkepArena *arena = call->context->arena;
    bool found = false;
    for (SkepPrivilege privilege = 0; privilege < SKEP_N_PRIVILEGES; privilege++) {
        SkepGrant grant = { granting->object, grantee, privilege };
        const SkepGrant *existing = skep_policy_find(granting->policy, &grant);
        if (existing == NULL || (granting->privileges & (1U << privilege)) == 0)
            continue;
        found = true;
        if (g_strcmp0(existing->grantor, call->context->user) != 0 &&
            !skep_authorize_charge(call->catalog, call->context, granting->object, NULL))
            return skep_fail(error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS,
                             "Permission denied: another user made that grant, so only they, an "
                             "owner or an administrator can revoke it.");
        grant = *existing;
        grant.grantable = false;
        if (granting->clause->option)
            skep_transaction_put_grant(granting->transaction, &grant);
        else
            skep_transaction_drop_grant(granting->transaction, &grant);
    }
    return found || skep_fail(error, SKEP_ERROR_INVALID_GRANT,
                              "Nothing was revoked: the %s has no grant of %s on %s itself.",
                              skep_principal_quote(arena, grantee),
                              skep_privileges_text(arena, granting->privileges),
                              skep_object_quote(arena, &granting->object));
}

static bool grant_role_to(const Granting *granting, SkepPrincipal grantee, GError **error)
{
    SkepArena *arena = granting->transaction->arena;
    SkepHolderList above = { 0 };
    skep_holders_add_with_roles(arena, &above, granting->policy, skep_role(granting->object.name));
    if (skep_holders_include(above, grantee))
        return skep_fail(error, SKEP_ERROR_INVALID_GRANT, "The %s would be a member of itself.",
                         skep_principal_quote(arena, grantee));
    return grant_to(granting, grantee, error);
}

static bool change_each(const Granting *granting,
                        bool (*change)(const Granting *, SkepPrincipal, GError **), GError **error)
{
    for (size_t i = 0; i < granting->clause->n_principals; i++) {
        SkepPrincipal grantee;
        if (!skep_find_principal(granting->transaction->arena, granting->policy,
                                 granting->clause->principals[i], &grantee, error) ||
            !change(granting, grantee, error))
            return false;
    }
    return true;
}

static bool check_grantable(const Granting *granting, GError **error)
{
    SkepArena *arena = granting->transaction->arena;
    const SkepObject *object = &granting->object;
    SkepPrivileges written = granting->clause->privileges;
    if (written != SKEP_MAY_ANYTHING && written != granting->privileges)
        return skep_fail(error, SKEP_ERROR_INVALID_GRANT, "The privileges on a %s are %s.",
                         skep_object_kinds[object->kind],
                         skep_privileges_text(arena, skep_privileges_on(object->kind)));
    return object->kind != SKEP_OBJECT_PATH ||
           !skep_path_is_within(object->name, granting->transaction->warehouse->location) ||
           skep_fail(error, SKEP_ERROR_INVALID_GRANT,
                     "%s lies in the warehouse, whose files are reached through their tables. "
                     "Grant privileges on those.",
                     object->name);
}

/* Under the lock, the object is still the one that was checked. */
static bool check_unchanged(SkepTransaction *transaction, const SkepObject *object, GError **error)
{
    SkepExternalCatalog *external = transaction->external;
    const SkepTable *table = NULL;
    if (object->kind == SKEP_OBJECT_DATABASE)
        return skep_transaction_get_database(transaction, object->database, error) != NULL;
    if (object->kind != SKEP_OBJECT_TABLE)
        return true;
    const SkepTable checked = { .database = object->database, .name = object->name };
    return external->get_table(external, transaction->arena, object->database, object->name, &table,
                               error) &&
           ((table != NULL && table->id == object->table_id) ||
            skep_fail_table_changed(error, transaction->arena, &checked));
}

bool skep_run_grant(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    Granting granting = { call, &command->grant, transaction };
    SkepObject *object = &granting.object;
    if (!skep_find_granted_object(call->catalog, call->context, command, object, error))
        return false;
    granting.privileges = command->grant.privileges & skep_privileges_on(object->kind);
    if (object->database != NULL)
        skep_lock_keys_add_name(transaction->arena, &transaction->keys, object->database,
                                object->name);
    granting.policy = skep_lock_grants(transaction, error);
    bool grants = command->kind == SKEP_COMMAND_GRANT;
    return granting.policy != NULL && check_unchanged(transaction, object, error) &&
           check_grantable(&granting, error) &&
           change_each(&granting, grants ? grant_to : revoke_from, error) &&
           skep_transaction_commit(transaction, error);
}

bool skep_run_grant_role(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepGrantClause *clause = &plan->command->grant;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    Granting granting = { call, clause, transaction, skep_lock_grants(transaction, error),
                          .privileges = SKEP_MAY(MEMBERSHIP) };
    bool grants = plan->command->kind == SKEP_COMMAND_GRANT_ROLE;
    for (size_t i = 0; granting.policy != NULL && i < clause->roles.n; i++) {
        const char *role = clause->roles.parts[i];
        if (skep_role_is_built_in(role))
            return skep_fail(error, SKEP_ERROR_INVALID_GRANT,
                             "The members of `%s` are not granted: all users are in `public`, and "
                             "%s names those in `admin`.",
                             role, skep_setting_administrators.name);
        granting.object = skep_role_object(role);
        if (!skep_check_role_exists(transaction->arena, granting.policy, role, error) ||
            !change_each(&granting, grants ? grant_role_to : revoke_from, error))
            return false;
    }
    return granting.policy != NULL && skep_transaction_commit(transaction, error);
}

/* The lock on grants keeps a role from being dropped meanwhile. */
static bool find_owner(SkepTransaction *transaction, const SkepCommand *command, const char **owner,
                       bool *is_role, GError **error)
{
    const SkepPolicy *policy = skep_lock_grants(transaction, error);
    SkepPrincipal principal;
    if (policy == NULL || !skep_find_principal(transaction->arena, policy,
                                               command->grant.principals[0], &principal, error))
        return false;
    *owner = principal.name;
    *is_role = principal.is_role;
    return !skep_principal_equal(principal, skep_role(SKEP_PUBLIC_ROLE)) ||
           skep_fail(error, SKEP_ERROR_INVALID_GRANT,
                     "The role `public` cannot be an owner. GRANT it what all users may do.");
}

bool skep_run_set_table_owner(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    unsigned accepted = SKEP_ACCEPT_VIEW | (command->view ? 0 : SKEP_ACCEPT_TABLE);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepTable *table =
        skep_reserve_table(transaction, skep_command_target(call, command, accepted, error), error);
    return table != NULL &&
           find_owner(transaction, command, &table->owner, &table->owner_is_role, error) &&
           skep_commit_table(transaction, table, error);
}

bool skep_run_set_database_owner(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepDatabase *database = skep_reserve_database(transaction, plan->command->name, error);
    return database != NULL &&
           find_owner(transaction, plan->command, &database->owner, &database->owner_is_role,
                      error) &&
           skep_commit_database(transaction, database, error);
}
