/* http.c - ThriftHttpCLIService: a Thrift message in each POST.
 *
 * A request's head is judged, and its caller admitted, before its body is read. Every refusal ends
 * the connection. Sessions outlive connections here, since some clients connect anew for each call.
 *
 * A web page in the user's browser calls from the user's own account, so the account check does not
 * stop it. Two rules do: a page cannot send Thrift's content type to another origin, and one that
 * has pointed its own name at this machine cannot hide that name in the Host header. */
#include "service/auth/cookie.h"
#include "service/background.h"
#include "service/transport/http_request.h"
#include "service/transport/listen.h"
#include "service/transport/thrift_cli_service.h"
#include "thrift/wire/sasl.h"

#define THRIFT_CONTENT_TYPE "application/x-thrift"
#define BASIC_SCHEME "Basic "

const SkepSetting skep_setting_http_port = {
    .name = "hive.server2.thrift.http.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "10001",
    .minimum = 1,
    .maximum = 65535,
    .doc = "The port of the HTTP transport. The option http-port sets it too.",
};

const SkepSetting skep_setting_http_path = {
    .name = "hive.server2.thrift.http.path",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "cliservice",
    .doc = "The path that HTTP clients post to.",
};

const SkepSetting skep_setting_http_idle_time = {
    .name = "hive.server2.thrift.http.max.idle.time",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "1800s",
    .minimum = 1000,
    .maximum = INT32_MAX,
    .doc = "An HTTP connection that is idle for this long, or takes this long over a request's "
           "body or a response, is closed. Its sessions stay open.",
};

typedef enum {
    AWAITING_FIRST_BYTE,
    AWAITING_INPUT,
    AWAITING_ADMISSION,
    AWAITING_ANSWER,
    AWAITING_CLOSE,
} Stage;

typedef struct {
    SkepChannel channel;
    SkepCaller caller;
    SkepEventLoop *loop;
    GList link;
    Stage stage;
    SkepHttpRequest request;
    SkepAdmission *admission;
    SkepRpc *parked;
    bool has_answered;

    char *user;
    char *acts_for;
    char *authorization; /* the header that proved `user`, if one did */
    int64_t authorized_until;
} Connection;

static const SkepSettings *settings_of(const Connection *connection)
{
    return connection->loop->dispatcher.settings;
}

static const char *header(const Connection *connection, const char *name)
{
    return skep_http_request_header(&connection->request, name);
}

static void free_connection(void *data)
{
    Connection *connection = data;
    skep_rpc_abandon(connection->parked);
    g_queue_unlink(&connection->loop->connections, &connection->link);
    evbuffer_free(connection->caller.reply);
    skep_admission_free(connection->admission);
    skep_http_request_clear(&connection->request);
    skep_channel_close(&connection->channel);
    g_free(connection->user);
    g_free(connection->acts_for);
    g_free(connection->authorization);
    g_free(connection);
}

static void hang_up(Connection *connection)
{
    connection->stage = AWAITING_CLOSE;
    skep_channel_hang_up(&connection->channel);
}

/* Moves the caller's reply into a response. `cookie` may be NULL. */
static void respond(Connection *connection, enum http_status status, const char *content_type,
                    const char *cookie, bool keeps_alive)
{
    struct evbuffer *output = connection->channel.output;
    evbuffer_add_printf(output,
                        "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                        "X-Content-Type-Options: nosniff\r\n",
                        status, http_status_str(status), content_type,
                        evbuffer_get_length(connection->caller.reply));
    if (status == HTTP_STATUS_UNAUTHORIZED)
        evbuffer_add_printf(output, "WWW-Authenticate: Basic realm=\"Skep\"\r\n");
    if (cookie != NULL)
        evbuffer_add_printf(output, "Set-Cookie: %s\r\n", cookie);
    evbuffer_add_printf(output, "%s\r\n", keeps_alive ? "" : "Connection: close\r\n");
    evbuffer_add_buffer(output, connection->caller.reply);
    if (!keeps_alive)
        hang_up(connection);
}

static void refuse(Connection *connection, enum http_status status, const char *reason)
{
    evbuffer_add_printf(connection->caller.reply, "%s\n", reason);
    respond(connection, status, "text/plain; charset=utf-8", NULL, false);
}

static bool has_right_type(const Connection *connection)
{
    const char *type = header(connection, "Content-Type");
    size_t length = strlen(THRIFT_CONTENT_TYPE);
    return type != NULL && g_ascii_strncasecmp(type, THRIFT_CONTENT_TYPE, length) == 0 &&
           strchr("; ", type[length]) != NULL;
}

/* Thrift's clients show an exception's text, but of an HTTP error only the number. */
static void refuse_in_words(Connection *connection, const char *reason)
{
    if (!has_right_type(connection)) {
        refuse(connection, HTTP_STATUS_FORBIDDEN, reason);
        return;
    }
    skep_message_write_exception(connection->caller.reply, NULL,
                                 THRIFT_APPLICATION_EXCEPTION_ERROR_UNKNOWN, reason);
    respond(connection, HTTP_STATUS_OK, THRIFT_CONTENT_TYPE, NULL, false);
}

/* Until its first request is admitted, a connection has only the time to sign in. */
static void await_input(Connection *connection)
{
    connection->stage = AWAITING_INPUT;
    skep_channel_set_deadline(
        &connection->channel,
        skep_settings_number(settings_of(connection), &skep_setting_http_idle_time));
}

/* PyHive fails on any cookie. It connects anew for each call, so a connection's first answer sets
 * none. Only a password earns one, or else a cookie would never expire. */
static void send_answer(Connection *connection)
{
    g_autofree char *cookie = NULL;
    if (connection->authorization != NULL && connection->has_answered)
        cookie = skep_cookie_issue(connection->loop->gatekeeper, connection->user);
    connection->has_answered = true;
    await_input(connection);
    respond(connection, HTTP_STATUS_OK, THRIFT_CONTENT_TYPE, cookie,
            connection->request.keeps_alive);
    skep_http_request_clear(&connection->request);
    skep_http_request_init(&connection->request, connection->loop->limits.max_bytes);
}

static void dispatch(Connection *connection)
{
    SkepEventLoop *loop = connection->loop;
    const SkepHttpRequest *request = &connection->request;
    g_autoptr(GError) error = NULL;
    if (!skep_scan_whole_message(loop->limits, request->body, request->body_length, &error)) {
        refuse(connection, HTTP_STATUS_BAD_REQUEST, error->message);
        return;
    }
    connection->caller.user = connection->user;
    connection->caller.acts_for = connection->acts_for;
    connection->parked = skep_rpc_dispatch(&loop->dispatcher, &connection->caller, request->body,
                                           request->body_length);
    if (connection->parked == NULL) {
        send_answer(connection);
        return;
    }
    connection->stage = AWAITING_ANSWER;
    skep_channel_clear_deadline(&connection->channel);
}

static void await_body(Connection *connection)
{
    const char *expectation = header(connection, "Expect");
    if (expectation != NULL && g_ascii_strcasecmp(expectation, "100-continue") == 0)
        evbuffer_add_printf(connection->channel.output, "HTTP/1.1 100 Continue\r\n\r\n");
    await_input(connection);
}

static void proceed(Connection *connection);

static void on_admission_decided(void *data, const char *user, const GError *refusal)
{
    Connection *connection = data;
    const SkepPasswords *passwords = connection->loop->gatekeeper->passwords;
    if (refusal == NULL) {
        connection->user = g_strdup(user);
        if (passwords != NULL) {
            connection->authorization = g_strdup(header(connection, "Authorization"));
            connection->authorized_until =
                skep_monotonic_milliseconds() + skep_passwords_memory_span(passwords);
        }
        await_body(connection);
    } else if (passwords != NULL && refusal->code == SKEP_ERROR_ACCESS_DENIED) {
        refuse(connection, HTTP_STATUS_UNAUTHORIZED, refusal->message);
    } else {
        refuse_in_words(connection, refusal->message);
    }
    g_clear_pointer(&connection->admission, skep_admission_free);
    proceed(connection);
}

/* The user and the password; NULL if the header is not Basic authorization. */
static GStrv read_credentials(const char *authorization)
{
    if (g_ascii_strncasecmp(authorization, BASIC_SCHEME, strlen(BASIC_SCHEME)) != 0)
        return NULL;
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(authorization + strlen(BASIC_SCHEME), &length);
    g_autofree char *text = g_strndup((const char *) bytes, length);
    return strlen(text) == length && strchr(text, ':') != NULL ? g_strsplit(text, ":", 2) : NULL;
}

static void forget_user(Connection *connection)
{
    g_clear_pointer(&connection->user, g_free);
    g_clear_pointer(&connection->authorization, g_free);
}

static void admit_by_cookie(Connection *connection)
{
    g_autoptr(GError) error = NULL;
    forget_user(connection);
    connection->user =
        skep_cookie_check(connection->loop->gatekeeper, header(connection, "Cookie"), &error);
    if (connection->user != NULL) {
        await_body(connection);
        return;
    }
    if (error != NULL)
        g_message("Refused a cookie from %s. %s", connection->channel.host, error->message);
    refuse(connection, HTTP_STATUS_UNAUTHORIZED,
           error != NULL ? error->message : "Sign in with a user name and a password.");
}

static void admit_by_password(Connection *connection, const char *authorization, char **credentials)
{
    if (connection->authorization != NULL &&
        skep_secrets_equal(connection->authorization, authorization) &&
        skep_monotonic_milliseconds() < connection->authorized_until) {
        await_body(connection);
        return;
    }
    forget_user(connection);
    SkepEventLoop *loop = connection->loop;
    SkepCredentials given = { credentials[0], credentials[1], connection->channel.host,
                              .repeated = true };
    connection->stage = AWAITING_ADMISSION;
    connection->admission = skep_admission_by_password(loop->gatekeeper, loop->dispatcher.base,
                                                       &given, on_admission_decided, connection);
}

/* A connection's account does not change. */
static void admit_by_account(Connection *connection)
{
    if (connection->user != NULL) {
        await_body(connection);
        return;
    }
    SkepEventLoop *loop = connection->loop;
    connection->stage = AWAITING_ADMISSION;
    connection->admission =
        skep_admission_by_account(loop->gatekeeper, loop->dispatcher.base,
                                  connection->channel.socket, on_admission_decided, connection);
}

static void admit(Connection *connection)
{
    const SkepGatekeeper *gatekeeper = connection->loop->gatekeeper;
    const char *authorization = header(connection, "Authorization");
    g_auto(GStrv) credentials = authorization != NULL ? read_credentials(authorization) : NULL;
    if (authorization != NULL && credentials == NULL) {
        refuse(connection, HTTP_STATUS_UNAUTHORIZED, "The server takes only Basic authorization.");
    } else if (gatekeeper->accounts != NULL) {
        admit_by_account(connection);
    } else if (gatekeeper->passwords == NULL) {
        forget_user(connection);
        connection->user = credentials != NULL ? g_strdup(credentials[0]) : NULL;
        await_body(connection);
    } else if (credentials != NULL) {
        admit_by_password(connection, authorization, credentials);
    } else {
        admit_by_cookie(connection);
    }
}

static char *trim_slashes(const char *path)
{
    char *trimmed = g_strdup(path + strspn(path, "/"));
    if (g_str_has_suffix(trimmed, "/"))
        trimmed[strlen(trimmed) - 1] = '\0';
    return trimmed;
}

static char *service_path(const SkepSettings *settings)
{
    return trim_slashes(skep_settings_text(settings, &skep_setting_http_path));
}

static bool has_right_path(const Connection *connection)
{
    const char *path = connection->request.path;
    g_autofree char *asked = trim_slashes(path != NULL ? path : "");
    g_autofree char *served = service_path(settings_of(connection));
    return strcmp(asked, served) == 0;
}

static bool has_right_host(const Connection *connection)
{
    if (connection->loop->gatekeeper->accounts == NULL)
        return true;
    g_autofree char *origin = g_strconcat("http://", header(connection, "Host"), NULL);
    g_autofree char *host = NULL;
    return g_uri_split_network(origin, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) &&
           (skep_host_is_loopback(host) ||
            g_ascii_strcasecmp(host, skep_listen_host(settings_of(connection))) == 0);
}

/* A gateway names the user that it acts for in each request's URL. */
static bool read_query(Connection *connection)
{
    g_clear_pointer(&connection->acts_for, g_free);
    if (connection->request.query == NULL)
        return true;
    g_autoptr(GHashTable) parameters =
        g_uri_parse_params(connection->request.query, -1, "&",
                           G_URI_PARAMS_CASE_INSENSITIVE | G_URI_PARAMS_WWW_FORM, NULL);
    const char *name = parameters != NULL ? g_hash_table_lookup(parameters, "doAs") : NULL;
    if (name != NULL && *name != '\0')
        connection->acts_for = g_strdup(name);
    return parameters != NULL;
}

static void take_head(Connection *connection)
{
    if (connection->loop->gatekeeper->tls != NULL && connection->channel.tls == NULL)
        refuse_in_words(connection, SKEP_TLS_NEEDED_TEXT);
    else if (!has_right_host(connection))
        refuse(connection, HTTP_STATUS_FORBIDDEN,
               "Without sign-in, the server answers only to localhost or a loopback address.");
    else if (!has_right_path(connection))
        refuse(connection, HTTP_STATUS_NOT_FOUND,
               "Nothing is here. Use the path in hive.server2.thrift.http.path, which is "
               "cliservice unless it was changed.");
    else if (connection->request.parser.method != HTTP_POST)
        refuse(connection, HTTP_STATUS_METHOD_NOT_ALLOWED,
               "This is a SQL server. Connect with a HiveServer2 client, such as beeline.");
    else if (!has_right_type(connection))
        refuse(connection, HTTP_STATUS_UNSUPPORTED_MEDIA_TYPE,
               "The Content-Type must be " THRIFT_CONTENT_TYPE ".");
    else if (!read_query(connection))
        refuse(connection, HTTP_STATUS_BAD_REQUEST, "The URL's query is not KEY=VALUE pairs.");
    else
        admit(connection);
}

/* A client of the binary port is told in its own language. */
static void take_first_byte(Connection *connection, uint8_t first_byte)
{
    static const char reason[] = "This port speaks HTTP. Add transportMode=http and httpPath to "
                                 "the URL, or connect to the binary port.";
    connection->stage = AWAITING_INPUT;
    if (first_byte == SKEP_FIRST_BYTE_OF_TLS) {
        g_message("Refused a connection. " SKEP_NO_TLS_TEXT);
        refuse(connection, HTTP_STATUS_BAD_REQUEST, SKEP_NO_TLS_TEXT);
    } else if (first_byte == SKEP_FIRST_BYTE_OF_MESSAGE) {
        skep_message_write_exception(connection->channel.output, NULL,
                                     THRIFT_APPLICATION_EXCEPTION_ERROR_PROTOCOL_ERROR, reason);
        hang_up(connection);
    } else if (first_byte == SKEP_SASL_START) {
        skep_sasl_write_handshake(connection->channel.output, SKEP_SASL_BAD, reason);
        hang_up(connection);
    }
}

static void take_request(Connection *connection, const uint8_t *input, size_t length)
{
    size_t used = 0;
    SkepHttpProgress progress = skep_http_request_read(&connection->request, input, length, &used);
    skep_channel_consume(&connection->channel, used);
    switch (progress) {
    case SKEP_HTTP_INCOMPLETE:
        break;
    case SKEP_HTTP_HEAD_READ:
        take_head(connection);
        break;
    case SKEP_HTTP_BODY_READ:
        dispatch(connection);
        break;
    case SKEP_HTTP_MALFORMED:
        refuse(connection, HTTP_STATUS_BAD_REQUEST,
               "The request is not HTTP, or its headers are larger than 80 KB.");
        break;
    case SKEP_HTTP_TOO_LARGE:
        refuse(connection, HTTP_STATUS_PAYLOAD_TOO_LARGE,
               "The request is larger than hive.server2.thrift.max.message.size.");
        break;
    case SKEP_HTTP_NO_MEMORY:
        refuse(connection, HTTP_STATUS_SERVICE_UNAVAILABLE,
               "The request needs more memory than is left.");
        break;
    }
}

static bool wants_input(const Connection *connection)
{
    return connection->stage == AWAITING_FIRST_BYTE || connection->stage == AWAITING_INPUT;
}

/* Returns whether anything was done. */
static bool take_input(Connection *connection)
{
    size_t length = 0;
    const uint8_t *input = skep_channel_input(&connection->channel, &length);
    if (length == 0 || !wants_input(connection))
        return false;
    if (connection->stage == AWAITING_FIRST_BYTE)
        take_first_byte(connection, input[0]);
    else
        take_request(connection, input, length);
    return true;
}

/* A client that does not read its replies gets no more of them. */
static void proceed(Connection *connection)
{
    bool flushed;
    do
        flushed = skep_channel_flush(&connection->channel);
    while (flushed && take_input(connection));
    skep_channel_want_input(&connection->channel, flushed && wants_input(connection));
}

static void on_answered(SkepCaller *caller)
{
    Connection *connection = (Connection *) ((char *) caller - offsetof(Connection, caller));
    connection->parked = NULL;
    send_answer(connection);
    proceed(connection);
}

static void on_ready(SkepChannel *channel)
{
    proceed((Connection *) channel);
}

static void on_broken(SkepChannel *channel)
{
    free_connection(channel);
}

static void accept_connection(SkepEventLoop *loop, int socket, const struct sockaddr *peer)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .channel = { .ready = on_ready, .broken = on_broken },
        .caller = { .reply = evbuffer_new(), .answered = on_answered },
        .loop = loop,
        .link.data = connection,
    };
    skep_http_request_init(&connection->request, loop->limits.max_bytes);
    skep_event_loop_adopt(loop, &connection->channel, &connection->caller, socket, peer);
    g_queue_push_tail_link(&loop->connections, &connection->link);
}

static char *url_suffix(const SkepSettings *settings)
{
    g_autofree char *path = service_path(settings);
    return g_strconcat(";transportMode=http;httpPath=", path, NULL);
}

static const SkepThriftCliServiceClass http_service_class = {
    .service = { .name = "ThriftHttpCLIService",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .port = &skep_setting_http_port,
    .accept = accept_connection,
    .drop = free_connection,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_http_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    return skep_thrift_cli_service_new(&http_service_class, cli, gatekeeper);
}
