/* password_file.c - reads and changes a file of password hashes. */
#include "service/auth/password_file.h"

#include <crypt.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/auth/signer.h"

#define MAX_NAME_LENGTH 256
#define MAX_PASSWORD_LENGTH (CRYPT_MAX_PASSPHRASE_SIZE - 1)
#define PRIVATE_MODE 0600

static bool is_valid_name(const char *name)
{
    size_t length = strlen(name);
    if (length == 0 || length > MAX_NAME_LENGTH || !g_utf8_validate(name, -1, NULL))
        return false;
    for (const char *at = name; *at != '\0'; at++) {
        if (g_ascii_iscntrl(*at) || *at == ':')
            return false;
    }
    return name[0] != '#' && name[0] != ' ' && name[length - 1] != ' ';
}

bool skep_credentials_check_form(const char *user, const char *password, GError **error)
{
    if (!is_valid_name(user))
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED,
                         "A user's name is 1 to %d bytes of UTF-8, with no colon or control "
                         "character, no space at either end and no # at the start.",
                         MAX_NAME_LENGTH);
    if (*password == '\0' || strlen(password) > MAX_PASSWORD_LENGTH)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "A password is 1 to %d bytes long.",
                         MAX_PASSWORD_LENGTH);
    return true;
}

static GStrv read_lines(const char *path, GError **error)
{
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, error))
        return NULL;
    GStrv lines = g_strsplit(g_strchomp(contents), "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        g_strstrip(*line);
    return lines;
}

/* NULL if the line is not that user's. */
static const char *hash_of(const char *line, const char *user)
{
    size_t length = strlen(user);
    return g_str_has_prefix(line, user) && line[length] == ':' ? line + length + 1 : NULL;
}

/* Leaves out DES and MD5, and a password that was typed in as it is. */
static bool is_strong_hash(const char *hash)
{
    return g_regex_match_simple("^\\$(y|gy|7|2[aby]|5|6)\\$[!-9;-~]+$", hash, 0, 0);
}

static bool check_lines(const char *path, char **lines, GError **error)
{
    for (size_t i = 0; lines[i] != NULL; i++) {
        const char *colon = strchr(lines[i], ':');
        if (lines[i][0] != '\0' && lines[i][0] != '#' &&
            (colon == NULL || !is_strong_hash(colon + 1)))
            return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                             "%s:%zu: The line is not USER:HASH with a yescrypt, scrypt, bcrypt or "
                             "SHA-2 hash. skep-passwd writes such lines.",
                             path, i + 1);
    }
    return true;
}

bool skep_password_file_check(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return skep_fail_errno(error, "read", path);
    if ((status.st_mode & (S_IWGRP | S_IROTH | S_IWOTH)) != 0)
        return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE,
                         "Other accounts can read or change the passwords. Run: chmod 640 %s",
                         path);
    g_auto(GStrv) lines = read_lines(path, error);
    return lines != NULL && check_lines(path, lines, error);
}

/* `setting` is a hash, or a new salt. */
static char *make_hash(const char *password, const char *setting)
{
    g_autofree struct crypt_data *scratch = g_new0(struct crypt_data, 1);
    return g_strdup(crypt_rn(password, setting, scratch, sizeof *scratch));
}

bool skep_password_file_verify(const char *path, const char *user, const char *password,
                               GError **error)
{
    g_auto(GStrv) lines = read_lines(path, error);
    if (lines == NULL)
        return false;
    const char *known = NULL;
    for (char **line = lines; *line != NULL && known == NULL; line++)
        known = hash_of(*line, user);
    if (known == NULL)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "There is no such user.");
    g_autofree char *hash = is_strong_hash(known) ? make_hash(password, known) : NULL;
    if (hash == NULL)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The user's hash cannot be used.");
    return skep_secrets_equal(hash, known) ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The password is wrong.");
}

/* Returns whether the user had a line. */
static bool append_lines_of_others(GString *text, char **lines, const char *user)
{
    bool found = false;
    for (char **line = lines; *line != NULL; line++) {
        if (hash_of(*line, user) != NULL)
            found = true;
        else
            g_string_append_printf(text, "%s\n", *line);
    }
    return found;
}

static bool append_entry(GString *text, const char *user, const char *password, GError **error)
{
    g_autofree char *salt = crypt_gensalt_ra(NULL, 0, NULL, 0);
    g_autofree char *hash = salt != NULL ? make_hash(password, salt) : NULL;
    if (hash == NULL)
        return skep_fail_errno(error, "hash", "the password");
    g_string_append_printf(text, "%s:%s\n", user, hash);
    return true;
}

/* `old` is NULL if there is no file yet. */
static bool replace_file(const char *path, const GString *text, const struct stat *old,
                         GError **error)
{
    g_autofree char *next = g_strconcat(path, ".new", NULL);
    if (!g_file_set_contents_full(next, text->str, (gssize) text->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  PRIVATE_MODE, error))
        return false;
    bool is_alike = old == NULL || (chown(next, old->st_uid, old->st_gid) == 0 &&
                                    chmod(next, old->st_mode & ACCESSPERMS) == 0);
    if (is_alike && rename(next, path) == 0)
        return true;
    skep_fail_errno(error, "replace", path);
    unlink(next);
    return false;
}

static bool rewrite(const char *path, const char *user, const char *password, GError **error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0 || errno != ENOENT;
    g_auto(GStrv) lines = exists ? read_lines(path, error) : g_new0(char *, 1);
    if (lines == NULL)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_lines_of_others(text, lines, user) && password == NULL)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "%s has no user %s.", path, user);
    /* This also keeps a file of another kind, named by mistake, as it is. */
    g_auto(GStrv) kept = g_strsplit(text->str, "\n", -1);
    return check_lines(path, kept, error) &&
           (password == NULL || append_entry(text, user, password, error)) &&
           replace_file(path, text, exists ? &old : NULL, error);
}

bool skep_password_file_update(const char *path, const char *user, const char *password,
                               GError **error)
{
    if (password != NULL && !skep_credentials_check_form(user, password, error))
        return false;
    g_autofree char *behind_links = realpath(path, NULL);
    if (behind_links != NULL)
        path = behind_links;

    /* The file itself is replaced, so writers take turns by its folder. */
    g_autofree char *folder_path = g_path_get_dirname(path);
    int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return skep_fail_errno(error, "open", folder_path);
    bool updated = (flock(folder, LOCK_EX) == 0 || skep_fail_errno(error, "lock", folder_path)) &&
                   rewrite(path, user, password, error) &&
                   (fsync(folder) == 0 || skep_fail_errno(error, "sync", folder_path));
    close(folder);
    return updated;
}
