/* http_sign_in.c - who is calling over HTTP: by Unix account, Basic, Negotiate or cookie.
 *
 * Each request stands for itself, since a gateway may send many users' over one connection. */
#include "service/auth/cookie.h"
#include "service/background.h"
#include "service/transport/http_connection.h"

static SkepGatekeeper *gatekeeper_of(const SkepHttpConnection *self)
{
    return skep_connection_gatekeeper(&self->base);
}

static bool takes_tickets(const SkepHttpConnection *self)
{
    return gatekeeper_of(self)->proof == SKEP_PROOF_TICKET;
}

static void add_ticket_reply(SkepHttpConnection *self)
{
    g_autoptr(GBytes) reply = g_steal_pointer(&self->ticket_reply);
    if (reply == NULL || g_bytes_get_size(reply) == 0)
        return;
    g_autofree char *text = g_base64_encode(g_bytes_get_data(reply, NULL), g_bytes_get_size(reply));
    evbuffer_add_printf(self->base.channel.output, "WWW-Authenticate: Negotiate %s\r\n", text);
}

/* PyHive fails on any cookie. It connects anew for each call, so a connection's first answer sets
 * none. Only a password or a ticket earns one, or else a cookie would never expire. */
static void add_cookie(SkepHttpConnection *self)
{
    const SkepConnection *connection = &self->base;
    g_autofree char *cookie =
        self->has_answered && self->earns_cookie
            ? skep_cookie_issue(gatekeeper_of(self), connection->user, connection->channel.host)
            : NULL;
    self->earns_cookie = false;
    if (cookie != NULL)
        evbuffer_add_printf(connection->channel.output, "Set-Cookie: %s\r\n", cookie);
}

void skep_http_add_sign_in_headers(SkepHttpConnection *self, enum http_status status)
{
    if (status == HTTP_STATUS_UNAUTHORIZED)
        evbuffer_add_printf(self->base.channel.output, "WWW-Authenticate: %s\r\n",
                            takes_tickets(self) ? "Negotiate" : "Basic realm=\"Skep\"");
    add_ticket_reply(self);
    add_cookie(self);
}

static void let_in(SkepHttpConnection *self)
{
    g_autoptr(GError) error = NULL;
    if (skep_connection_enroll(&self->base, &error))
        skep_http_await_body(self);
    else
        skep_http_refuse_in_words(self, HTTP_STATUS_SERVICE_UNAVAILABLE, error->message);
}

void skep_http_take_admission(SkepConnection *connection, SkepAdmission *admission,
                              const GError *refusal)
{
    SkepHttpConnection *self = (SkepHttpConnection *) connection;
    const SkepGatekeeper *gatekeeper = gatekeeper_of(self);
    bool has_sign_in = skep_gatekeeper_has_sign_in(gatekeeper);
    if (refusal != NULL) {
        if (has_sign_in && refusal->code == SKEP_ERROR_ACCESS_DENIED)
            skep_http_refuse(self, HTTP_STATUS_UNAUTHORIZED, refusal->message);
        else
            skep_http_refuse_in_words(self, HTTP_STATUS_FORBIDDEN, refusal->message);
        return;
    }
    if (gatekeeper->proof == SKEP_PROOF_TICKET) {
        self->ticket_reply = g_steal_pointer(&skep_admission_get_ticket(admission)->reply);
    } else if (gatekeeper->proof == SKEP_PROOF_PASSWORD) {
        self->authorization = g_strdup(skep_http_header(self, "Authorization"));
        self->authorized_until =
            skep_monotonic_milliseconds() + skep_passwords_memory_span(gatekeeper->passwords);
    }
    self->earns_cookie = has_sign_in;
    let_in(self);
}

/* NULL if the header is of another scheme. */
static guchar *decode(const char *authorization, const char *scheme, gsize *length)
{
    return g_ascii_strncasecmp(authorization, scheme, strlen(scheme)) == 0
               ? g_base64_decode(authorization + strlen(scheme), length)
               : NULL;
}

/* The user and the password; NULL if the header is not Basic authorization. */
static GStrv read_credentials(const char *authorization)
{
    gsize length = 0;
    g_autofree guchar *bytes = decode(authorization, "Basic ", &length);
    if (bytes == NULL)
        return NULL;
    g_autofree char *text = g_strndup((const char *) bytes, length);
    return strlen(text) == length && strchr(text, ':') != NULL ? g_strsplit(text, ":", 2) : NULL;
}

static void replace_user(SkepHttpConnection *self, char *user)
{
    g_clear_pointer(&self->authorization, g_free);
    g_free(self->base.user);
    self->base.user = user;
}

static void refuse_stranger(SkepHttpConnection *self)
{
    skep_http_refuse(self, HTTP_STATUS_UNAUTHORIZED,
                     takes_tickets(self) ? "hive.server2.authentication asks for a Kerberos ticket."
                                         : "Sign in with a user name and a password.");
}

static void admit_by_cookie(SkepHttpConnection *self)
{
    g_autoptr(GError) error = NULL;
    replace_user(self,
                 skep_cookie_check(gatekeeper_of(self), skep_http_header(self, "Cookie"), &error));
    if (self->base.user != NULL) {
        let_in(self);
    } else if (error != NULL) {
        g_message("Refused a cookie from %s. %s", self->base.channel.host, error->message);
        skep_http_refuse(self, HTTP_STATUS_UNAUTHORIZED, error->message);
    } else {
        refuse_stranger(self);
    }
}

static void admit_by_ticket(SkepHttpConnection *self, const char *authorization)
{
    gsize length = 0;
    g_autofree guchar *token = decode(authorization, "Negotiate ", &length);
    if (token == NULL)
        refuse_stranger(self);
    else
        skep_connection_await(&self->base,
                              skep_admission_by_ticket(gatekeeper_of(self), SKEP_KERBEROS_IN_HTTP,
                                                       token, length, self->base.channel.host));
}

static void admit_by_password(SkepHttpConnection *self, const char *authorization,
                              char **credentials)
{
    if (self->authorization != NULL && skep_secrets_equal(self->authorization, authorization) &&
        skep_monotonic_milliseconds() < self->authorized_until) {
        self->earns_cookie = true;
        let_in(self);
        return;
    }
    replace_user(self, NULL);
    SkepCredentials given = { credentials[0], credentials[1], self->base.channel.host,
                              .repeated = true };
    skep_connection_await(&self->base, skep_admission_by_password(gatekeeper_of(self), &given));
}

/* A connection's account does not change. */
static void admit_by_account(SkepHttpConnection *self)
{
    SkepConnection *connection = &self->base;
    if (connection->user != NULL)
        let_in(self);
    else
        skep_connection_await(
            connection, skep_admission_by_account(gatekeeper_of(self), connection->channel.socket));
}

void skep_http_admit(SkepHttpConnection *self)
{
    const SkepGatekeeper *gatekeeper = gatekeeper_of(self);
    const char *authorization = skep_http_header(self, "Authorization");
    g_auto(GStrv) credentials = authorization != NULL ? read_credentials(authorization) : NULL;
    if (authorization == NULL && skep_gatekeeper_has_sign_in(gatekeeper)) {
        admit_by_cookie(self);
    } else if (authorization != NULL && takes_tickets(self)) {
        admit_by_ticket(self, authorization);
    } else if (authorization != NULL && credentials == NULL) {
        skep_http_refuse(self, HTTP_STATUS_UNAUTHORIZED,
                         "The server takes only Basic authorization.");
    } else if (gatekeeper->proof == SKEP_PROOF_ACCOUNT) {
        admit_by_account(self);
    } else if (credentials != NULL && gatekeeper->proof == SKEP_PROOF_PASSWORD) {
        admit_by_password(self, authorization, credentials);
    } else if (gatekeeper->proof == SKEP_PROOF_NONE) {
        replace_user(self, credentials != NULL ? g_strdup(credentials[0]) : NULL);
        let_in(self);
    } else {
        refuse_stranger(self);
    }
}
