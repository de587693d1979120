/* password_file.h - a file of lines USER:HASH, with hashes as crypt(3) makes them.
 *
 * Empty lines, and those that begin with #, are comments. */
#pragma once

#include "base/error.h"

/* What every method asks of a name and a password. */
bool skep_credentials_check_form(const char *user, const char *password, GError **error);

/* Whether the daemon can read the file, understands all of it, and strangers cannot read it. */
bool skep_password_file_check(const char *path, GError **error);
/* Fails with ACCESS_DENIED if the user is unknown or the password wrong. */
bool skep_password_file_verify(const char *path, const char *user, const char *password,
                               GError **error);
/* Adds the user or changes the password; removes the user if `password` is NULL. A reader sees the
 * old file or the new one. It keeps its owner and mode, and a new one is its maker's alone. */
bool skep_password_file_update(const char *path, const char *user, const char *password,
                               GError **error);
