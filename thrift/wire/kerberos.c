/* kerberos.c - one side of a Kerberos exchange, on MIT's GSS-API. */
#include "thrift/wire/kerberos.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <netdb.h>

#include "thrift/wire/bytes.h"

#define SASL_FLAGS                                                                                 \
    (GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_REPLAY_FLAG | GSS_C_INTEG_FLAG |              \
     GSS_C_CONF_FLAG)

static const gss_OID_desc spnego = { 6, "\x2b\x06\x01\x05\x05\x02" };

struct SkepKerberos {
    SkepKerberosUse use;
    gss_cred_id_t credentials;
    gss_ctx_id_t context;
    bool is_established;
    gss_name_t service; /* only a client has it */
    gss_name_t client;  /* only a server has these */
    char *client_principal;
};

static char *take_text(gss_buffer_desc *buffer)
{
    OM_uint32 ignored;
    char *text =
        g_utf8_make_valid(buffer->length > 0 ? buffer->value : "", (gssize) buffer->length);
    gss_release_buffer(&ignored, buffer);
    return text;
}

static void free_buffer(gpointer buffer)
{
    OM_uint32 ignored;
    gss_release_buffer(&ignored, buffer);
    g_free(buffer);
}

static GBytes *take_bytes(const gss_buffer_desc *buffer)
{
    return g_bytes_new_with_free_func(buffer->value, buffer->length, free_buffer,
                                      g_memdup2(buffer, sizeof *buffer));
}

static char *status_text(OM_uint32 status, int kind)
{
    OM_uint32 ignored, more = 0;
    gss_buffer_desc text = GSS_C_EMPTY_BUFFER;
    gss_display_status(&ignored, status, kind, GSS_C_NO_OID, &more, &text);
    return take_text(&text);
}

/* For these two statuses, only the minor one says what happened. */
static bool fail_status(OM_uint32 major, OM_uint32 minor, GError **error)
{
    bool is_vague = minor != 0 && (major == GSS_S_FAILURE || major == GSS_S_NO_CRED);
    g_autofree char *text =
        is_vague ? status_text(minor, GSS_C_MECH_CODE) : status_text(major, GSS_C_GSS_CODE);
    return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "Kerberos says: %s.", text);
}

static char *own_host_name(void)
{
    struct addrinfo *found = NULL;
    if (getaddrinfo(g_get_host_name(), NULL, &(struct addrinfo){ .ai_flags = AI_CANONNAME },
                    &found) != 0)
        return g_strdup(g_get_host_name());
    char *name = g_strdup(found->ai_canonname);
    freeaddrinfo(found);
    return name;
}

/* `host` is NULL for this machine. */
static bool import_name(const char *principal, const char *host, gss_name_t *name, GError **error)
{
    g_autoptr(GString) text = g_string_new(principal);
    if (strstr(principal, "_HOST") != NULL) {
        g_autofree char *written = host != NULL ? g_strdup(host) : own_host_name();
        g_autofree char *lower = g_ascii_strdown(written, -1);
        g_string_replace(text, "_HOST", lower, 1);
    }
    OM_uint32 minor = 0;
    OM_uint32 major = gss_import_name(&minor, &(gss_buffer_desc){ text->len, text->str },
                                      GSS_KRB5_NT_PRINCIPAL_NAME, name);
    return major == GSS_S_COMPLETE || fail_status(major, minor, error);
}

static bool acquire(SkepKerberos *kerberos, const char *principal, gss_cred_usage_t usage,
                    const gss_key_value_set_desc *store, GError **error)
{
    gss_name_t name = GSS_C_NO_NAME;
    if (!import_name(principal, NULL, &name, error))
        return false;
    gss_OID_desc mechanisms[] = { *gss_mech_krb5, spnego };
    gss_OID_set_desc wanted = { kerberos->use == SKEP_KERBEROS_IN_HTTP ? 2 : 1, mechanisms };
    OM_uint32 minor = 0, ignored;
    OM_uint32 major = gss_acquire_cred_from(&minor, name, GSS_C_INDEFINITE, &wanted, usage, store,
                                            &kerberos->credentials, NULL, NULL);
    gss_release_name(&ignored, &name);
    if (major != GSS_S_COMPLETE)
        return fail_status(major, minor, error);
    /* SPNEGO would also take NTLM, where that is installed. */
    if (kerberos->use == SKEP_KERBEROS_IN_HTTP)
        major = gss_set_neg_mechs(&minor, kerberos->credentials, gss_mech_set_krb5_both);
    return major == GSS_S_COMPLETE || fail_status(major, minor, error);
}

/* The tickets stay in this process, and the library renews them from the keytab. */
static bool log_in(SkepKerberos *kerberos, const SkepKerberosNames *names, GError **error)
{
    g_autofree char *cache = g_strconcat("MEMORY:", names->client_principal, NULL);
    gss_key_value_element_desc places[] = { { "client_keytab", names->keytab },
                                            { "ccache", cache } };
    return acquire(kerberos, names->client_principal, GSS_C_INITIATE,
                   &(gss_key_value_set_desc){ G_N_ELEMENTS(places), places }, error);
}

SkepKerberos *skep_kerberos_new_client(const SkepKerberosNames *names, const char *service_host,
                                       SkepKerberosUse use, GError **error)
{
    g_autoptr(SkepKerberos) kerberos = g_new0(SkepKerberos, 1);
    kerberos->use = use;
    if (!import_name(names->service_principal, service_host, &kerberos->service, error) ||
        (names->keytab != NULL && !log_in(kerberos, names, error)))
        return NULL;
    return g_steal_pointer(&kerberos);
}

SkepKerberos *skep_kerberos_new_server(const char *principal, const char *keytab,
                                       SkepKerberosUse use, GError **error)
{
    g_autoptr(SkepKerberos) kerberos = g_new0(SkepKerberos, 1);
    kerberos->use = use;
    gss_key_value_element_desc place = { "keytab", keytab };
    return acquire(kerberos, principal, GSS_C_ACCEPT, &(gss_key_value_set_desc){ 1, &place }, error)
               ? g_steal_pointer(&kerberos)
               : NULL;
}

void skep_kerberos_free(SkepKerberos *kerberos)
{
    if (kerberos == NULL)
        return;
    OM_uint32 ignored;
    gss_delete_sec_context(&ignored, &kerberos->context, GSS_C_NO_BUFFER);
    gss_release_cred(&ignored, &kerberos->credentials);
    gss_release_name(&ignored, &kerberos->service);
    gss_release_name(&ignored, &kerberos->client);
    g_free(kerberos->client_principal);
    g_free(kerberos);
}

static bool step_as_client(SkepKerberos *kerberos, gss_buffer_desc *token, gss_buffer_desc *reply,
                           GError **error)
{
    bool is_http = kerberos->use == SKEP_KERBEROS_IN_HTTP;
    OM_uint32 minor = 0;
    OM_uint32 major = gss_init_sec_context(
        &minor, kerberos->credentials, &kerberos->context, kerberos->service, gss_mech_krb5,
        is_http ? 0 : SASL_FLAGS, 0, GSS_C_NO_CHANNEL_BINDINGS, token, NULL, reply, NULL, NULL);
    kerberos->is_established = major == GSS_S_COMPLETE;
    return !GSS_ERROR(major) || fail_status(major, minor, error);
}

static bool step_as_server(SkepKerberos *kerberos, gss_buffer_desc *token, gss_buffer_desc *reply,
                           GError **error)
{
    OM_uint32 minor = 0;
    OM_uint32 major = gss_accept_sec_context(&minor, &kerberos->context, kerberos->credentials,
                                             token, GSS_C_NO_CHANNEL_BINDINGS, &kerberos->client,
                                             NULL, reply, NULL, NULL, NULL);
    if (major == GSS_S_CONTINUE_NEEDED)
        return skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The token holds no Kerberos ticket.");
    gss_buffer_desc name = GSS_C_EMPTY_BUFFER;
    if (major == GSS_S_COMPLETE)
        major = gss_display_name(&minor, kerberos->client, &name, NULL);
    if (major != GSS_S_COMPLETE)
        return fail_status(major, minor, error);
    kerberos->client_principal = take_text(&name);
    /* Some KDCs give anybody a ticket under this name. */
    kerberos->is_established =
        !g_str_has_prefix(kerberos->client_principal, "WELLKNOWN/ANONYMOUS@");
    return kerberos->is_established ||
           skep_fail(error, SKEP_ERROR_ACCESS_DENIED, "The ticket is anonymous.");
}

GBytes *skep_kerberos_step(SkepKerberos *kerberos, const void *token, size_t length, GError **error)
{
    gss_buffer_desc given = { length, (void *) token };
    gss_buffer_desc reply = GSS_C_EMPTY_BUFFER;
    bool stepped = kerberos->service != GSS_C_NO_NAME
                       ? step_as_client(kerberos, &given, &reply, error)
                       : step_as_server(kerberos, &given, &reply, error);
    g_autoptr(GBytes) bytes = take_bytes(&reply);
    return stepped ? g_steal_pointer(&bytes) : NULL;
}

bool skep_kerberos_is_established(const SkepKerberos *kerberos)
{
    return kerberos->is_established;
}

const char *skep_kerberos_client_principal(const SkepKerberos *kerberos)
{
    return kerberos->client_principal;
}

char *skep_kerberos_client_user(const SkepKerberos *kerberos)
{
    OM_uint32 ignored;
    gss_buffer_desc name = GSS_C_EMPTY_BUFFER;
    if (gss_localname(&ignored, kerberos->client, gss_mech_krb5, &name) == GSS_S_COMPLETE)
        return take_text(&name);
    return g_strdup(kerberos->client_principal);
}

bool skep_kerberos_wrap(SkepKerberos *kerberos, bool encrypted, const void *bytes, size_t length,
                        struct evbuffer *output, GError **error)
{
    OM_uint32 minor = 0;
    gss_buffer_desc token = GSS_C_EMPTY_BUFFER;
    OM_uint32 major = gss_wrap(&minor, kerberos->context, encrypted, GSS_C_QOP_DEFAULT,
                               &(gss_buffer_desc){ length, (void *) bytes }, NULL, &token);
    if (major != GSS_S_COMPLETE)
        return fail_status(major, minor, error);
    skep_wire_add_string(output, token.value, token.length);
    gss_release_buffer(&minor, &token);
    return true;
}

GBytes *skep_kerberos_unwrap(SkepKerberos *kerberos, bool encrypted, const void *token,
                             size_t length, GError **error)
{
    OM_uint32 minor = 0;
    int was_encrypted = false;
    gss_buffer_desc content = GSS_C_EMPTY_BUFFER;
    OM_uint32 major =
        gss_unwrap(&minor, kerberos->context, &(gss_buffer_desc){ length, (void *) token },
                   &content, &was_encrypted, NULL);
    g_autoptr(GBytes) bytes = take_bytes(&content);
    if (major != GSS_S_COMPLETE)
        fail_status(major, minor, error);
    else if (encrypted && !was_encrypted)
        skep_error_set(error, SKEP_ERROR_ACCESS_DENIED, SKEP_NO_SPAN,
                       "A frame is not encrypted, though that was agreed.");
    else
        return g_steal_pointer(&bytes);
    return NULL;
}

size_t skep_kerberos_wrap_capacity(SkepKerberos *kerberos, bool encrypted, size_t token_length)
{
    OM_uint32 ignored, capacity = 0;
    gss_wrap_size_limit(&ignored, kerberos->context, encrypted, GSS_C_QOP_DEFAULT, token_length,
                        &capacity);
    return capacity;
}
