/* registration.c - the daemon's entry in ZooKeeper, in HiveServer2's form.
 *
 * The entry is ephemeral, so it ends with its session. A thread watches the session, and opens
 * another when it is lost. The daemon serves all the same while ZooKeeper is down. */
#include "service/registration.h"

#include "base/kerberos_settings.h"
#include "service/auth/tls.h"
#include "service/hive_server2.h"
#include "service/transport/listen.h"
#include "service/transport/thrift_cli_service.h"
#include "thrift/client/zookeeper.h"

#define CHECK_INTERVAL (250 * G_TIME_SPAN_MILLISECOND)
#define RETRY_INTERVAL (2 * G_TIME_SPAN_SECOND)

const SkepSetting skep_setting_service_discovery = {
    .name = "hive.server2.support.dynamic.service.discovery",
    .type = SKEP_SETTING_BOOLEAN,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "false",
    .doc = "Whether the daemon registers in ZooKeeper, where clients with "
           "serviceDiscoveryMode=zooKeeper find it.",
};

const SkepSetting skep_setting_zookeeper_quorum = {
    .name = "hive.zookeeper.quorum",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "ZooKeeper's servers, as host or host:port with commas between them.",
};

const SkepSetting skep_setting_zookeeper_port = {
    .name = "hive.zookeeper.client.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = G_STRINGIFY(SKEP_ZOOKEEPER_PORT),
    .minimum = 1,
    .maximum = UINT16_MAX,
    .doc = "The port of those ZooKeeper servers that are named without one.",
};

const SkepSetting skep_setting_zookeeper_namespace = {
    .name = "hive.server2.zookeeper.namespace",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = SKEP_ZOOKEEPER_NAMESPACE,
    .doc = "The node in ZooKeeper under which the daemon registers.",
};

const SkepSetting skep_setting_zookeeper_timeout = {
    .name = "hive.zookeeper.session.timeout",
    .type = SKEP_SETTING_DURATION,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "30s",
    .default_unit = "ms",
    .minimum = 1,
    .maximum = INT32_MAX,
    .doc = "How long ZooKeeper goes on listing a daemon that has died, within its own bounds.",
};

typedef struct {
    SkepService service;
    const char *quorum;
    char *folder, *name, *data;
    zhandle_t *session; /* NULL while it is not registered */
    int64_t last_connected;
    bool has_complained;
    GThread *watcher;

    GMutex mutex; /* guards what follows */
    GCond left;
    bool leaving;
} Registration;

/* What the entry says. */

static void publish(GString *data, const char *key, const char *value)
{
    g_string_append_printf(data, "%s%s=%s", data->len > 0 ? ";" : "", key, value);
}

static void publish_setting(GString *data, const SkepSettings *settings, const char *key)
{
    publish(data, key, skep_settings_lookup(settings, key));
}

static const char *published_host(const SkepSettings *settings)
{
    const char *host = skep_listen_host(settings, &skep_setting_bind_host);
    return strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0 ? g_get_host_name() : host;
}

/* An entry has room for one port, which is the binary one if both are open. */
static void describe(Registration *self, const SkepSettings *settings)
{
    SkepTransportMode mode = skep_settings_number(settings, &skep_setting_transport_mode);
    bool uses_http = mode != SKEP_TRANSPORT_BINARY && mode != SKEP_TRANSPORT_ALL;
    bool uses_tls =
        mode == SKEP_TRANSPORT_HTTPS || skep_settings_boolean(settings, &skep_setting_use_tls);
    const SkepSetting *port = uses_http ? &skep_setting_http_port : &skep_setting_binary_port;
    const char *authentication = skep_settings_lookup(settings, "hive.server2.authentication");
    GString *data = g_string_new(NULL);
    publish(data, skep_setting_bind_host.name, published_host(settings));
    publish(data, skep_setting_transport_mode.name, uses_http ? "http" : "binary");
    publish_setting(data, settings, port->name);
    publish_setting(data, settings,
                    uses_http ? "hive.server2.thrift.http.path" : "hive.server2.thrift.sasl.qop");
    publish(data, skep_setting_use_tls.name, uses_tls ? "true" : "false");
    publish(data, "hive.server2.authentication", authentication);
    if (g_ascii_strcasecmp(authentication, "KERBEROS") == 0)
        publish_setting(data, settings, skep_setting_kerberos_principal.name);
    self->data = g_string_free(data, FALSE);
    self->folder = g_build_path(
        "/", "/", skep_settings_text(settings, &skep_setting_zookeeper_namespace), NULL);
    self->name =
        g_strdup_printf("%s/serverUri=%s:%s;version=" PACKAGE_VERSION ";sequence=", self->folder,
                        published_host(settings), skep_settings_lookup(settings, port->name));
}

/* Keeping it there. */

static bool make_folders(const Registration *self, zhandle_t *session, GError **error)
{
    for (const char *end = self->folder; *end != '\0';) {
        end += 1 + strcspn(end + 1, "/");
        g_autofree char *path = g_strndup(self->folder, (gsize) (end - self->folder));
        int status = zoo_exists(session, path, 0, NULL);
        if (status == ZNONODE)
            status = zoo_create(session, path, "", 0, &ZOO_OPEN_ACL_UNSAFE, 0, NULL, 0);
        if (status != ZNODEEXISTS && !skep_zookeeper_check(status, self->quorum, path, error))
            return false;
    }
    return true;
}

/* An entry whose creation got no answer goes away with the session that is closed here. */
static zhandle_t *open_entry(const Registration *self, GError **error)
{
    const SkepSettings *settings = self->service.settings;
    g_autoptr(zhandle_t) session = skep_zookeeper_connect(
        self->quorum, (int) skep_settings_number(settings, &skep_setting_zookeeper_port),
        (int) skep_settings_number(settings, &skep_setting_zookeeper_timeout), error);
    if (session == NULL || !make_folders(self, session, error))
        return NULL;
    int status = zoo_create(session, self->name, self->data, (int) strlen(self->data),
                            &ZOO_OPEN_ACL_UNSAFE, ZOO_EPHEMERAL_SEQUENTIAL, NULL, 0);
    return skep_zookeeper_check(status, self->quorum, self->folder, error)
               ? g_steal_pointer(&session)
               : NULL;
}

static void enter(Registration *self)
{
    g_autoptr(GError) failure = NULL;
    self->session = open_entry(self, &failure);
    self->last_connected = g_get_monotonic_time();
    if (self->session != NULL)
        g_message("Registered in ZooKeeper at %s, under %s.", self->quorum, self->folder);
    else if (!self->has_complained)
        g_message("Not registered yet, and trying on. %s", failure->message);
    self->has_complained = self->session == NULL;
}

/* The library hears that a session has expired only from a server that takes it back. */
static bool is_lost(Registration *self)
{
    int state = zoo_state(self->session);
    if (state == ZOO_CONNECTED_STATE)
        self->last_connected = g_get_monotonic_time();
    return state == ZOO_EXPIRED_SESSION_STATE ||
           g_get_monotonic_time() - self->last_connected >
               zoo_recv_timeout(self->session) * G_TIME_SPAN_MILLISECOND;
}

/* False once the daemon is leaving. */
static bool pause_for(Registration *self, int64_t interval)
{
    int64_t end = g_get_monotonic_time() + interval;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->mutex);
    while (!self->leaving && g_cond_wait_until(&self->left, &self->mutex, end))
        continue;
    return !self->leaving;
}

static void *watch(void *data)
{
    Registration *self = data;
    while (pause_for(self, self->session != NULL ? CHECK_INTERVAL : RETRY_INTERVAL)) {
        if (self->session != NULL && is_lost(self)) {
            g_message("The session with ZooKeeper at %s is lost.", self->quorum);
            zookeeper_close(g_steal_pointer(&self->session));
        }
        if (self->session == NULL)
            enter(self);
    }
    if (self->session != NULL)
        zookeeper_close(g_steal_pointer(&self->session));
    return NULL;
}

/* The service. */

static bool init(SkepService *service, GError **error)
{
    Registration *self = (Registration *) service;
    if (!skep_settings_boolean(service->settings, &skep_setting_service_discovery))
        return true;
    self->quorum = skep_settings_text(service->settings, &skep_setting_zookeeper_quorum);
    describe(self, service->settings);
    return *self->quorum != '\0' ||
           skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT, "%s needs %s.",
                     skep_setting_service_discovery.name, skep_setting_zookeeper_quorum.name);
}

static bool start(SkepService *service, GError **error)
{
    Registration *self = (Registration *) service;
    if (self->quorum == NULL)
        return true;
    enter(self);
    self->watcher = g_thread_new("zookeeper", watch, self);
    return true;
}

static void leave(SkepService *service)
{
    Registration *self = (Registration *) service;
    if (self->watcher == NULL)
        return;
    g_mutex_lock(&self->mutex);
    self->leaving = true;
    g_cond_signal(&self->left);
    g_mutex_unlock(&self->mutex);
    g_thread_join(g_steal_pointer(&self->watcher));
}

static void finalize(SkepService *service)
{
    Registration *self = (Registration *) service;
    g_free(self->folder);
    g_free(self->name);
    g_free(self->data);
    g_cond_clear(&self->left);
    g_mutex_clear(&self->mutex);
}

SkepService *skep_registration_new(void)
{
    static const SkepServiceClass class = { .name = "ZooKeeperRegistration",
                                            .init = init,
                                            .start = start,
                                            .drain = leave,
                                            .stop = leave,
                                            .finalize = finalize };
    Registration *self = skep_service_new(&class, sizeof *self);
    g_mutex_init(&self->mutex);
    g_cond_init(&self->left);
    return &self->service;
}
