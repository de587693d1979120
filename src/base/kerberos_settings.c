/* kerberos_settings.c - who the daemon is in Kerberos. */
#include "base/kerberos_settings.h"

const SkepSetting skep_setting_kerberos_principal = {
    .name = "hive.server2.authentication.kerberos.principal",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The server's Kerberos principal, such as hive/_HOST@EXAMPLE.COM. _HOST stands for this "
           "machine's full name.",
};

const SkepSetting skep_setting_kerberos_keytab = {
    .name = "hive.server2.authentication.kerberos.keytab",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The keytab file with that principal's keys.",
};
