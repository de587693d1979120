/* signature.c - AWS Signature Version 4. */
#include "storage/fs/s3/signature.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

#define ALGORITHM "AWS4-HMAC-SHA256"

static char *to_hexadecimal(const uint8_t digest[SHA256_DIGEST_LENGTH])
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++)
        g_string_append_printf(text, "%02x", digest[i]);
    return g_string_free(text, false);
}

char *skep_s3_hash(const void *bytes, size_t size)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    return to_hexadecimal(SHA256(bytes, size, digest));
}

static int compare_headers(gconstpointer a, gconstpointer b)
{
    const char *first = *(char *const *) a;
    const char *second = *(char *const *) b;
    size_t first_length = strcspn(first, ":");
    size_t second_length = strcspn(second, ":");
    int order = strncmp(first, second, MIN(first_length, second_length));
    return order != 0 ? order : (int) first_length - (int) second_length;
}

static char *hash_canonical_request(const S3Signed *request, GString *names)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s\n%s\n", request->method, request->path, request->query);
    g_ptr_array_sort(request->headers, compare_headers);
    for (guint i = 0; i < request->headers->len; i++) {
        const char *header = request->headers->pdata[i];
        g_string_append_printf(text, "%s\n", header);
        g_string_append_printf(names, "%s%.*s", i > 0 ? ";" : "", (int) strcspn(header, ":"),
                               header);
    }
    g_string_append_printf(text, "\n%s\n%s", names->str, request->payload_hash);
    return skep_s3_hash(text->str, text->len);
}

/* Each text is signed with the signature of the one before. */
static char *sign_in_turn(const char *secret, const char *const *texts, size_t n_texts)
{
    uint8_t digests[2][SHA256_DIGEST_LENGTH] = { 0 };
    const void *key = secret;
    size_t key_size = strlen(secret);
    for (size_t i = 0; i < n_texts; i++) {
        HMAC(EVP_sha256(), key, (int) key_size, (const uint8_t *) texts[i], strlen(texts[i]),
             digests[i % 2], NULL);
        key = digests[i % 2];
        key_size = SHA256_DIGEST_LENGTH;
    }
    return to_hexadecimal(key);
}

char *skep_s3_sign(const S3Signed *request, const S3Credentials *credentials)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *hash = hash_canonical_request(request, names);
    g_autofree char *day = g_strndup(request->time, strcspn(request->time, "T"));
    g_autofree char *scope = g_strdup_printf("%s/%s/s3/aws4_request", day, request->region);
    g_autofree char *summary = g_strjoin("\n", ALGORITHM, request->time, scope, hash, NULL);
    g_autofree char *secret = g_strconcat("AWS4", credentials->secret_key, NULL);
    const char *const texts[] = { day, request->region, "s3", "aws4_request", summary };
    g_autofree char *signature = sign_in_turn(secret, texts, G_N_ELEMENTS(texts));
    return g_strdup_printf(ALGORITHM " Credential=%s/%s,SignedHeaders=%s,Signature=%s",
                           credentials->access_key, scope, names->str, signature);
}
