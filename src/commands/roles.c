/* roles.c - CREATE, DROP and SET ROLE. */
#include "commands/privileges.h"

static bool is_reserved(const char *role)
{
    return g_strv_contains((const char *const[]){ "", "all", "default", "none", NULL }, role);
}

/* Its definition and its members, and all that it was granted. */
static void drop_grants_of_role(SkepTransaction *transaction, const SkepPolicy *policy,
                                const char *role)
{
    SkepGrantList grants = skep_policy_grants(policy);
    for (size_t i = 0; i < grants.n; i++) {
        const SkepGrant *grant = grants.items[i];
        if (skep_principal_equal(grant->grantee, skep_role(role)) ||
            (grant->object.kind == SKEP_OBJECT_ROLE && strcmp(grant->object.name, role) == 0))
            skep_transaction_drop_grant(transaction, grant);
    }
}

bool skep_run_create_role(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    const char *role = plan->command->grant.roles.parts[0];
    if (is_reserved(role))
        return skep_fail(error, SKEP_ERROR_INVALID_GRANT, "No role can be called `%s`.", role);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, context);
    const SkepPolicy *policy = skep_lock_grants(transaction, error);
    if (policy == NULL)
        return false;
    if (skep_policy_has_role(policy, role))
        return plan->command->if_not_exists ||
               skep_fail(error, SKEP_ERROR_ROLE_ALREADY_EXISTS, "The role %s already exists.",
                         skep_identifier_quote(context->arena, role));
    /* A table that was renamed while a role of this name was dropped may have kept its grant. */
    drop_grants_of_role(transaction, policy, role);
    SkepGrant definition = skep_role_definition(role);
    definition.grantor = context->user;
    definition.granted = context->now;
    skep_transaction_put_grant(transaction, &definition);
    return skep_transaction_commit(transaction, error);
}

/* What it owned would fall to the next role of its name. */
static bool check_owns_nothing(SkepTransaction *transaction, const char *role, GError **error)
{
    SkepExternalCatalog *external = transaction->external;
    SkepArena *arena = transaction->arena;
    SkepNameList names;
    if (!external->list_databases(external, arena, &names, error))
        return false;
    for (size_t i = 0; i < names.n; i++) {
        const SkepDatabase *database = NULL;
        bool owns = false;
        if (!external->get_database(external, arena, names.items[i], &database, error) ||
            !external->owns_table(external, names.items[i], role, true, &owns, error))
            return false;
        if (owns || (database != NULL &&
                     skep_principal_equal(skep_database_object(database).owner, skep_role(role))))
            return skep_fail(error, SKEP_ERROR_INVALID_GRANT,
                             "The role %s owns %sthe database %s. Use SET OWNER first.",
                             skep_identifier_quote(arena, role), owns ? "a table in " : "",
                             skep_identifier_quote(arena, names.items[i]));
    }
    return true;
}

bool skep_run_drop_role(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const char *role = plan->command->grant.roles.parts[0];
    if (skep_role_is_built_in(role))
        return skep_fail(error, SKEP_ERROR_INVALID_GRANT, "The role `%s` cannot be dropped.", role);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepPolicy *policy = skep_lock_grants(transaction, error);
    if (policy == NULL)
        return false;
    if (plan->command->if_exists && !skep_policy_has_role(policy, role))
        return true;
    if (!skep_check_role_exists(transaction->arena, policy, role, error) ||
        !check_owns_nothing(transaction, role, error))
        return false;
    drop_grants_of_role(transaction, policy, role);
    return skep_transaction_commit(transaction, error);
}

static bool check_membership(SkepCommandCall *call, const char *role, GError **error)
{
    SkepContext *context = call->context;
    SkepWarehouse *warehouse = call->catalog->warehouse;
    const SkepPolicy *policy = skep_policy_get(warehouse, context->arena, error);
    if (policy == NULL)
        return false;
    bool belongs =
        strcmp(role, SKEP_ADMIN_ROLE) == 0
            ? skep_user_is_administrator(warehouse, context->settings, context->user)
            : skep_holders_include(skep_user_holders(context->arena, policy, context->user),
                                   skep_role(role));
    const SkepActor user = { .principal = { context->user } };
    return belongs || skep_actor_refuse(&user, error, "does not belong to the role %s.",
                                        skep_identifier_quote(context->arena, role));
}

bool skep_run_set_role(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const char *role = plan->command->grant.roles.parts[0];
    if (strcmp(role, "all") == 0)
        role = NULL;
    else if (strcmp(role, "none") == 0)
        role = SKEP_PUBLIC_ROLE;
    if (role != NULL && !check_membership(call, role, error))
        return false;
    skep_session_catalog_set_role(call->catalog, role);
    return true;
}
