/* privileges.h - the check of an analyzed plan against privileges, and what the statements about
 * privileges share. */
#pragma once

#include "catalog/actor.h"
#include "commands/handlers.h"

/* Every analyzed plan passes through it: a statement's, and that of each view and function. */
bool skep_check_privileges(SkepSessionCatalog *catalog, SkepContext *context, const SkepPlan *plan,
                           GError **error);

/* What follows ON. */
bool skep_find_granted_object(SkepSessionCatalog *catalog, SkepContext *context,
                              const SkepCommand *command, SkepObject *object, GError **error);
/* Fails for a role that does not exist. A bare name is a role's if there is one. */
bool skep_find_principal(SkepArena *arena, const SkepPolicy *policy, SkepWrittenPrincipal written,
                         SkepPrincipal *principal, GError **error);
bool skep_check_role_exists(SkepArena *arena, const SkepPolicy *policy, const char *role,
                            GError **error);
/* Locks the transaction against all other changes to grants, and gives them as they then are. */
const SkepPolicy *skep_lock_grants(SkepTransaction *transaction, GError **error);
