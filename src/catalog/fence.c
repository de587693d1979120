/* fence.c - which files an actor may reach by their paths.
 *
 * That takes a grant on a folder around them. The files of a table or a database are reserved even
 * so: reading them takes SELECT on it, and changing them its ownership. The warehouse and staging
 * folders are closed. The fence guards a copy of the file system, so it judges whatever a glob, a
 * link or a descent comes to. Once built it is only read, by any thread. */
#include "catalog/actor.h"
#include "storage/fs/guard.h"
#include "storage/fs/links.h"
#include "storage/fs/path.h"

#define WILDCARDS "*?[{\\"

typedef struct {
    const char *path;    /* without links */
    SkepPrivileges left; /* to the actor */
} Reserve;

struct SkepFence {
    const SkepActor *actor;
    const SkepFence *next; /* that of a function's caller */
    Reserve *reserves;
    size_t n_reserves;
};

static bool overlap(const char *a, const char *b)
{
    return skep_path_is_within(a, b) || skep_path_is_within(b, a);
}

/* A NULL path is near any. */
static bool is_near_a_grant(const SkepActor *actor, const char *path)
{
    for (size_t i = 0; i < actor->holders.n; i++) {
        SkepGrantList grants = actor->holders.items[i]->grants[SKEP_OBJECT_PATH];
        for (size_t j = 0; j < grants.n; j++) {
            if (path == NULL || overlap(path, grants.items[j]->object.name))
                return true;
        }
    }
    return false;
}

/* All that a location's wildcards could match lies under this. */
static const char *plain_folder(SkepArena *arena, const char *location)
{
    size_t length = strcspn(location, WILDCARDS);
    if (location[length] == '\0')
        return location;
    const char *slash = memrchr(location, '/', length);
    return skep_arena_strndup(arena, location, MAX((size_t) (slash - location), 1));
}

/* Nothing is left of one that was dropped a moment ago. */
static bool find_what_is_left(SkepActor *actor, const SkepLocation *location, SkepPrivileges *left,
                              GError **error)
{
    SkepExternalCatalog *external = actor->catalog->warehouse->external;
    SkepArena *arena = actor->context->arena;
    const SkepTable *table = NULL;
    const SkepDatabase *database = NULL;
    if (location->table != NULL
            ? !external->get_table(external, arena, location->database, location->table, &table,
                                   error)
            : !external->get_database(external, arena, location->database, &database, error))
        return false;
    if (table == NULL && database == NULL)
        return true;
    const SkepObject object = table ? skep_table_object(table) : skep_database_object(database);
    SkepHolding holding;
    if (!skep_actor_holding(actor, &object, SKEP_MAY(SELECT), &holding, error))
        return false;
    *left = holding.held & SKEP_MAY(OWNERSHIP) ? holding.held : holding.held & SKEP_MAY(SELECT);
    return true;
}

static Reserve *add_reserve(SkepArena *arena, SkepFence *fence, const char *path)
{
    fence->reserves =
        skep_arena_grow_array(arena, fence->reserves, fence->n_reserves, sizeof(Reserve));
    fence->reserves[fence->n_reserves] = (Reserve){ path };
    return &fence->reserves[fence->n_reserves++];
}

static bool add_reserves(SkepActor *actor, SkepFence *fence, GError **error)
{
    SkepWarehouse *warehouse = actor->catalog->warehouse;
    SkepArena *arena = actor->context->arena;
    SkepLocationList locations = { 0 };
    add_reserve(arena, fence, warehouse->location);
    if (is_near_a_grant(actor, NULL) &&
        !warehouse->external->list_locations(warehouse->external, arena, warehouse->location,
                                             &locations, error))
        return false;
    for (size_t i = 0; i < locations.n; i++) {
        const char *path = skep_path_resolve(arena, plain_folder(arena, locations.items[i].path));
        if (is_near_a_grant(actor, path) &&
            !find_what_is_left(actor, &locations.items[i], &add_reserve(arena, fence, path)->left,
                               error))
            return false;
    }
    return true;
}

/* Sets *fence to NULL if neither the actor nor a caller needs one. */
static bool get_fence(SkepActor *actor, const SkepFence **fence, GError **error)
{
    *fence = actor == NULL ? NULL : actor->fence;
    if (actor == NULL || *fence != NULL)
        return true;
    if (!get_fence(actor->caller, fence, error))
        return false;
    if (actor->is_administrator)
        return true;
    SkepFence *own = skep_new(actor->context->arena, SkepFence);
    *own = (SkepFence){ actor, *fence };
    if (!add_reserves(actor, own, error))
        return false;
    *fence = actor->fence = own;
    return true;
}

static bool find_fence(SkepSessionCatalog *catalog, SkepContext *context, const SkepFence **fence,
                       GError **error)
{
    *fence = NULL;
    if (!catalog->warehouse->checks_privileges)
        return true;
    SkepActor *actor = skep_actor_get(catalog, context, error);
    return actor != NULL && get_fence(actor, fence, error);
}

static bool is_reserved(const SkepFence *fence, const char *real, SkepPrivileges needed)
{
    /* Reading a folder only lists it, while a change may take all that is under it along. */
    bool only_reads = needed == SKEP_MAY(SELECT);
    for (size_t i = 0; i < fence->n_reserves; i++) {
        const Reserve *reserve = &fence->reserves[i];
        if ((needed & ~reserve->left) != 0 &&
            (only_reads ? skep_path_is_within(real, reserve->path) : overlap(real, reserve->path)))
            return true;
    }
    return strstr(real, "/" SKEP_STAGING_PREFIX) != NULL;
}

/* Messages have `path`, as the user wrote it, and not where it leads. */
static bool check_path(const SkepFence *fence, const char *real, const char *path,
                       SkepPrivileges needed, GError **error)
{
    for (; fence != NULL; fence = fence->next) {
        const SkepObject object = skep_path_object(real);
        SkepPrivileges missing =
            needed & ~skep_holders_holding(fence->actor->holders, &object).held;
        if (missing != 0) {
            g_autoptr(SkepArena) arena = skep_arena_new(NULL);
            return skep_actor_refuse(fence->actor, error, "lacks the privilege %s on the path %s.",
                                     skep_privileges_text(arena, missing), path);
        }
        if (is_reserved(fence, real, needed))
            return skep_actor_refuse(fence->actor, error,
                                     "cannot use the path %s, as files there belong to the "
                                     "warehouse, or to another's table or database.",
                                     path);
    }
    return true;
}

static bool admits(const void *fence, const char *real, const char *path, SkepAccess access,
                   GError **error)
{
    static const SkepPrivileges needs[] = {
        [SKEP_ACCESS_READ] = SKEP_MAY(SELECT),
        [SKEP_ACCESS_CREATE] = SKEP_MAY(INSERT),
        [SKEP_ACCESS_REMOVE] = SKEP_MAY(DELETE),
    };
    return check_path(fence, real, path, needs[access], error);
}

SkepFileSystem *skep_authorized_fs(SkepSessionCatalog *catalog, SkepContext *context,
                                   GError **error)
{
    SkepFileSystem *fs = catalog->warehouse->fs;
    const SkepFence *fence = NULL;
    if (!find_fence(catalog, context, &fence, error))
        return NULL;
    return fence == NULL ? fs : skep_fs_guarded(fs, context->arena, (SkepGuard){ admits, fence });
}

bool skep_authorize_folder(SkepSessionCatalog *catalog, SkepContext *context, const char *folder,
                           SkepPrivileges needed, GError **error)
{
    const SkepFence *fence = NULL;
    if (!find_fence(catalog, context, &fence, error))
        return false;
    if (fence == NULL)
        return true;
    /* Braces can spell `..`, and so lead anywhere. */
    if (strpbrk(folder, WILDCARDS) != NULL)
        return skep_actor_refuse(fence->actor, error,
                                 "cannot give a location with wildcards, such as %s. A view can "
                                 "read them.",
                                 folder);
    return check_path(fence, skep_path_resolve(context->arena, folder), folder, needed, error);
}
