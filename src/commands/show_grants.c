/* show_grants.c - SHOW GRANT, ROLES, CURRENT ROLES, ROLE GRANT and PRINCIPALS, in Hive's layouts.
 */
#include <stdlib.h>

#include "commands/privileges.h"
#include "commands/report.h"

/* Texts, but for these two. */
#define OPTION_COLUMN "grant_option"
#define TIME_COLUMN "grant_time"

static const SkepType *column_type(const char *column)
{
    if (strcmp(column, OPTION_COLUMN) == 0)
        return skep_type(SKEP_TYPE_BOOLEAN);
    return skep_type(strcmp(column, TIME_COLUMN) == 0 ? SKEP_TYPE_BIGINT : SKEP_TYPE_STRING);
}

/* A path stands in the column `database`, and the server as `*` there. */
static const char *place_of(const SkepObject *object)
{
    if (object->kind == SKEP_OBJECT_SERVER)
        return "*";
    return object->kind == SKEP_OBJECT_PATH ? object->name : object->database;
}

static void append_cell(SkepBuilder *cells, const char *column, const SkepGrant *grant)
{
    const SkepObject *object = &grant->object;
    const SkepOption texts[] = {
        { "database", place_of(object) },
        { "table", object->kind == SKEP_OBJECT_TABLE ? object->name : NULL },
        { "role", object->name },
        { "principal_name", grant->grantee.name },
        { "principal_type", skep_principal_type(grant->grantee) },
        { "privilege", skep_privilege_names[grant->privilege] },
        { "grantor", grant->grantor },
        { "grantor_type", grant->grantor != NULL ? "USER" : NULL },
    };
    const char *text = skep_options_get((SkepOptions){ texts, G_N_ELEMENTS(texts) }, column);
    if (strcmp(column, OPTION_COLUMN) == 0)
        skep_builder_append_integer(cells, grant->grantable);
    else if (strcmp(column, TIME_COLUMN) == 0)
        skep_builder_append_integer(cells, grant->granted / 1000);
    else
        skep_builder_append_text(cells, text != NULL ? text : "");
}

static int compare_grants(const void *first, const void *second)
{
    const SkepGrant *a = *(const SkepGrant *const *) first;
    const SkepGrant *b = *(const SkepGrant *const *) second;
    const int orders[] = {
        g_strcmp0(place_of(&a->object), place_of(&b->object)),
        g_strcmp0(a->object.name, b->object.name),
        strcmp(a->grantee.name, b->grantee.name),
        a->grantee.is_role - b->grantee.is_role,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return strcmp(skep_privilege_names[a->privilege], skep_privilege_names[b->privilege]);
}

/* `columns` ends with NULL. */
static bool report_grants(SkepCommandCall *call, SkepGrantList grants, const char *const *columns)
{
    SkepArena *arena = call->context->arena;
    size_t n_columns = g_strv_length((char **) columns);
    SkepField *fields = skep_new_array(arena, SkepField, n_columns);
    for (size_t i = 0; i < n_columns; i++)
        fields[i] = (SkepField){ columns[i], column_type(columns[i]) };
    SkepRows *rows = skep_rows_new(arena, skep_type_struct(arena, fields, n_columns));
    if (grants.n > 1)
        qsort((void *) grants.items, grants.n, sizeof(SkepGrant *), compare_grants);
    for (size_t row = 0; row < grants.n; row++) {
        for (size_t i = 0; i < n_columns; i++)
            append_cell(&rows->columns[i], columns[i], grants.items[row]);
    }
    call->rows = rows;
    return true;
}

static const SkepPolicy *get_policy(SkepCommandCall *call, GError **error)
{
    return skep_policy_get(call->catalog->warehouse, call->context->arena, error);
}

/* Sets principal->name to NULL if the command names none. */
static const SkepPolicy *get_policy_and_principal(SkepCommandCall *call, const SkepCommand *command,
                                                  SkepPrincipal *principal, GError **error)
{
    const SkepPolicy *policy = get_policy(call, error);
    *principal = (SkepPrincipal){ 0 };
    if (policy == NULL || command->grant.n_principals == 0 ||
        skep_find_principal(call->context->arena, policy, command->grant.principals[0], principal,
                            error))
        return policy;
    return NULL;
}

bool skep_run_show_grant(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    SkepActor *actor = skep_actor_get(call->catalog, context, error);
    SkepPrincipal grantee;
    const SkepPolicy *policy =
        actor == NULL ? NULL : get_policy_and_principal(call, command, &grantee, error);
    if (policy == NULL)
        return false;
    SkepGrantList grants = skep_policy_grants(policy);
    bool sees_all = actor->is_administrator;
    if (command->grant.has_object) {
        SkepObject object;
        if (!skep_find_granted_object(call->catalog, context, command, &object, error))
            return false;
        grants = skep_policy_grants_on(policy, &object);
        sees_all = skep_authorize_charge(call->catalog, context, object, NULL);
    }
    SkepGrantList shown = { 0 };
    for (size_t i = 0; i < grants.n; i++) {
        const SkepGrant *grant = grants.items[i];
        bool is_seen = sees_all || skep_holders_include(actor->holders, grant->grantee) ||
                       g_strcmp0(grant->grantor, context->user) == 0;
        if (is_seen && grant->object.kind != SKEP_OBJECT_ROLE &&
            (grantee.name == NULL || skep_principal_equal(grant->grantee, grantee)))
            skep_grants_add(context->arena, &shown, grant);
    }
    return report_grants(call, shown,
                         (const char *const[]){ "database", "table", "partition", "column",
                                                "principal_name", "principal_type", "privilege",
                                                OPTION_COLUMN, TIME_COLUMN, "grantor", NULL });
}

static bool report_roles(SkepCommandCall *call, SkepNameList roles)
{
    SkepRows *rows = skep_rows_new_text(call->context->arena, "role", NULL);
    skep_names_sort(&roles);
    for (size_t i = 0; i < roles.n; i++)
        skep_rows_add(rows, roles.items[i]);
    call->rows = rows;
    return true;
}

bool skep_run_show_roles(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const SkepPolicy *policy = get_policy(call, error);
    if (policy == NULL)
        return false;
    SkepNameList roles = { 0 };
    skep_names_add(arena, &roles, SKEP_ADMIN_ROLE);
    skep_names_add(arena, &roles, SKEP_PUBLIC_ROLE);
    SkepGrantList grants = skep_policy_grants(policy);
    for (size_t i = 0; i < grants.n; i++) {
        if (grants.items[i]->privilege == SKEP_PRIVILEGE_OWNERSHIP)
            skep_names_add(arena, &roles, grants.items[i]->object.name);
    }
    return report_roles(call, roles);
}

bool skep_run_show_current_roles(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    const SkepPolicy *policy = get_policy(call, error);
    if (policy == NULL)
        return false;
    SkepNameList roles = { 0 };
    if (skep_is_administrator(call->catalog, context))
        skep_names_add(context->arena, &roles, SKEP_ADMIN_ROLE);
    SkepHolderList current = skep_current_holders(call->catalog, context, policy);
    for (size_t i = 0; i < current.n; i++) {
        if (current.items[i]->principal.is_role)
            skep_names_add(context->arena, &roles, current.items[i]->principal.name);
    }
    return report_roles(call, roles);
}

/* One that follows from a setting or a rule, and not from a GRANT. */
static void add_built_in_membership(SkepArena *arena, SkepGrantList *grants, const char *role,
                                    const char *user)
{
    const SkepGrant grant = { skep_role_object(role), { user }, SKEP_PRIVILEGE_MEMBERSHIP };
    skep_grants_add(arena, grants, skep_arena_copy(arena, &grant, sizeof grant));
}

bool skep_run_show_role_grant(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepContext *context = call->context;
    SkepPrincipal member;
    const SkepPolicy *policy = get_policy_and_principal(call, plan->command, &member, error);
    if (policy == NULL)
        return false;
    SkepGrantList grants = skep_policy_grants(policy);
    SkepGrantList shown = { 0 };
    for (size_t i = 0; i < grants.n; i++) {
        if (grants.items[i]->privilege == SKEP_PRIVILEGE_MEMBERSHIP &&
            skep_principal_equal(grants.items[i]->grantee, member))
            skep_grants_add(context->arena, &shown, grants.items[i]);
    }
    if (!member.is_role)
        add_built_in_membership(context->arena, &shown, SKEP_PUBLIC_ROLE, member.name);
    if (!member.is_role &&
        skep_user_is_administrator(call->catalog->warehouse, context->settings, member.name))
        add_built_in_membership(context->arena, &shown, SKEP_ADMIN_ROLE, member.name);
    return report_grants(
        call, shown, (const char *const[]){ "role", OPTION_COLUMN, TIME_COLUMN, "grantor", NULL });
}

bool skep_run_show_principals(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    SkepArena *arena = call->context->arena;
    const SkepObject role = skep_role_object(plan->command->grant.roles.parts[0]);
    const SkepPolicy *policy = get_policy(call, error);
    if (policy == NULL || !skep_check_role_exists(arena, policy, role.name, error))
        return false;
    SkepGrantList grants = skep_policy_grants_on(policy, &role);
    SkepGrantList shown = { 0 };
    for (size_t i = 0; i < grants.n; i++) {
        if (grants.items[i]->privilege == SKEP_PRIVILEGE_MEMBERSHIP)
            skep_grants_add(arena, &shown, grants.items[i]);
    }
    if (strcmp(role.name, SKEP_ADMIN_ROLE) == 0) {
        g_auto(GStrv) users = skep_list_administrators(call->context->settings);
        for (char **user = users; *user != NULL; user++)
            add_built_in_membership(arena, &shown, role.name, skep_arena_strdup(arena, *user));
    }
    return report_grants(call, shown,
                         (const char *const[]){ "principal_name", "principal_type", OPTION_COLUMN,
                                                "grantor", "grantor_type", TIME_COLUMN, NULL });
}
