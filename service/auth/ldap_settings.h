/* ldap_settings.h - the settings of sign-in by LDAP. */
#pragma once

#include "base/settings.h"

extern const SkepSetting skep_setting_ldap_url;
extern const SkepSetting skep_setting_ldap_base;
extern const SkepSetting skep_setting_ldap_user_patterns;
extern const SkepSetting skep_setting_ldap_name_key;
extern const SkepSetting skep_setting_ldap_user_search;
extern const SkepSetting skep_setting_ldap_bind_name;
extern const SkepSetting skep_setting_ldap_bind_password;
extern const SkepSetting skep_setting_ldap_users;
extern const SkepSetting skep_setting_ldap_groups;
extern const SkepSetting skep_setting_ldap_group_patterns;
extern const SkepSetting skep_setting_ldap_group_class;
extern const SkepSetting skep_setting_ldap_member_key;
extern const SkepSetting skep_setting_ldap_start_tls;
extern const SkepSetting skep_setting_ldap_authorities;

/* Whether they are complete, safe, and all of a kind that is built. */
bool skep_ldap_check_settings(const SkepSettings *settings, GError **error);
/* Whether a user's entry is searched for, and not named by a pattern. */
bool skep_ldap_searches_for_users(const SkepSettings *settings);
