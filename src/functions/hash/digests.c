/* digests.c - checksums and message digests. */
#include <libdeflate.h>
#include <openssl/evp.h>

#include "functions/string/characters.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD, EVP_MD_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

static const char *sha2_name(int32_t n_bits)
{
    switch (n_bits) {
    case 224:
        return "SHA224";
    case 0:
    case 256:
        return "SHA256";
    case 384:
        return "SHA384";
    case 512:
        return "SHA512";
    default:
        return NULL;
    }
}

static bool digest(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(EVP_MD_CTX) state = EVP_MD_CTX_new();
    g_autoptr(EVP_MD) algorithm = NULL;
    const char *fetched = NULL;
    for (size_t row = 0; row < call->n_rows; row++) {
        const char *name =
            call->n_args == 1 ? call->prepared : sha2_name(skep_int_arg(call, 1, row));
        if (name == NULL) {
            skep_call_set_null(call, out, row);
            continue;
        }
        if (name != fetched) {
            EVP_MD_free(algorithm);
            algorithm = EVP_MD_fetch(NULL, fetched = name, NULL);
        }
        SkepSlice input = skep_text_arg(call, 0, row);
        unsigned char bytes[EVP_MAX_MD_SIZE];
        unsigned length;
        if (algorithm == NULL || !EVP_DigestInit_ex2(state, algorithm, NULL) ||
            !EVP_DigestUpdate(state, input.bytes, input.length) ||
            !EVP_DigestFinal_ex(state, bytes, &length))
            return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                             "This system's OpenSSL does not offer %s.", name);
        skep_set_text(out, row,
                      skep_write_hex(skep_arena_alloc(call->arena, 2 * length),
                                     (SkepSlice){ (const char *) bytes, length },
                                     "0123456789abcdef"));
    }
    out->ascii = true;
    return true;
}

static bool checksum(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice input = skep_text_arg(call, 0, row);
        ((int64_t *) out->data)[row] = libdeflate_crc32(0, input.bytes, input.length);
    }
    return true;
}

const SkepFunction skep_digest_functions[] = {
    {
        .name = "md5",
        .doc = "The MD5 digest, in hexadecimal digits.",
        .examples = SKEP_EXAMPLES({ "md5('abc')", "900150983cd24fb0d6963f7d28e17f72" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(data BINARY) -> STRING", .kernel = digest, .prepared = "MD5" }),
    },
    {
        .name = "sha1",
        .aliases = SKEP_ALIASES("sha"),
        .doc = "The SHA-1 digest, in hexadecimal digits.",
        .examples = SKEP_EXAMPLES({ "sha1('a')", "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(data BINARY) -> STRING", .kernel = digest, .prepared = "SHA1" }),
    },
    {
        .name = "sha2",
        .flags = SKEP_MAY_GIVE_NULL,
        .doc = "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal digits. 0 means 256, "
               "and any other number gives NULL.",
        .examples = SKEP_EXAMPLES({ "left(sha2('abc', 256), 16)", "ba7816bf8f01cfea" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(data BINARY, bits INT) -> STRING", .kernel = digest }),
    },
    {
        .name = "crc32",
        .doc = "The CRC-32 checksum, as gzip computes it.",
        .examples = SKEP_EXAMPLES({ "crc32('123456789')", "3421780262" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(data BINARY) -> BIGINT", .kernel = checksum }),
    },
    { 0 },
};
