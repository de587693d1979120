/* authority.h - who a statement acts for, and what they may do. docs/privileges.md has the rules.
 *
 * The user is context->user. A refusal is SKEP_ERROR_INSUFFICIENT_PERMISSIONS. Where nobody signs
 * in, everybody is an administrator. */
#pragma once

#include "catalog/session_catalog.h"

/* Whether hive.users.in.admin.role in these settings makes the user one. It does not block. */
bool skep_user_is_administrator(const SkepWarehouse *warehouse, const SkepSettings *settings,
                                const char *user);
/* The same for a statement's user, unless SET ROLE has put that aside. It does not block. */
bool skep_is_administrator(SkepSessionCatalog *catalog, SkepContext *context);

/* Whether a statement that could not be analyzed, and so not checked, may go to a cluster. */
bool skep_authorize_cluster(SkepSessionCatalog *catalog, SkepContext *context, GError **error);
