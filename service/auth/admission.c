/* admission.c - carries one decision on a caller from an event loop to a thread, and back. */
#include "service/auth/admission.h"

#include "service/auth/peer_account.h"
#include "service/background.h"
#include "service/monitor/audit.h"

#define MAX_AUDITED_NAME_BYTES 256

/* Counted, since a check may outlast the connection. While a check runs, only its thread touches
 * the question and the answer. */
struct SkepAdmission {
    SkepGatekeeper *gatekeeper;
    SkepAdmissionDecided decided;
    void *data;

    uid_t account;
    GStringChunk *strings;
    SkepCredentials credentials; /* beside a ticket, only the host */
    SkepTicket ticket;

    char *user;
    GError *refusal;
    int64_t pause; /* milliseconds before the refusal is given, or the check is tried again */

    GMutex lock;
    struct event *event; /* NULL once nobody waits */
};

static void clear_admission(gpointer data)
{
    SkepAdmission *admission = data;
    g_mutex_clear(&admission->lock);
    g_string_chunk_free(admission->strings);
    skep_ticket_clear(&admission->ticket);
    g_clear_error(&admission->refusal);
    g_free(admission->user);
}

static bool is_awaited(SkepAdmission *admission)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&admission->lock);
    return admission->event != NULL;
}

static void check(SkepAdmission *admission)
{
    const SkepGatekeeper *gatekeeper = admission->gatekeeper;
    const SkepSettings *settings = gatekeeper->service.settings;
    if (gatekeeper->proof == SKEP_PROOF_ACCOUNT) {
        admission->user = skep_accounts_find_member(admission->account, &admission->refusal);
    } else if (gatekeeper->proof == SKEP_PROOF_PASSWORD) {
        admission->user = skep_passwords_check(gatekeeper->passwords, &admission->credentials,
                                               &admission->pause, &admission->refusal);
    } else {
        admission->user = skep_tickets_check(settings, &admission->ticket,
                                             admission->credentials.host, &admission->refusal);
        if (admission->user == NULL)
            admission->pause = skep_settings_number(settings, &skep_setting_failure_delay);
    }
}

static void audit_refusal(const SkepAdmission *admission)
{
    const SkepCredentials *credentials = &admission->credentials;
    g_autofree char *name = g_strndup(credentials->user, MAX_AUDITED_NAME_BYTES);
    skep_audit("sign_in_failed", name, credentials->host, "error", admission->refusal->message);
}

static void run_check(void *data)
{
    SkepAdmission *admission = data;
    if (is_awaited(admission))
        check(admission);
    if (admission->refusal != NULL)
        audit_refusal(admission);
    g_mutex_lock(&admission->lock);
    if (admission->event != NULL)
        event_active(admission->event, EV_READ, 0);
    g_mutex_unlock(&admission->lock);
    g_atomic_rc_box_release_full(admission, clear_admission);
}

static void start_check(SkepAdmission *admission)
{
    skep_job_pool_run(admission->gatekeeper->checks, run_check, g_atomic_rc_box_acquire(admission));
}

static void on_wake_up(evutil_socket_t unused, short what, void *data)
{
    SkepAdmission *admission = data;
    if (admission->pause > 0) {
        struct timeval pause = skep_timeval_of(admission->pause);
        admission->pause = 0;
        event_add(admission->event, &pause);
    } else if (admission->user == NULL && admission->refusal == NULL) {
        start_check(admission);
    } else {
        if (admission->refusal != NULL && admission->gatekeeper->proof == SKEP_PROOF_ACCOUNT)
            g_message("Refused a connection. %s", admission->refusal->message);
        admission->decided(admission->data, admission->user, admission->refusal);
    }
}

static SkepAdmission *new_admission(SkepGatekeeper *gatekeeper)
{
    SkepAdmission *admission = g_atomic_rc_box_new0(SkepAdmission);
    admission->gatekeeper = gatekeeper;
    admission->strings = g_string_chunk_new(1);
    g_mutex_init(&admission->lock);
    return admission;
}

SkepAdmission *skep_admission_by_account(SkepGatekeeper *gatekeeper, int connection)
{
    SkepAdmission *admission = new_admission(gatekeeper);
    if (skep_peer_account(connection, &admission->account, &admission->refusal))
        admission->user =
            g_strdup(skep_accounts_find_trusted(gatekeeper->accounts, admission->account));
    return admission;
}

SkepAdmission *skep_admission_by_password(SkepGatekeeper *gatekeeper,
                                          const SkepCredentials *credentials)
{
    SkepAdmission *admission = new_admission(gatekeeper);
    GStringChunk *strings = admission->strings;
    admission->credentials = *credentials;
    admission->credentials.user = g_string_chunk_insert(strings, credentials->user);
    admission->credentials.password = g_string_chunk_insert(strings, credentials->password);
    admission->credentials.host = g_string_chunk_insert(strings, credentials->host);
    return admission;
}

SkepAdmission *skep_admission_by_ticket(SkepGatekeeper *gatekeeper, SkepKerberosUse use,
                                        const void *token, size_t length, const char *host)
{
    SkepAdmission *admission = new_admission(gatekeeper);
    admission->ticket = (SkepTicket){ use, g_bytes_new(token, length) };
    admission->credentials.host = g_string_chunk_insert(admission->strings, host);
    return admission;
}

void skep_admission_start(SkepAdmission *admission, struct event_base *base,
                          SkepAdmissionDecided decided, void *data)
{
    admission->decided = decided;
    admission->data = data;
    admission->event = event_new(base, -1, 0, on_wake_up, admission);
    event_active(admission->event, EV_READ, 0);
}

SkepTicket *skep_admission_get_ticket(SkepAdmission *admission)
{
    return &admission->ticket;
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
