/* admission.c - admits callers by their Unix account. */
#include "service/auth/admission.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "service/auth/peer_account.h"
#include "service/background.h"

#define GROUP_NAME "skep"
#define LOOKUP_THREADS 4
/* For an account's or a group's entry, which lists all its members. */
#define ENTRY_SIZE ((size_t) 1 << 20)
#define MAX_GROUPS 65536

const SkepSetting skep_setting_allow_unauthenticated = {
    .name = "skep.allow.unauthenticated",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether anybody who reaches a port may read and change everything. It turns off the "
           "check of the caller's Unix account, and is needed to listen beyond loopback.",
};

const SkepSetting skep_setting_authentication = {
    .name = "hive.server2.authentication",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "NONE",
    .choices = (const char *const[]){ "NONE", "NOSASL", NULL },
    .doc = "How users sign in. Under either choice the server takes clients with and without SASL "
           "PLAIN, checks no password, and admits callers by their Unix account.",
};

const SkepSetting skep_setting_use_tls = {
    .name = "hive.server2.use.SSL",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether the ports speak TLS.",
};

const SkepSetting skep_setting_authorization = {
    .name = "hive.security.authorization.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .only_default = true,
    .doc = "Whether statements need privileges.",
};

struct SkepGatekeeper {
    bool admits_everybody;
    uid_t own_account;
    uid_t sudo_account; /* root if there is none */
    GThreadPool *lookups;
};

/* Counted, since a lookup may outlast the connection. */
struct SkepAdmission {
    uid_t account;
    char *refusal;
    SkepAdmissionDecided decided;
    void *data;
    GMutex lock;
    struct event *event; /* NULL once nobody waits */
};

SkepGatekeeper *skep_gatekeeper_new(const SkepSettings *settings)
{
    SkepGatekeeper *gatekeeper = g_new0(SkepGatekeeper, 1);
    const char *sudo_account = g_getenv("SUDO_UID");
    gatekeeper->admits_everybody =
        skep_settings_boolean(settings, &skep_setting_allow_unauthenticated);
    gatekeeper->own_account = geteuid();
    gatekeeper->sudo_account = sudo_account != NULL ? g_ascii_strtoull(sudo_account, NULL, 10) : 0;
    gatekeeper->lookups = skep_job_pool_new(LOOKUP_THREADS);
    return gatekeeper;
}

void skep_gatekeeper_free(SkepGatekeeper *gatekeeper)
{
    if (gatekeeper == NULL)
        return;
    skep_job_pool_free(gatekeeper->lookups);
    g_free(gatekeeper);
}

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

/* NULL for a member of the group. */
static char *refusal_for(uid_t uid)
{
    g_autofree char *buffer = g_malloc(ENTRY_SIZE);
    struct passwd entry;
    struct passwd *account = NULL;
    getpwuid_r(uid, &entry, buffer, ENTRY_SIZE, &account);
    if (account != NULL && is_in_group(account))
        return NULL;
    g_autofree char *name =
        account != NULL ? g_utf8_make_valid(account->pw_name, -1) : g_strdup_printf("%u", uid);
    return g_strdup_printf("The Unix account %s may not use this server. To admit it, add it to "
                           "the group " GROUP_NAME ": sudo groupadd -f " GROUP_NAME
                           " && sudo usermod -aG " GROUP_NAME " %s",
                           name, name);
}

static void clear_admission(gpointer data)
{
    SkepAdmission *admission = data;
    g_mutex_clear(&admission->lock);
    g_free(admission->refusal);
}

static void look_up(void *data)
{
    SkepAdmission *admission = data;
    admission->refusal = refusal_for(admission->account);
    g_mutex_lock(&admission->lock);
    if (admission->event != NULL)
        event_active(admission->event, EV_READ, 0);
    g_mutex_unlock(&admission->lock);
    g_atomic_rc_box_release_full(admission, clear_admission);
}

static void on_decided(evutil_socket_t unused, short what, void *data)
{
    SkepAdmission *admission = data;
    if (admission->refusal != NULL)
        g_message("Refused a connection. %s", admission->refusal);
    admission->decided(admission->data, admission->refusal);
}

static bool needs_lookup(const SkepGatekeeper *gatekeeper, SkepAdmission *admission, int connection)
{
    if (gatekeeper->admits_everybody)
        return false;
    g_autoptr(GError) error = NULL;
    if (!skep_peer_account(connection, &admission->account, &error)) {
        admission->refusal = g_strdup(error->message);
        return false;
    }
    uid_t account = admission->account;
    return account != 0 && account != gatekeeper->own_account &&
           account != gatekeeper->sudo_account;
}

SkepAdmission *skep_admission_new(SkepGatekeeper *gatekeeper, struct event_base *base,
                                  int connection, SkepAdmissionDecided decided, void *data)
{
    SkepAdmission *admission = g_atomic_rc_box_new0(SkepAdmission);
    admission->decided = decided;
    admission->data = data;
    g_mutex_init(&admission->lock);
    admission->event = event_new(base, -1, 0, on_decided, admission);
    if (needs_lookup(gatekeeper, admission, connection))
        skep_job_pool_run(gatekeeper->lookups, look_up, g_atomic_rc_box_acquire(admission));
    else
        event_active(admission->event, EV_READ, 0);
    return admission;
}

void skep_admission_free(SkepAdmission *admission)
{
    if (admission == NULL)
        return;
    g_mutex_lock(&admission->lock);
    g_clear_pointer(&admission->event, event_free);
    g_mutex_unlock(&admission->lock);
    g_atomic_rc_box_release_full(admission, clear_admission);
}
