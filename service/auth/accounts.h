/* accounts.h - the Unix accounts that may use a server where nobody signs in: its own, root, the
 * one that started it through sudo, and the members of the group `skep`. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

typedef struct SkepAccounts SkepAccounts;

SkepAccounts *skep_accounts_new(void);
void skep_accounts_free(SkepAccounts *accounts);

/* Lends the name of one of the first three; NULL for any other account. It does not block. */
const char *skep_accounts_find_trusted(const SkepAccounts *accounts, uid_t account);
/* The name of a member of the group, which the caller frees. It may ask a directory server. */
char *skep_accounts_find_member(uid_t account, GError **error);
