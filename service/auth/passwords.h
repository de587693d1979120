/* passwords.h - checks passwords by one method, and slows down and logs those who guess.
 *
 * It is safe from any thread. */
#pragma once

#include "service/auth/password_method.h"

extern const SkepSetting skep_setting_failure_delay;

typedef struct SkepPasswords SkepPasswords;

/* The settings must outlive it. */
SkepPasswords *skep_passwords_new(const SkepPasswordMethod *method, const SkepSettings *settings,
                                  GError **error);
void skep_passwords_free(SkepPasswords *passwords);

/* Returns the user's name, which the caller frees. It may block. Otherwise the caller waits for
 * *pause milliseconds, and then gives *error to the client or, if there is none, asks again. */
char *skep_passwords_check(SkepPasswords *passwords, const SkepCredentials *credentials,
                           int64_t *pause, GError **error);

/* For how many milliseconds a success holds for credentials that are `repeated`. */
int64_t skep_passwords_memory_span(const SkepPasswords *passwords);
