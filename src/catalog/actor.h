/* actor.h - the principal that a statement acts for, with its roles; for the code that checks and
 * shows privileges. */
#pragma once

#include "catalog/authority.h"
#include "catalog/policy.h"

typedef struct SkepFence SkepFence; /* see catalog/fence.c */

struct SkepActor {
    SkepSessionCatalog *catalog;
    SkepContext *context;
    SkepPrincipal principal;
    SkepObject definition; /* the view or function whose owner it is; for the user, all zero */
    SkepActor *caller;     /* of a function: it needs the same privileges */

    bool is_administrator; /* if so, what follows is empty */
    const SkepPolicy *policy;
    SkepHolderList holders; /* the principal, its current roles and `public` */
    GHashTable *databases;  /* SkepHoldings by name; made on first use */
    const SkepFence *fence; /* likewise */
};

/* NULL on failure. */
SkepActor *skep_actor_get(SkepSessionCatalog *catalog, SkepContext *context, GError **error);
/* All that the user could act as, whatever SET ROLE says. */
SkepHolderList skep_user_holders(SkepArena *arena, const SkepPolicy *policy, const char *user);
/* Those of them that SET ROLE leaves. */
SkepHolderList skep_current_holders(SkepSessionCatalog *catalog, SkepContext *context,
                                    const SkepPolicy *policy);
GStrv skep_list_administrators(const SkepSettings *settings);

/* What it has by grants and ownership, leaving out its caller. It stops looking once it has found
 * all of `enough`. */
bool skep_actor_holding(SkepActor *actor, const SkepObject *object, SkepPrivileges enough,
                        SkepHolding *holding, GError **error);
/* Fails with "The user `x` <complaint>". It is safe from any thread. */
bool skep_actor_refuse(const SkepActor *actor, GError **error, const char *complaint, ...)
    G_GNUC_PRINTF(3, 4);

/* For SET ROLE: NULL means all the user's roles, and `public` none but that. */
void skep_session_catalog_set_role(SkepSessionCatalog *catalog, const char *role);
