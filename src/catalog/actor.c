/* actor.c - who a statement acts for: its user, or the owner of a view or a function. */
#include "catalog/actor.h"

#include "base/lists.h"
#include "catalog/statement.h"

const SkepSetting skep_setting_administrators = {
    .name = "hive.users.in.admin.role",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "",
    .doc = "The users who may do everything, with commas between. Where privileges are not "
           "checked, everybody may.",
};

const SkepSetting skep_setting_authorization = {
    .name = "hive.security.authorization.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether statements need privileges even though nobody signs in. Where users sign in, "
           "they always do.",
};

GStrv skep_list_administrators(const SkepSettings *settings)
{
    return skep_list_split(skep_settings_text(settings, &skep_setting_administrators), ",");
}

bool skep_user_is_administrator(const SkepWarehouse *warehouse, const SkepSettings *settings,
                                const char *user)
{
    if (!warehouse->checks_privileges)
        return true;
    g_auto(GStrv) names = skep_list_administrators(settings);
    return g_strv_contains((const char *const *) names, user);
}

void skep_session_catalog_set_role(SkepSessionCatalog *catalog, const char *role)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    g_free(catalog->role);
    catalog->role = g_strdup(role);
}

static const char *session_role(SkepSessionCatalog *catalog, SkepArena *arena)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    return skep_arena_strdup(arena, catalog->role);
}

bool skep_is_administrator(SkepSessionCatalog *catalog, SkepContext *context)
{
    if (!catalog->warehouse->checks_privileges)
        return true;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&catalog->mutex);
    return (catalog->role == NULL || strcmp(catalog->role, SKEP_ADMIN_ROLE) == 0) &&
           skep_user_is_administrator(catalog->warehouse, context->settings, context->user);
}

static SkepHolderList holders_of(SkepArena *arena, const SkepPolicy *policy,
                                 SkepPrincipal principal)
{
    SkepHolderList holders = { 0 };
    skep_holders_add_with_roles(arena, &holders, policy, principal);
    skep_holders_add_with_roles(arena, &holders, policy, skep_role(SKEP_PUBLIC_ROLE));
    return holders;
}

SkepHolderList skep_user_holders(SkepArena *arena, const SkepPolicy *policy, const char *user)
{
    return holders_of(arena, policy, (SkepPrincipal){ user });
}

/* A role that was set counts only while the user still belongs to it. */
SkepHolderList skep_current_holders(SkepSessionCatalog *catalog, SkepContext *context,
                                    const SkepPolicy *policy)
{
    SkepArena *arena = context->arena;
    SkepHolderList all = skep_user_holders(arena, policy, context->user);
    const char *role = session_role(catalog, arena);
    if (role == NULL)
        return all;
    bool belongs = skep_holders_include(all, skep_role(role));
    SkepHolderList current =
        holders_of(arena, policy, skep_role(belongs ? role : SKEP_PUBLIC_ROLE));
    skep_holders_add(arena, &current, policy, (SkepPrincipal){ context->user });
    return current;
}

/* The draft's policy may be NULL. */
static SkepActor *actor_new(SkepActor draft, GError **error)
{
    SkepArena *arena = draft.context->arena;
    if (!draft.is_administrator) {
        if (draft.policy == NULL)
            draft.policy = skep_policy_get(draft.catalog->warehouse, arena, error);
        if (draft.policy == NULL)
            return NULL;
        draft.holders = draft.definition.name == NULL
                            ? skep_current_holders(draft.catalog, draft.context, draft.policy)
                            : holders_of(arena, draft.policy, draft.principal);
    }
    return skep_arena_copy(arena, &draft, sizeof draft);
}

SkepActor *skep_actor_get(SkepSessionCatalog *catalog, SkepContext *context, GError **error)
{
    SkepActor **place = skep_statement_actor(skep_statement_get(catalog, context));
    if (*place == NULL)
        *place =
            actor_new((SkepActor){ catalog, context, .principal = { context->user },
                                   .is_administrator = skep_is_administrator(catalog, context) },
                      error);
    return *place;
}

bool skep_act_for_owner(SkepSessionCatalog *catalog, SkepContext *context, SkepObject definition,
                        SkepActor **former, GError **error)
{
    *former = NULL;
    if (!catalog->warehouse->checks_privileges || definition.database == NULL)
        return true;
    SkepActor *present = skep_actor_get(catalog, context, error);
    if (present == NULL)
        return false;
    SkepPrincipal owner = definition.owner;
    if (owner.name == NULL)
        owner = skep_role(SKEP_PUBLIC_ROLE);
    SkepActor draft = {
        .catalog = catalog,
        .context = context,
        .principal = owner,
        .definition = definition,
        .caller = definition.kind == SKEP_OBJECT_FUNCTION ? present : NULL,
        .is_administrator = owner.is_role ? strcmp(owner.name, SKEP_ADMIN_ROLE) == 0
                                          : skep_user_is_administrator(
                                                catalog->warehouse, context->settings, owner.name),
        .policy = present->policy,
    };
    SkepActor *actor = actor_new(draft, error);
    if (actor == NULL)
        return false;
    *skep_statement_actor(skep_statement_get(catalog, context)) = actor;
    *former = present;
    return true;
}

bool skep_acts_for_owner(SkepSessionCatalog *catalog, SkepContext *context)
{
    const SkepActor *actor = *skep_statement_actor(skep_statement_get(catalog, context));
    return actor != NULL && actor->definition.name != NULL;
}

void skep_act_as_before(SkepSessionCatalog *catalog, SkepContext *context, SkepActor *former,
                        GError **error)
{
    if (former == NULL)
        return;
    SkepActor **place = skep_statement_actor(skep_statement_get(catalog, context));
    const SkepObject *definition = &(*place)->definition;
    *place = former;
    if (error == NULL || *error == NULL || definition->kind != SKEP_OBJECT_TABLE ||
        skep_authorize(catalog, context, *definition, SKEP_MAY(OWNERSHIP), NULL))
        return;
    /* Those of SQLSTATE class 42 are about names, and suggest others. */
    SkepCondition condition = (*error)->code;
    if (!g_str_has_prefix(skep_error_sqlstate(*error), "42"))
        return;
    g_clear_error(error);
    skep_error_set(error, condition, SKEP_NO_SPAN,
                   "The query of the view %s.%s fails with its owner's rights. Its owner or an "
                   "administrator sees why, by reading it.",
                   skep_identifier_quote(context->arena, definition->database),
                   skep_identifier_quote(context->arena, definition->name));
}

bool skep_actor_refuse(const SkepActor *actor, GError **error, const char *complaint, ...)
{
    va_list arguments;
    va_start(arguments, complaint);
    g_autofree char *text = g_strdup_vprintf(complaint, arguments);
    va_end(arguments);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    const char *who = skep_principal_quote(arena, actor->principal);
    if (actor->definition.name != NULL)
        who = skep_arena_printf(arena, "%s, who owns %s,", who,
                                skep_object_quote(arena, &actor->definition));
    return skep_fail(error, SKEP_ERROR_INSUFFICIENT_PERMISSIONS, "Permission denied: the %s %s",
                     who, text);
}
