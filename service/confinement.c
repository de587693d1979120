/* confinement.c - finds what the unit forbids by trying it. */
#include "service/confinement.h"

#include <errno.h>
#include <unistd.h>

#define MAX_PAM_INCLUDE_DEPTH 8
#define PASSWORD_HASHES "/etc/shadow"

static bool is_unit(void)
{
    const char *started = g_getenv("SYSTEMD_EXEC_PID");
    return started != NULL && g_ascii_strtoll(started, NULL, 10) == getpid();
}

bool skep_confinement_advise(GError **error, const char *line)
{
    if (error != NULL && is_unit()) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strdup_printf(
            "%s The unit forbids it. Run `systemctl edit skep` and add, under [Service]: %s", cause,
            line);
    }
    return false;
}

static bool is_temporary(const char *folder)
{
    return g_regex_match_simple("^(/var)?/tmp(/|$)", folder, G_REGEX_RAW, 0);
}

/* In a unit file, % begins a specifier and a space ends a path. */
static char *path_line(const char *directive, const char *folder)
{
    g_autoptr(GString) path = g_string_new(folder);
    g_string_replace(path, "%", "%%", 0);
    return g_strdup_printf(strchr(folder, ' ') != NULL ? "%s=\"%s\"" : "%s=%s", directive,
                           path->str);
}

static bool check_folder(const char *folder, bool writes, GError **error)
{
    if (folder == NULL || *folder != '/' || access(folder, writes ? W_OK : R_OK) == 0)
        return true;
    int failure = errno;
    bool is_hidden = failure == ENOENT && is_temporary(folder); /* by PrivateTmp= */
    if (!is_hidden && failure != EROFS)
        return true; /* it is not the unit's doing, and whoever uses the folder says what it is */
    const char *binding = writes ? "BindPaths" : "BindReadOnlyPaths";
    g_autofree char *line = path_line(is_hidden ? binding : "ReadWritePaths", folder);
    errno = failure;
    skep_fail_errno(error, writes ? "write in" : "read", folder);
    return skep_confinement_advise(error, line);
}

static bool check_each(const char *const *folders, bool writes, GError **error)
{
    for (; folders != NULL && *folders != NULL; folders++) {
        if (!check_folder(*folders, writes, error))
            return false;
    }
    return true;
}

bool skep_confinement_check_folders(const SkepEngineOptions *options, GError **error)
{
    static const char *const written[] = { "spark.sql.warehouse.dir",
                                           "hive.metastore.warehouse.dir", "skep.spill.directory" };
    if (!is_unit())
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        const char *location = skep_settings_lookup(options->settings, written[i]);
        if (location != NULL && g_str_has_prefix(location, "file:"))
            location += strlen("file:");
        if (!check_folder(location, true, error))
            return false;
    }
    const char *audit_file = skep_settings_lookup(options->settings, "skep.audit.file");
    g_autofree char *audit_folder = g_path_get_dirname(audit_file);
    return check_folder(options->data_directory, true, error) &&
           check_folder(audit_folder, true, error) &&
           check_each(options->readable_paths, false, error) &&
           check_each(options->writable_paths, true, error);
}

static bool uses_pam_unix(const char *path, int depth)
{
    g_autofree char *text = NULL;
    if (depth > MAX_PAM_INCLUDE_DEPTH || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    if (g_regex_match_simple("^[^#\\n]*\\bpam_unix\\.so", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return true;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GRegex) includes = g_regex_new("^[^#\\n]*\\b(?:include|substack)[ \\t]+(\\S+)",
                                             G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(includes, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *included = g_build_filename(*name == '/' ? "" : directory, name, NULL);
        if (uses_pam_unix(included, depth + 1))
            return true;
    }
    return false;
}

/* NoNewPrivileges= keeps pam_unix's helper from reading the hashes, and the helper would check only
 * the daemon's own account anyway. */
bool skep_confinement_check_pam(const char *path, GError **error)
{
    if (!is_unit() || access(PASSWORD_HASHES, R_OK) == 0 || !uses_pam_unix(path, 0))
        return true;
    skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                   "%s uses pam_unix, which must read " PASSWORD_HASHES ".", path);
    return skep_confinement_advise(error, "SupplementaryGroups=shadow");
}
