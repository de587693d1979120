/* signer.h - signatures under a key that only this process has. */
#pragma once

#include "base/error.h"

typedef struct {
    uint8_t key[32];
} SkepSigner;

SkepSigner skep_signer_random(void);
/* HMAC-SHA256, in hexadecimal. The caller frees it. */
char *skep_signer_sign(const SkepSigner *signer, const char *text);

/* It takes the same time wherever they differ. */
bool skep_secrets_equal(const char *left, const char *right);
