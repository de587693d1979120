/* policy.h - all roles and grants as of one moment, indexed for checks.
 *
 * A policy is immutable, and statements share it until the catalog's grants change. Roles are kept
 * as grants: one exists while `admin` has OWNERSHIP of it, and its members have MEMBERSHIP. */
#pragma once

#include "catalog/grant.h"
#include "catalog/transaction.h"

typedef struct {
    const SkepGrant **items;
    size_t n;
} SkepGrantList;

void skep_grants_add(SkepArena *arena, SkepGrantList *list, const SkepGrant *grant);

/* What a principal has of one object. */
typedef struct {
    SkepPrivileges held;
    SkepPrivileges grantable;
} SkepHolding;

/* What was granted to one principal itself. */
typedef struct {
    SkepPrincipal principal;
    SkepGrantList grants[SKEP_N_OBJECT_KINDS]; /* by the kind of their object */
    GHashTable *holdings;                      /* by SkepObject; NULL if there are none */
} SkepHolder;

typedef struct {
    const SkepHolder **items;
    size_t n;
} SkepHolderList;

/* The present one, which lasts as long as the arena. It may block. */
const SkepPolicy *skep_policy_get(SkepWarehouse *warehouse, SkepArena *arena, GError **error);
void skep_policy_release(SkepPolicy *policy);

SkepGrantList skep_policy_grants(const SkepPolicy *policy);
SkepGrantList skep_policy_grants_on(const SkepPolicy *policy, const SkepObject *object);
/* The grant of the same privilege on the same object to the same grantee, or NULL. */
const SkepGrant *skep_policy_find(const SkepPolicy *policy, const SkepGrant *like);
/* `admin` and `public` always exist. */
bool skep_policy_has_role(const SkepPolicy *policy, const char *role);

/* Adds the principal, if it is not there yet. */
void skep_holders_add(SkepArena *arena, SkepHolderList *holders, const SkepPolicy *policy,
                      SkepPrincipal principal);
/* And the roles that it was granted, however indirectly. */
void skep_holders_add_with_roles(SkepArena *arena, SkepHolderList *holders,
                                 const SkepPolicy *policy, SkepPrincipal principal);
bool skep_holders_include(SkepHolderList holders, SkepPrincipal principal);
/* What they were granted on just this object or, for a path, on a folder around it. */
SkepHolding skep_holders_holding(SkepHolderList holders, const SkepObject *object);

void skep_transaction_put_grant(SkepTransaction *transaction, const SkepGrant *grant);
void skep_transaction_drop_grant(SkepTransaction *transaction, const SkepGrant *grant);
/* Adds the changes by which grants follow what the transaction renames, replaces and drops. */
bool skep_transaction_follow_grants(SkepTransaction *transaction, GError **error);
