/* passwords.c - checks passwords by one method, and slows down and logs those who guess.
 *
 * A late refusal alone slows nobody: a guesser takes silence for no, and hangs up. So a failure
 * also holds back the next checks from its address, right or wrong: for the whole delay if they
 * name the same user, and for a part of it if they name another. No account is ever locked, which
 * would let a stranger shut its owner out from everywhere. */
#include "service/auth/passwords.h"

#include "service/auth/password_file.h"
#include "service/auth/signer.h"
#include "service/background.h"

#define FAILURES_OF_HOST_PER_DELAY 10
#define MAX_SHOWN_NAME_LENGTH 256

const SkepSetting skep_setting_failure_delay = {
    .name = "skep.authentication.failureDelay",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .reloads = true,
    .default_value = "1s",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long a failed sign-in waits for its refusal, and holds back the next for that user "
           "from that address.",
};

const SkepSetting skep_setting_password_memory = {
    .name = "skep.authentication.cacheTime",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "60s",
    .maximum = INT32_MAX,
    .doc = "How long a right password is taken over HTTP without another check. Some clients send "
           "theirs with every call.",
};

typedef struct {
    int64_t until; /* monotonic milliseconds */
    char user[];   /* of a success */
} Note;

struct SkepPasswords {
    const SkepPasswordMethod *method;
    const SkepSettings *settings;
    SkepSigner signer;
    GMutex lock;
    GHashTable *penalties; /* Notes by address, and by address and user */
    GHashTable *successes; /* Notes by the signature of the credentials */
};

SkepPasswords *skep_passwords_new(const SkepPasswordMethod *method, const SkepSettings *settings,
                                  GError **error)
{
    if (!method->prepare(settings, error))
        return NULL;
    SkepPasswords *passwords = g_new(SkepPasswords, 1);
    *passwords = (SkepPasswords){
        .method = method,
        .settings = settings,
        .signer = skep_signer_random(),
        .penalties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .successes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    g_mutex_init(&passwords->lock);
    return passwords;
}

void skep_passwords_free(SkepPasswords *passwords)
{
    if (passwords == NULL)
        return;
    g_hash_table_unref(passwords->penalties);
    g_hash_table_unref(passwords->successes);
    g_mutex_clear(&passwords->lock);
    g_free(passwords);
}

int64_t skep_passwords_memory_span(const SkepPasswords *passwords)
{
    return skep_settings_number(passwords->settings, &skep_setting_password_memory);
}

static gboolean has_lapsed(gpointer key, gpointer note, gpointer now)
{
    return ((const Note *) note)->until <= *(const int64_t *) now;
}

static void add_note(GHashTable *notes, const char *key, int64_t milliseconds, const char *user)
{
    int64_t now = skep_monotonic_milliseconds();
    g_hash_table_foreach_remove(notes, has_lapsed, &now);
    Note *note = g_malloc(sizeof *note + strlen(user) + 1);
    note->until = now + milliseconds;
    memcpy(note->user, user, strlen(user) + 1);
    g_hash_table_insert(notes, g_strdup(key), note);
}

static int64_t time_left(GHashTable *notes, const char *key)
{
    const Note *note = g_hash_table_lookup(notes, key);
    int64_t now = skep_monotonic_milliseconds();
    return note != NULL && note->until > now ? note->until - now : 0;
}

/* The name has not been checked, and may be any bytes. */
static char *shown_name(const SkepCredentials *credentials)
{
    return g_utf8_make_valid(credentials->user,
                             (gssize) strnlen(credentials->user, MAX_SHOWN_NAME_LENGTH));
}

/* A directory takes other spellings of a name for the same user. */
static char *penalty_key(const SkepCredentials *credentials)
{
    g_autofree char *valid = shown_name(credentials);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_autofree char *folded = g_utf8_casefold(plain, -1);
    return g_strconcat(credentials->host, " ", folded, NULL);
}

static int64_t penalty_left(SkepPasswords *passwords, const SkepCredentials *credentials)
{
    g_autofree char *key = penalty_key(credentials);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&passwords->lock);
    int64_t of_user = time_left(passwords->penalties, key);
    int64_t of_host = time_left(passwords->penalties, credentials->host);
    return MAX(of_user, of_host);
}

/* Penalties add up, so guesses that ran side by side gain nothing. */
static void penalize(SkepPasswords *passwords, const SkepCredentials *credentials, int64_t delay)
{
    g_autofree char *key = penalty_key(credentials);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&passwords->lock);
    GHashTable *penalties = passwords->penalties;
    add_note(penalties, key, time_left(penalties, key) + delay, "");
    add_note(penalties, credentials->host,
             time_left(penalties, credentials->host) + delay / FAILURES_OF_HOST_PER_DELAY, "");
}

static char *recall(SkepPasswords *passwords, const char *signature)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&passwords->lock);
    const Note *note = g_hash_table_lookup(passwords->successes, signature);
    return time_left(passwords->successes, signature) > 0 ? g_strdup(note->user) : NULL;
}

static char *recall_or_verify(SkepPasswords *passwords, const SkepCredentials *credentials,
                              GError **error)
{
    g_autofree char *text =
        g_strjoin("\n", credentials->host, credentials->user, credentials->password, NULL);
    g_autofree char *signature = skep_signer_sign(&passwords->signer, text);
    char *user = recall(passwords, signature);
    if (user != NULL)
        return user;
    user = passwords->method->verify(passwords->settings, credentials, error);
    if (user != NULL) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&passwords->lock);
        add_note(passwords->successes, signature, skep_passwords_memory_span(passwords), user);
    }
    return user;
}

static char *verify(SkepPasswords *passwords, const SkepCredentials *credentials, GError **error)
{
    if (!skep_credentials_check_form(credentials->user, credentials->password, error))
        return NULL;
    return credentials->repeated
               ? recall_or_verify(passwords, credentials, error)
               : passwords->method->verify(passwords->settings, credentials, error);
}

/* The log has the cause. The client must not learn which users exist. */
static void report(const SkepCredentials *credentials, const GError *cause, GError **error)
{
    g_autofree char *name = shown_name(credentials);
    g_message("Failed sign-in from %s as '%s': %s", credentials->host, name, cause->message);
    if (g_error_matches(cause, SKEP_ERROR, SKEP_ERROR_ACCESS_DENIED))
        skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                       "The user name or the password is wrong, or the user may not sign in.");
    else
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN,
                       "The server cannot check passwords now. Its log says why.");
}

char *skep_passwords_check(SkepPasswords *passwords, const SkepCredentials *credentials,
                           int64_t *pause, GError **error)
{
    *pause = penalty_left(passwords, credentials);
    if (*pause > 0)
        return NULL;
    int64_t began = skep_monotonic_milliseconds();
    g_autoptr(GError) cause = NULL;
    char *user = verify(passwords, credentials, &cause);
    if (user != NULL)
        return user;

    int64_t delay = skep_settings_number(passwords->settings, &skep_setting_failure_delay);
    penalize(passwords, credentials, delay);
    report(credentials, cause, error);
    /* Counted from the start, so that the time of the check does not show. */
    *pause = began + delay - skep_monotonic_milliseconds();
    return NULL;
}
