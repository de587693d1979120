/* aes.c - AES encryption, in Spark's layout: the IV, the ciphertext, and for GCM the tag. */
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "functions/arguments.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_CIPHER_CTX, EVP_CIPHER_CTX_free)

#define BLOCK_SIZE 16

typedef struct {
    const char *name;
    const char *padding;
    size_t iv_size, tag_size;
    const EVP_CIPHER *(*ciphers[3])(void); /* for keys of 16, 24 and 32 bytes */
} Mode;

static const Mode modes[] = {
    { "GCM", "NONE", 12, 16, { EVP_aes_128_gcm, EVP_aes_192_gcm, EVP_aes_256_gcm } },
    { "CBC", "PKCS", 16, 0, { EVP_aes_128_cbc, EVP_aes_192_cbc, EVP_aes_256_cbc } },
    { "ECB", "PKCS", 0, 0, { EVP_aes_128_ecb, EVP_aes_192_ecb, EVP_aes_256_ecb } },
};

typedef struct {
    const Mode *mode;
    SkepSlice input, key, iv, associated;
    bool encrypts;
} Request;

static bool read_request(const SkepCall *call, size_t row, Request *request, GError **error)
{
    SkepSlice name = skep_text_arg(call, 2, row);
    SkepSlice padding = skep_text_arg(call, 3, row);
    *request = (Request){
        .input = skep_text_arg(call, 0, row),
        .key = skep_text_arg(call, 1, row),
        .associated = skep_text_arg(call, call->n_args - 1, row),
        .encrypts = skep_call_choice(call),
    };
    if (request->encrypts)
        request->iv = skep_text_arg(call, 4, row);
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (skep_slice_is_word(name, modes[i].name) &&
            (skep_slice_is_word(padding, "DEFAULT") ||
             skep_slice_is_word(padding, modes[i].padding)))
            request->mode = &modes[i];
    }
    if (request->key.length != 16 && request->key.length != 24 && request->key.length != 32)
        return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__AES_KEY_LENGTH,
                         "An AES key has 16, 24 or 32 bytes, not %zu.", request->key.length);
    if (request->mode == NULL)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__AES_MODE,
                         "The AES modes are GCM without padding, and CBC and ECB with PKCS.");
    if (request->iv.length > 0 && request->mode->iv_size == 0)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__AES_MODE_IV, "ECB takes no IV.");
    if (request->iv.length > 0 && request->iv.length != request->mode->iv_size)
        return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__AES_IV_LENGTH,
                         "The IV of %s has %zu bytes.", request->mode->name,
                         request->mode->iv_size);
    return request->associated.length == 0 || request->mode->tag_size > 0 ||
           skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__AES_MODE_AAD,
                     "Only GCM takes additional authenticated data.");
}

static const unsigned char *bytes_of(SkepSlice slice)
{
    return (const unsigned char *) slice.bytes;
}

/* The length of the result; negative on failure. */
static int run_cipher(EVP_CIPHER_CTX *state, const Request *request, const unsigned char *iv,
                      SkepSlice input, const char *expected_tag, unsigned char *result)
{
    const EVP_CIPHER *cipher = request->mode->ciphers[request->key.length / 8 - 2]();
    int length = 0;
    int last = 0;
    bool done =
        EVP_CipherInit_ex(state, cipher, NULL, bytes_of(request->key), iv, request->encrypts) &&
        (request->associated.length == 0 ||
         EVP_CipherUpdate(state, NULL, &last, bytes_of(request->associated),
                          (int) request->associated.length)) &&
        EVP_CipherUpdate(state, result, &length, bytes_of(input), (int) input.length) &&
        (expected_tag == NULL ||
         EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_AEAD_SET_TAG, BLOCK_SIZE, (char *) expected_tag)) &&
        EVP_CipherFinal_ex(state, result + length, &last);
    return done ? length + last : -1;
}

static int encrypt_into(EVP_CIPHER_CTX *state, const Request *request, unsigned char *result)
{
    int iv_size = (int) request->mode->iv_size;
    int tag_size = (int) request->mode->tag_size;
    if (request->iv.length > 0)
        memcpy(result, request->iv.bytes, iv_size);
    else if (RAND_bytes(result, iv_size) != 1)
        return -1;
    int length = run_cipher(state, request, result, request->input, NULL, result + iv_size);
    if (length < 0 || (tag_size > 0 && !EVP_CIPHER_CTX_ctrl(state, EVP_CTRL_AEAD_GET_TAG, tag_size,
                                                            result + iv_size + length)))
        return -1;
    return iv_size + length + tag_size;
}

static int decrypt_into(EVP_CIPHER_CTX *state, const Request *request, unsigned char *result)
{
    const Mode *mode = request->mode;
    SkepSlice input = request->input;
    if (input.length < mode->iv_size + mode->tag_size)
        return -1;
    size_t end = input.length - mode->tag_size;
    return run_cipher(state, request, bytes_of(input),
                      skep_slice_between(input, mode->iv_size, end),
                      mode->tag_size > 0 ? input.bytes + end : NULL, result);
}

static bool apply_cipher(SkepCall *call, SkepVector *out, GError **error)
{
    g_autoptr(EVP_CIPHER_CTX) state = EVP_CIPHER_CTX_new();
    for (size_t row = 0; row < call->n_rows; row++) {
        Request request;
        if (!read_request(call, row, &request, error))
            return false;
        char *result = skep_reserve_text(call, request.input.length + 3 * BLOCK_SIZE, error);
        if (result == NULL)
            return false;
        int length = (request.encrypts ? encrypt_into : decrypt_into)(state, &request,
                                                                      (unsigned char *) result);
        if (length >= 0)
            skep_set_text(out, row, (SkepSlice){ result, length });
        else if (call->mode == SKEP_MODE_TRY)
            skep_call_set_null(call, out, row);
        else
            return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__AES_CRYPTO_ERROR,
                             "AES failed: the key or the mode is wrong, or the data is damaged.");
    }
    return true;
}

static const SkepOverload decryption[] = {
    {
        .signature = "(data BINARY, key BINARY, mode STRING = 'GCM', padding STRING = 'DEFAULT', "
                     "aad BINARY|STRING = '') -> BINARY",
        .kernel = apply_cipher,
        .prepared = SKEP_CHOICE(false),
    },
    { 0 },
};

const SkepFunction skep_aes_functions[] = {
    {
        .name = "aes_encrypt",
        .flags = SKEP_FAILS,
        .doc = "data encrypted with a key of 16, 24 or 32 bytes, in the mode GCM, CBC or ECB. The "
               "IV is random unless given. Only GCM takes aad, data that it authenticates too.",
        .examples = SKEP_EXAMPLES({ "hex(aes_encrypt('a', '0000111122223333', 'ECB'))",
                                    "372B194B0B0D8D6A72D20FAF684CF1E2" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(data BINARY, key BINARY, mode STRING = 'GCM', padding STRING = "
                           "'DEFAULT', iv BINARY|STRING = '', aad BINARY|STRING = '') -> BINARY",
              .kernel = apply_cipher,
              .prepared = SKEP_CHOICE(true) }),
    },
    {
        .name = "aes_decrypt",
        .flags = SKEP_FAILS,
        .doc = "What aes_encrypt was given.",
        .examples = SKEP_EXAMPLES(
            { "string(aes_decrypt(aes_encrypt('wax', 'sixteen byte key'), 'sixteen byte key'))",
              "wax" }),
        .overloads = decryption,
    },
    {
        .name = "try_aes_decrypt",
        .flags = SKEP_FAILS | SKEP_TRY_MODE | SKEP_MAY_GIVE_NULL,
        .doc = "Like aes_decrypt, but NULL for data that the key does not decrypt.",
        .examples = SKEP_EXAMPLES({ "try_aes_decrypt('wax', 'sixteen byte key') IS NULL", "true" }),
        .overloads = decryption,
    },
    { 0 },
};
