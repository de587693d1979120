/* accounts.c - the Unix accounts that may use a server where nobody signs in. */
#include "service/auth/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#define GROUP_NAME "skep"
/* For an account's or a group's entry, which lists all its members. */
#define ENTRY_SIZE ((size_t) 1 << 20)
#define MAX_GROUPS 65536
#define N_TRUSTED 3

struct SkepAccounts {
    uid_t trusted[N_TRUSTED];
    char *names[N_TRUSTED];
};

static bool is_in_group(const struct passwd *account)
{
    g_autofree char *buffer = g_malloc(ENTRY_SIZE);
    struct group entry;
    struct group *group = NULL;
    getgrnam_r(GROUP_NAME, &entry, buffer, ENTRY_SIZE, &group);
    if (group == NULL)
        return false;
    g_autofree gid_t *groups = g_new(gid_t, MAX_GROUPS);
    int n_groups = MAX_GROUPS;
    if (getgrouplist(account->pw_name, account->pw_gid, groups, &n_groups) < 0)
        return false;
    for (int i = 0; i < n_groups; i++) {
        if (groups[i] == group->gr_gid)
            return true;
    }
    return false;
}

/* An account without an entry goes by its number. `is_member` may be NULL. */
static char *look_up(uid_t uid, bool *is_member)
{
    g_autofree char *buffer = g_malloc(ENTRY_SIZE);
    struct passwd entry;
    struct passwd *account = NULL;
    getpwuid_r(uid, &entry, buffer, ENTRY_SIZE, &account);
    if (is_member != NULL)
        *is_member = account != NULL && is_in_group(account);
    return account != NULL ? g_utf8_make_valid(account->pw_name, -1) : g_strdup_printf("%u", uid);
}

SkepAccounts *skep_accounts_new(void)
{
    const char *sudo_text = g_getenv("SUDO_UID");
    uid_t sudo_account = sudo_text != NULL ? g_ascii_strtoull(sudo_text, NULL, 10) : 0;
    SkepAccounts *accounts = g_new(SkepAccounts, 1);
    *accounts = (SkepAccounts){ .trusted = { geteuid(), 0, sudo_account } };
    for (size_t i = 0; i < N_TRUSTED; i++)
        accounts->names[i] = look_up(accounts->trusted[i], NULL);
    return accounts;
}

void skep_accounts_free(SkepAccounts *accounts)
{
    for (size_t i = 0; accounts != NULL && i < N_TRUSTED; i++)
        g_free(accounts->names[i]);
    g_free(accounts);
}

const char *skep_accounts_find_trusted(const SkepAccounts *accounts, uid_t account)
{
    for (size_t i = 0; i < N_TRUSTED; i++) {
        if (accounts->trusted[i] == account)
            return accounts->names[i];
    }
    return NULL;
}

char *skep_accounts_find_member(uid_t account, GError **error)
{
    bool is_member = false;
    g_autofree char *name = look_up(account, &is_member);
    if (is_member)
        return g_steal_pointer(&name);
    skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                   "The Unix account %s may not use this server. To admit it, add it to the "
                   "group " GROUP_NAME ": sudo groupadd -f " GROUP_NAME
                   " && sudo usermod -aG " GROUP_NAME " %s",
                   name, name);
    return NULL;
}
