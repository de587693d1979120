/* authority.h - who a statement acts for, and what they may do. docs/privileges.md has the rules.
 *
 * A statement acts for context->user, and for an owner while the text of a view or a function is
 * analyzed. It sees grants as they were at its first check. A refusal is
 * SKEP_ERROR_INSUFFICIENT_PERMISSIONS. Where privileges are not checked, everybody is an
 * administrator. Calls belong to the statement's thread and may block, unless they say otherwise.
 */
#pragma once

#include "catalog/grant.h"
#include "catalog/session_catalog.h"

extern const SkepSetting skep_setting_administrators;
extern const SkepSetting skep_setting_authorization;

/* Whether hive.users.in.admin.role in these settings makes the user one. It does not block. */
bool skep_user_is_administrator(const SkepWarehouse *warehouse, const SkepSettings *settings,
                                const char *user);
/* The same for a statement's user, unless SET ROLE has put that aside. It does not block. */
bool skep_is_administrator(SkepSessionCatalog *catalog, SkepContext *context);

/* Fails unless all these privileges are held. */
bool skep_authorize(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                    SkepPrivileges needed, GError **error);
/* Fails unless they may be granted to others. */
bool skep_authorize_granting(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                             SkepPrivileges needed, GError **error);
/* Fails unless it or its database is owned, so that it may be dropped and any grant on it revoked.
 */
bool skep_authorize_charge(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                           GError **error);
bool skep_authorize_administrator(SkepSessionCatalog *catalog, SkepContext *context,
                                  GError **error);
/* Whether a statement that could not be analyzed, and so not checked, may go to a cluster. */
bool skep_authorize_cluster(SkepSessionCatalog *catalog, SkepContext *context, GError **error);

/* A table is seen with any privilege on it. A database, with its functions, is seen with any on it
 * or on a table in it. */
bool skep_may_see(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object, bool *seen,
                  GError **error);
bool skep_authorize_seeing(SkepSessionCatalog *catalog, SkepContext *context, SkepObject object,
                           GError **error);

/* The file system as far as grants on paths open it, for as long as the statement. */
SkepFileSystem *skep_authorized_fs(SkepSessionCatalog *catalog, SkepContext *context,
                                   GError **error);
/* For a statement that changes or takes over all that lies under a normalized path. */
bool skep_authorize_folder(SkepSessionCatalog *catalog, SkepContext *context, const char *folder,
                           SkepPrivileges needed, GError **error);

typedef struct SkepActor SkepActor;

/* Makes the statement act for the owner of a view, or for both its present actor and the owner of
 * a function. *former is for skep_act_as_before(), and is NULL if nothing changed. */
bool skep_act_for_owner(SkepSessionCatalog *catalog, SkepContext *context, SkepObject definition,
                        SkepActor **former, GError **error);
bool skep_acts_for_owner(SkepSessionCatalog *catalog, SkepContext *context);
/* A failure meanwhile may tell what only the owner may know. If so, *error loses its message. */
void skep_act_as_before(SkepSessionCatalog *catalog, SkepContext *context, SkepActor *former,
                        GError **error);
