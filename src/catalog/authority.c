/* authority.c - what an actor holds of an object, and the checks that follow from that. */
#include "catalog/actor.h"

static const SkepHolding everything = { SKEP_MAY_ANYTHING, SKEP_MAY_ANYTHING };

/* Hive gives its default database to `public`, meaning only that all may create tables there. */
static SkepHolding direct_holding(const SkepActor *actor, const SkepObject *object)
{
    SkepHolding holding = skep_holders_holding(actor->holders, object);
    if (!skep_principal_equal(object->owner, skep_role(SKEP_PUBLIC_ROLE)))
        return skep_holders_include(actor->holders, object->owner) ? everything : holding;
    if (object->kind == SKEP_OBJECT_DATABASE)
        holding.held |= SKEP_MAY(CREATE);
    return holding;
}

static const SkepHolding *database_holding(SkepActor *actor, const char *name, GError **error)
{
    SkepArena *arena = actor->context->arena;
    if (actor->databases == NULL)
        actor->databases = skep_arena_own(arena, g_hash_table_new(g_str_hash, g_str_equal),
                                          (GDestroyNotify) g_hash_table_unref);
    SkepHolding *holding = g_hash_table_lookup(actor->databases, name);
    const SkepDatabase *database = NULL;
    if (holding != NULL)
        return holding;
    if (!skep_warehouse_find_database(actor->catalog->warehouse, arena, name, &database, error))
        return NULL;
    holding = skep_new(arena, SkepHolding);
    if (database != NULL) {
        const SkepObject object = skep_database_object(database);
        *holding = direct_holding(actor, &object);
    }
    g_hash_table_insert(actor->databases, (char *) name, holding);
    return holding;
}

static bool is_in_session(const SkepObject *object)
{
    return object->database == NULL &&
           (object->kind == SKEP_OBJECT_TABLE || object->kind == SKEP_OBJECT_FUNCTION);
}

bool skep_actor_holding(SkepActor *actor, const SkepObject *object, SkepPrivileges enough,
                        SkepHolding *holding, GError **error)
{
    *holding = actor->is_administrator || is_in_session(object) ? everything
                                                                : direct_holding(actor, object);
    if (object->kind != SKEP_OBJECT_TABLE || (enough & ~holding->held) == 0)
        return true;
    const SkepHolding *inherited = database_holding(actor, object->database, error);
    if (inherited == NULL)
        return false;
    holding->held |= inherited->held & skep_privileges_on(SKEP_OBJECT_TABLE);
    holding->grantable |= inherited->grantable & skep_privileges_on(SKEP_OBJECT_TABLE);
    return true;
}

typedef bool ActorCheck(SkepActor *actor, const SkepObject *object, SkepPrivileges needed,
                        GError **error);

static bool check_actors(SkepSessionCatalog *catalog, SkepContext *context, ActorCheck *check,
                         const SkepObject *object, SkepPrivileges needed, GError **error)
{
    if (!catalog->warehouse->checks_privileges)
        return true;
    SkepActor *actor = skep_actor_get(catalog, context, error);
    if (actor == NULL)
        return false;
    for (; actor != NULL; actor = actor->caller) {
        if (!actor->is_administrator && !check(actor, object, needed, error))
            return false;
    }
    return true;
}

static bool check_held(SkepActor *actor, const SkepObject *object, SkepPrivileges needed,
                       GError **error)
{
    SkepArena *arena = actor->context->arena;
    SkepHolding holding;
    if (!skep_actor_holding(actor, object, needed, &holding, error))
        return false;
    SkepPrivileges missing = needed & ~holding.held;
    if (missing & SKEP_MAY(OWNERSHIP))
        return skep_actor_refuse(actor, error, "does not own %s.",
                                 skep_object_quote(arena, object));
    return missing == 0 || skep_actor_refuse(actor, error, "lacks the privilege %s on %s.",
                                             skep_privileges_text(arena, missing),
                                             skep_object_quote(arena, object));
}

bool skep_authorize(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                    SkepPrivileges needed, GError **error)
{
    return check_actors(catalog, context, check_held, &object, needed, error);
}

static bool check_grantable(SkepActor *actor, const SkepObject *object, SkepPrivileges needed,
                            GError **error)
{
    SkepArena *arena = actor->context->arena;
    SkepHolding holding;
    if (!skep_actor_holding(actor, object, SKEP_MAY_ANYTHING, &holding, error))
        return false;
    SkepPrivileges missing = needed & ~holding.grantable;
    if (missing & SKEP_MAY(MEMBERSHIP))
        return skep_actor_refuse(actor, error, "lacks the ADMIN OPTION for %s.",
                                 skep_object_quote(arena, object));
    return missing == 0 || skep_actor_refuse(actor, error, "lacks the GRANT OPTION for %s on %s.",
                                             skep_privileges_text(arena, missing),
                                             skep_object_quote(arena, object));
}

bool skep_authorize_granting(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                             SkepPrivileges needed, GError **error)
{
    return check_actors(catalog, context, check_grantable, &object, needed, error);
}

static bool check_in_charge(SkepActor *actor, const SkepObject *object, SkepPrivileges needed,
                            GError **error)
{
    if (object->kind == SKEP_OBJECT_TABLE && !is_in_session(object)) {
        const SkepHolding *of_database = database_holding(actor, object->database, error);
        if (of_database == NULL || (of_database->held & needed) != 0)
            return of_database != NULL;
    }
    return check_held(actor, object, needed, error);
}

bool skep_authorize_charge(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                           GError **error)
{
    return check_actors(catalog, context, check_in_charge, &object, SKEP_MAY(OWNERSHIP), error);
}

bool skep_authorize_administrator(SkepSessionCatalog *catalog, SkepContext *context, GError **error)
{
    if (skep_is_administrator(catalog, context))
        return true;
    const SkepActor user = { .principal = { context->user } };
    if (skep_user_is_administrator(catalog->warehouse, context->settings, context->user))
        return skep_actor_refuse(&user, error, "has to SET ROLE " SKEP_ADMIN_ROLE " first.");
    return skep_actor_refuse(&user, error, "is not an administrator. %s names those who are.",
                             skep_setting_administrators.name);
}

bool skep_authorize_cluster(SkepSessionCatalog *catalog, SkepContext *context, GError **error)
{
    return skep_authorize(catalog, context, SKEP_SERVER_OBJECT, SKEP_MAY(CLUSTER), error);
}

static bool holds_table_in(const SkepActor *actor, const char *database, bool *holds,
                           GError **error)
{
    SkepExternalCatalog *external = actor->catalog->warehouse->external;
    for (size_t i = 0; i < actor->holders.n && !*holds; i++) {
        SkepGrantList grants = actor->holders.items[i]->grants[SKEP_OBJECT_TABLE];
        for (size_t j = 0; j < grants.n && !*holds; j++)
            *holds = strcmp(grants.items[j]->object.database, database) == 0;
    }
    for (size_t i = 0; i < actor->holders.n && !*holds; i++) {
        SkepPrincipal owner = actor->holders.items[i]->principal;
        if (!skep_principal_equal(owner, skep_role(SKEP_PUBLIC_ROLE)) &&
            !external->owns_table(external, database, owner.name, owner.is_role, holds, error))
            return false;
    }
    return true;
}

static bool sees_database(SkepActor *actor, const char *name, bool *seen, GError **error)
{
    *seen = strcmp(name, SKEP_DEFAULT_DATABASE) == 0; /* sessions start in it */
    const SkepHolding *holding = *seen ? &everything : database_holding(actor, name, error);
    *seen = holding != NULL && holding->held != 0;
    return holding != NULL && holds_table_in(actor, name, seen, error);
}

static bool check_seen(SkepActor *actor, const SkepObject *object, SkepPrivileges needed,
                       GError **error)
{
    SkepHolding holding = { 0 };
    if (object->kind != SKEP_OBJECT_DATABASE &&
        !skep_actor_holding(actor, object, needed, &holding, error))
        return false;
    bool seen = holding.held != 0;
    if (!seen && object->kind != SKEP_OBJECT_TABLE &&
        !sees_database(actor, object->database, &seen, error))
        return false;
    return seen || skep_actor_refuse(actor, error, "has no privilege on %s.",
                                     skep_object_quote(actor->context->arena, object));
}

bool skep_authorize_seeing(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                           GError **error)
{
    return check_actors(catalog, context, check_seen, &object, SKEP_MAY(SELECT), error);
}

bool skep_may_see(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object, bool *seen,
                  GError **error)
{
    g_autoptr(GError) failure = NULL;
    *seen = skep_authorize_seeing(catalog, context, object, &failure);
    if (*seen || g_error_matches(failure, SKEP_ERROR, SKEP_ERROR_INSUFFICIENT_PERMISSIONS))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
