/* tls.h - the server's certificate and key, and what it asks of clients' TLS. */
#pragma once

#include "base/settings.h"
#include "thrift/wire/keystore.h"

extern const SkepSetting skep_setting_use_tls;
extern const SkepSetting skep_setting_keystore;
extern const SkepSetting skep_setting_private_key;
extern const SkepSetting skep_setting_client_authorities;

/* The caller frees it with SSL_CTX_free. */
SSL_CTX *skep_tls_context_new(const SkepSettings *settings, GError **error);
