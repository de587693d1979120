/* password_method.h - a place where passwords are kept. */
#pragma once

#include "base/settings.h"

extern const SkepSetting skep_setting_allow_cleartext;
extern const SkepSetting skep_setting_password_file;

typedef struct {
    const char *user;
    const char *password;
    const char *host; /* the client's address */
    /* The client sends them with every call, so a recent success will do. */
    bool repeated;
} SkepCredentials;

typedef struct {
    /* Checks the settings, once, before any thread uses them. */
    bool (*prepare)(const SkepSettings *settings, GError **error);
    /* Returns the user's name as the method spells it, which the caller frees. The error is for the
     * log: ACCESS_DENIED, or another condition if there is no telling. It may block, and runs on
     * several threads at once. It gets a valid name and a password that is not empty. */
    char *(*verify)(const SkepSettings *settings, const SkepCredentials *credentials,
                    GError **error);
} SkepPasswordMethod;

extern const SkepPasswordMethod skep_file_method;
extern const SkepPasswordMethod skep_pam_method;
extern const SkepPasswordMethod skep_ldap_method;
