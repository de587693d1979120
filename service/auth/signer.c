/* signer.c - signatures under a key that only this process has. */
#include "service/auth/signer.h"

#include <openssl/crypto.h>
#include <stdlib.h>

SkepSigner skep_signer_random(void)
{
    SkepSigner signer;
    arc4random_buf(signer.key, sizeof signer.key);
    return signer;
}

char *skep_signer_sign(const SkepSigner *signer, const char *text)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, signer->key, sizeof signer->key, text, -1);
}

bool skep_secrets_equal(const char *left, const char *right)
{
    size_t length = strlen(left);
    return length == strlen(right) && CRYPTO_memcmp(left, right, length) == 0;
}
