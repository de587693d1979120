/* ldap_method.c - passwords as a directory judges them.
 *
 * Each sign-in has a connection of its own: find the user's entry, bind as it, then look for it in
 * the groups. Searches run as the binddn if there is one. */
#include <ldap.h>

#include "base/lists.h"
#include "service/auth/ldap_settings.h"
#include "service/auth/password_method.h"

#define TIMEOUT_SECONDS 5
/* A name with none of these stands in a DN or a filter as it is. */
#define SPECIAL_CHARACTERS ",=+<>;\"\\*()"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LDAPMessage, ldap_msgfree)

typedef struct {
    const SkepSettings *settings;
    const SkepCredentials *credentials;
    LDAP *directory;
    char *entry; /* the user's DN, once the password has been accepted */
} SignIn;

static const char *text_of(const SignIn *sign_in, const SkepSetting *setting)
{
    return skep_settings_text(sign_in->settings, setting);
}

static bool succeeded(int status, const char *action, GError **error)
{
    return status == LDAP_SUCCESS || skep_fail(error, SKEP_ERROR_IO_ERROR, "LDAP: cannot %s: %s.",
                                               action, ldap_err2string(status));
}

/* These are the library's defaults for the process, which every connection inherits. */
static bool prepare(const SkepSettings *settings, GError **error)
{
    if (!skep_ldap_check_settings(settings, error))
        return false;
    const struct timeval timeout = { .tv_sec = TIMEOUT_SECONDS };
    const char *authorities = skep_settings_text(settings, &skep_setting_ldap_authorities);
    int status = ldap_set_option(NULL, LDAP_OPT_PROTOCOL_VERSION, &(int){ LDAP_VERSION3 });
    status |= ldap_set_option(NULL, LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
    status |= ldap_set_option(NULL, LDAP_OPT_NETWORK_TIMEOUT, &timeout);
    status |= ldap_set_option(NULL, LDAP_OPT_TIMEOUT, &timeout);
    status |= ldap_set_option(NULL, LDAP_OPT_X_TLS_REQUIRE_CERT, &(int){ LDAP_OPT_X_TLS_HARD });
    if (*authorities != '\0')
        status |= ldap_set_option(NULL, LDAP_OPT_X_TLS_CACERTFILE, authorities);
    return succeeded(status, "set the library's options", error);
}

static bool connect_to_directory(SignIn *sign_in, GError **error)
{
    if (!succeeded(ldap_initialize(&sign_in->directory, text_of(sign_in, &skep_setting_ldap_url)),
                   "use the URL", error))
        return false;
    return !skep_settings_boolean(sign_in->settings, &skep_setting_ldap_start_tls) ||
           succeeded(ldap_start_tls_s(sign_in->directory, NULL, NULL), "start TLS", error);
}

static int bind_as(const SignIn *sign_in, const char *entry, const char *password)
{
    struct berval secret = { strlen(password), (char *) password };
    return ldap_sasl_bind_s(sign_in->directory, entry, LDAP_SASL_SIMPLE, &secret, NULL, NULL, NULL);
}

static bool bind_for_searching(const SignIn *sign_in, GError **error)
{
    const char *entry = text_of(sign_in, &skep_setting_ldap_bind_name);
    return *entry == '\0' ||
           succeeded(bind_as(sign_in, entry, text_of(sign_in, &skep_setting_ldap_bind_password)),
                     "bind as the binddn", error);
}

/* Adds the DNs of what matches to `found`. */
static bool search(const SignIn *sign_in, const char *base, int scope, const char *filter,
                   GPtrArray *found, GError **error)
{
    char *no_attributes[] = { LDAP_NO_ATTRS, NULL };
    g_autoptr(LDAPMessage) results = NULL;
    int status = ldap_search_ext_s(sign_in->directory, base, scope, filter, no_attributes, 0, NULL,
                                   NULL, NULL, LDAP_NO_LIMIT, &results);
    if (status == LDAP_NO_SUCH_OBJECT && scope == LDAP_SCOPE_BASE)
        return true;
    if (!succeeded(status, "search", error))
        return false;
    for (LDAPMessage *entry = ldap_first_entry(sign_in->directory, results); entry != NULL;
         entry = ldap_next_entry(sign_in->directory, entry)) {
        char *name = ldap_get_dn(sign_in->directory, entry);
        if (name != NULL)
            g_ptr_array_add(found, g_strdup(name));
        ldap_memfree(name);
    }
    return true;
}

static char *fill_in(const char *pattern, const char *mark, const char *name)
{
    GString *text = g_string_new(pattern);
    g_string_replace(text, mark, name, 0);
    return g_string_free(text, false);
}

static bool search_for_user(const SignIn *sign_in, GPtrArray *entries, GError **error)
{
    const char *user = sign_in->credentials->user;
    const char *pattern = text_of(sign_in, &skep_setting_ldap_user_search);
    g_autofree char *filter =
        *pattern != '\0'
            ? fill_in(pattern, "{0}", user)
            : g_strdup_printf("(%s=%s)", text_of(sign_in, &skep_setting_ldap_name_key), user);
    if (!bind_for_searching(sign_in, error) ||
        !search(sign_in, text_of(sign_in, &skep_setting_ldap_base), LDAP_SCOPE_SUBTREE, filter,
                entries, error))
        return false;
    return entries->len == 1 ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The search for the user found %u entries.",
                     entries->len);
}

/* The DNs that may be the user's. */
static bool list_entries(const SignIn *sign_in, GPtrArray *entries, GError **error)
{
    if (skep_ldap_searches_for_users(sign_in->settings))
        return search_for_user(sign_in, entries, error);
    const char *user = sign_in->credentials->user;
    g_auto(GStrv) patterns =
        skep_list_split(text_of(sign_in, &skep_setting_ldap_user_patterns), ":");
    for (char **pattern = patterns; *pattern != NULL; pattern++)
        g_ptr_array_add(entries, fill_in(*pattern, "%s", user));
    if (entries->len == 0)
        g_ptr_array_add(entries,
                        g_strdup_printf("%s=%s,%s", text_of(sign_in, &skep_setting_ldap_name_key),
                                        user, text_of(sign_in, &skep_setting_ldap_base)));
    return true;
}

static bool bind_as_user(SignIn *sign_in, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    if (!list_entries(sign_in, entries, error))
        return false;
    int status = LDAP_INVALID_CREDENTIALS;
    for (guint i = 0; i < entries->len; i++) {
        status = bind_as(sign_in, entries->pdata[i], sign_in->credentials->password);
        if (status == LDAP_SUCCESS) {
            sign_in->entry = g_strdup(entries->pdata[i]);
            return true;
        }
        if (LDAP_API_ERROR(status)) /* the server did not answer */
            return succeeded(status, "reach the server", error);
    }
    return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "LDAP says: %s.", ldap_err2string(status));
}

static bool contains_name(char **names, const char *name)
{
    g_autofree char *sought = g_utf8_casefold(name, -1);
    for (; *names != NULL; names++) {
        g_autofree char *folded = g_utf8_casefold(*names, -1);
        if (strcmp(folded, sought) == 0)
            return true;
    }
    return false;
}

static bool check_user_filter(const SignIn *sign_in, GError **error)
{
    g_auto(GStrv) users = skep_list_split(text_of(sign_in, &skep_setting_ldap_users), ",");
    return users[0] == NULL || contains_name(users, sign_in->credentials->user) ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The user is not in %s.",
                     skep_setting_ldap_users.name);
}

/* A group's name is the first value in its DN. */
static bool is_one_of(char **groups, const char *entry)
{
    LDAPDN parts = NULL;
    if (ldap_str2dn(entry, &parts, LDAP_DN_FORMAT_LDAPV3) != LDAP_SUCCESS || parts == NULL)
        return false;
    const struct berval *value = &parts[0][0]->la_value;
    g_autofree char *name = g_utf8_make_valid(value->bv_val, (gssize) value->bv_len);
    ldap_dnfree(parts);
    return contains_name(groups, name);
}

static char *membership_filter(const SignIn *sign_in)
{
    const char *key = text_of(sign_in, &skep_setting_ldap_member_key);
    struct berval entry = { strlen(sign_in->entry), sign_in->entry };
    struct berval escaped = { 0 };
    ldap_bv2escaped_filter_value(&entry, &escaped);
    char *filter = g_strdup_printf(
        "(&(objectClass=%s)(|(%s=%s)(%s=%s)))", text_of(sign_in, &skep_setting_ldap_group_class),
        key, escaped.bv_val != NULL ? escaped.bv_val : "", key, sign_in->credentials->user);
    ber_memfree(escaped.bv_val);
    return filter;
}

static bool find_memberships(const SignIn *sign_in, char **groups, GPtrArray *found, GError **error)
{
    g_autofree char *filter = membership_filter(sign_in);
    g_auto(GStrv) patterns =
        skep_list_split(text_of(sign_in, &skep_setting_ldap_group_patterns), ":");
    if (patterns[0] == NULL)
        return search(sign_in, text_of(sign_in, &skep_setting_ldap_base), LDAP_SCOPE_SUBTREE,
                      filter, found, error);
    for (char **pattern = patterns; *pattern != NULL; pattern++) {
        for (char **group = groups; *group != NULL; group++) {
            g_autofree char *entry = fill_in(*pattern, "%s", *group);
            if (!search(sign_in, entry, LDAP_SCOPE_BASE, filter, found, error))
                return false;
        }
    }
    return true;
}

static bool check_group_filter(const SignIn *sign_in, GError **error)
{
    g_auto(GStrv) groups = skep_list_split(text_of(sign_in, &skep_setting_ldap_groups), ",");
    if (groups[0] == NULL)
        return true;
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (!bind_for_searching(sign_in, error) || !find_memberships(sign_in, groups, found, error))
        return false;
    for (guint i = 0; i < found->len; i++) {
        if (is_one_of(groups, found->pdata[i]))
            return true;
    }
    return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The user is in no group of %s.",
                     skep_setting_ldap_groups.name);
}

static bool check_name(const char *user, GError **error)
{
    return strpbrk(user, SPECIAL_CHARACTERS) == NULL ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                     "The name holds one of " SPECIAL_CHARACTERS ", which LDAP gives a meaning.");
}

static char *verify(const SkepSettings *settings, const SkepCredentials *credentials,
                    GError **error)
{
    SignIn sign_in = { settings, credentials };
    bool accepted = check_name(credentials->user, error) && check_user_filter(&sign_in, error) &&
                    connect_to_directory(&sign_in, error) && bind_as_user(&sign_in, error) &&
                    check_group_filter(&sign_in, error);
    if (sign_in.directory != NULL)
        ldap_unbind_ext_s(sign_in.directory, NULL, NULL);
    g_free(sign_in.entry);
    /* A directory ignores letter case, so Alice and alice must be one user here too. */
    return accepted ? g_utf8_strdown(credentials->user, -1) : NULL;
}

const SkepPasswordMethod skep_ldap_method = { prepare, verify };
