/* kerberos_settings.h - who the daemon is in Kerberos: to its clients, and to a Hive Metastore. */
#pragma once

#include "base/settings.h"

extern const SkepSetting skep_setting_kerberos_principal;
extern const SkepSetting skep_setting_kerberos_keytab;
