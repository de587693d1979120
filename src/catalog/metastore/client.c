/* client.c - calls to a Hive Metastore: the pool, failover and retries. */
#include "catalog/metastore/client.h"

#include "base/kerberos_settings.h"
#include "thrift/wire/peer.h"

#define DEFAULT_PORT 9083
#define CONNECT_TIMEOUT_MILLISECONDS 5000
#define MAX_IDLE_CONNECTIONS 16
/* A firewall may drop an idle connection without a word to either side. */
#define LONGEST_IDLE (60 * G_TIME_SPAN_SECOND)

const SkepSetting skep_setting_metastore_uris = {
    .name = "hive.metastore.uris",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The servers of a Hive Metastore, as thrift://host:port with commas between them. If "
           "empty, the catalog is the data directory's own.",
};

const SkepSetting skep_setting_metastore_timeout = {
    .name = "hive.metastore.client.socket.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "60s",
    .default_unit = "s",
    .doc = "How long to wait for an answer of the metastore.",
};

const SkepSetting skep_setting_metastore_sasl = {
    .name = "hive.metastore.sasl.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether to sign in to the metastore with Kerberos: as "
           "hive.server2.authentication.kerberos.principal, or else with the ticket from kinit.",
};

const SkepSetting skep_setting_metastore_principal = {
    .name = "hive.metastore.kerberos.principal",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "hive/_HOST",
    .doc = "The metastore's Kerberos principal. _HOST stands for the host in its URI.",
};

const SkepSetting skep_setting_metastore_tls = {
    .name = "hive.metastore.use.SSL",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether to reach the metastore through TLS. The system must trust its certificate.",
};

typedef struct {
    char *host;
    int port;
} Server;

typedef struct {
    SkepPeer *peer;
    size_t server;
    int64_t idle_since;
} Connection;

struct SkepMetastoreClient {
    const char *uris;
    GArray *servers;
    SkepPeerOptions options;

    GMutex mutex; /* guards what follows */
    GArray *idle; /* Connections */
    size_t preferred;
};

static void server_clear(void *server)
{
    g_free(((Server *) server)->host);
}

static bool add_server(SkepMetastoreClient *client, const char *uri, GError **error)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    int port = -1;
    if (!g_uri_split_network(uri, G_URI_FLAGS_NONE, &scheme, &host, &port, NULL) ||
        strcmp(scheme, "thrift") != 0 || *host == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT,
                         "%s has '%s', which is not like thrift://host:9083.",
                         skep_setting_metastore_uris.name, uri);
    Server server = { g_steal_pointer(&host), port < 0 ? DEFAULT_PORT : port };
    g_array_append_val(client->servers, server);
    return true;
}

static const char *text_or_null(const SkepSettings *settings, const SkepSetting *setting)
{
    const char *text = skep_settings_text(settings, setting);
    return *text == '\0' ? NULL : text;
}

static SkepPeerOptions read_options(const SkepSettings *settings)
{
    bool uses_kerberos = skep_settings_boolean(settings, &skep_setting_metastore_sasl);
    return (SkepPeerOptions){
        .login_timeout_milliseconds = CONNECT_TIMEOUT_MILLISECONDS,
        .timeout_milliseconds = skep_settings_number(settings, &skep_setting_metastore_timeout),
        .tls.enabled = skep_settings_boolean(settings, &skep_setting_metastore_tls),
        .sasl = uses_kerberos ? SKEP_PEER_GSSAPI : SKEP_PEER_NO_SASL,
        .kerberos = { skep_settings_text(settings, &skep_setting_metastore_principal),
                      text_or_null(settings, &skep_setting_kerberos_principal),
                      text_or_null(settings, &skep_setting_kerberos_keytab) },
    };
}

SkepMetastoreClient *skep_metastore_client_new(const SkepSettings *settings, GError **error)
{
    SkepMetastoreClient *client = g_new0(SkepMetastoreClient, 1);
    client->uris = skep_settings_text(settings, &skep_setting_metastore_uris);
    client->options = read_options(settings);
    client->servers = g_array_new(FALSE, FALSE, sizeof(Server));
    g_array_set_clear_func(client->servers, server_clear);
    client->idle = g_array_new(FALSE, FALSE, sizeof(Connection));
    g_mutex_init(&client->mutex);
    g_auto(GStrv) uris = g_strsplit(client->uris, ",", -1);
    for (char **uri = uris; *uri != NULL; uri++) {
        if (!add_server(client, g_strstrip(*uri), error)) {
            skep_metastore_client_free(client);
            return NULL;
        }
    }
    return client;
}

void skep_metastore_client_free(SkepMetastoreClient *client)
{
    for (guint i = 0; i < client->idle->len; i++)
        skep_peer_free(g_array_index(client->idle, Connection, i).peer);
    g_array_unref(client->idle);
    g_array_unref(client->servers);
    g_mutex_clear(&client->mutex);
    g_free(client);
}

/* One that is idle and to the preferred server; else its peer is NULL. */
static Connection take_connection(SkepMetastoreClient *client)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    while (client->idle->len > 0) {
        Connection connection = g_array_index(client->idle, Connection, client->idle->len - 1);
        g_array_set_size(client->idle, client->idle->len - 1);
        if (connection.server == client->preferred && !skep_peer_has_ended(connection.peer) &&
            g_get_monotonic_time() - connection.idle_since < LONGEST_IDLE)
            return connection;
        skep_peer_free(connection.peer);
    }
    return (Connection){ .server = client->preferred };
}

static void return_connection(SkepMetastoreClient *client, Connection connection)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    connection.idle_since = g_get_monotonic_time();
    if (client->idle->len < MAX_IDLE_CONNECTIONS)
        g_array_append_val(client->idle, connection);
    else
        skep_peer_free(connection.peer);
}

/* Returns the next server, which later calls try first. */
static size_t give_up_server(SkepMetastoreClient *client, size_t server)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&client->mutex);
    size_t next = (server + 1) % client->servers->len;
    if (client->preferred == server)
        client->preferred = next;
    return next;
}

static SkepPeer *connect_to(const SkepMetastoreClient *client, size_t index, GError **error)
{
    const Server *server = &g_array_index(client->servers, Server, index);
    SkepPeerOptions options = client->options;
    options.host = server->host;
    options.port = server->port;
    return skep_peer_open(&options, error);
}

typedef struct {
    SkepArena *arena;
    const SkepMethodInfo *method;
    SkepWireValue arguments;
    SkepEnvelope envelope;
    SkepWireValue reply;
} Call;

static bool exchange(SkepPeer *peer, Call *call, GError **error)
{
    struct evbuffer *message = evbuffer_new();
    skep_wire_write_message(message, T_CALL, call->method->name, call->arguments);
    bool sent = skep_peer_send(peer, message, error);
    evbuffer_free(message);
    g_autoptr(GBytes) bytes = sent ? skep_peer_receive(peer, error) : NULL;
    return bytes != NULL &&
           skep_wire_read_message(call->arena, g_bytes_get_data(bytes, NULL),
                                  g_bytes_get_size(bytes), &call->envelope, &call->reply, error);
}

/* Each server gets one new connection. A pooled one that breaks at once does not count, as its
 * server may have been restarted. */
static bool deliver(SkepMetastoreClient *client, Call *call, GError **error)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    Connection connection = take_connection(client);
    for (size_t n_tried = 0; n_tried < client->servers->len;) {
        g_autoptr(GError) failure = NULL;
        bool was_pooled = connection.peer != NULL;
        int64_t start = g_get_monotonic_time();
        if (!was_pooled)
            connection.peer = connect_to(client, connection.server, &failure);
        if (connection.peer != NULL && exchange(connection.peer, call, &failure)) {
            return_connection(client, connection);
            return true;
        }
        bool was_sent = connection.peer != NULL;
        g_clear_pointer(&connection.peer, skep_peer_free);
        if (!was_pooled || g_get_monotonic_time() - start > G_TIME_SPAN_SECOND) {
            connection.server = give_up_server(client, connection.server);
            g_string_append_printf(reasons, " %s", failure->message);
            n_tried++;
        }
        if (was_sent && !call->method->repeatable)
            return skep_fail(error, SKEP_ERROR_WRITE_OUTCOME_UNKNOWN,
                             "The Hive Metastore at %s did not answer %s. %s", client->uris,
                             call->method->name, failure->message);
    }
    return skep_fail(error, SKEP_ERROR_METASTORE_UNAVAILABLE,
                     "The Hive Metastore at %s does not answer.%s", client->uris, reasons->str);
}

/* Some messages go on with a Java stack. */
static bool fail_exception(const SkepMetastoreClient *client, const Call *call, bool is_fault,
                           SkepWireValue exception, GError **error)
{
    const char *text = skep_wire_field(exception, 1).text;
    if (text == NULL)
        text = "It gave no reason.";
    return skep_fail(error, is_fault ? SKEP_ERROR_CATALOG_FAILURE : SKEP_ERROR_COMMAND_FAILED,
                     "The Hive Metastore at %s refused %s: %.*s", client->uris, call->method->name,
                     (int) MIN(strcspn(text, "\t"), 1000), text);
}

bool skep_metastore_call(SkepMetastoreClient *client, SkepArena *arena, SkepMetastoreMethod method,
                         SkepWireValue arguments, SkepWireValue *result, GError **error)
{
    Call call = { arena, skep_metastore_method(method), arguments };
    if (!deliver(client, &call, error))
        return false;
    if (call.envelope.type != T_REPLY)
        return fail_exception(client, &call, true, call.reply, error);
    SkepWireValue answer = call.reply.n_items > 0 ? call.reply.items[0] : call.reply;
    if (answer.id != 0 && answer.id != call.method->absence)
        return fail_exception(client, &call, answer.id == call.method->fault, answer, error);
    if (result != NULL)
        *result = answer.id == 0 ? answer : (SkepWireValue){ 0 };
    return true;
}

SkepWireValue skep_metastore_arguments(SkepArena *arena, SkepWireValue *values, size_t n_values)
{
    for (size_t i = 0; i < n_values; i++)
        values[i].id = (int16_t) (i + 1);
    return skep_wire_struct(arena, 0, values, n_values);
}
