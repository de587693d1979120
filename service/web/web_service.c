/* web_service.c - routes the requests for the web page, /health and /metrics.
 *
 * The site has admitted the caller, and checked the Host header. But a browser signs in for any
 * page that it shows. So no other origin may read, frame or include an answer, and the one request
 * that changes anything needs a header that another origin cannot send. */
#include "service/web/web_service.h"

#include "catalog/authority.h"
#include "service/transport/http_site.h"
#include "service/transport/listen.h"
#include "service/web/documents.h"
#include "service/web/metrics.h"
#include "service/web/page_files.h"

#define HEALTH_PATH "/health"
#define QUERY_PATH "/api/query/"
#define KILL_PATH "/api/kill/"
#define OWN_PAGE_HEADER "X-Skep-Page"
#define JSON_CONTENT_TYPE "application/json"

static const char protective_headers[] =
    "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cache-Control: no-store\r\n";

const SkepSetting skep_setting_web_port = {
    .name = "hive.server2.webui.port",
    .type = SKEP_SETTING_INTEGER,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "0",
    .minimum = -1,
    .maximum = 65535,
    .doc = "The port of the web page, /health and /metrics; Hive's is 10002. With 0 or less, none "
           "is opened. It has the same sign-in and TLS as the other ports.",
};

const SkepSetting skep_setting_web_host = {
    .name = "hive.server2.webui.host",
    .type = SKEP_SETTING_TEXT,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "",
    .doc = "The address of the web page's port. If empty, it listens on 127.0.0.1 and ::1.",
};

typedef struct {
    SkepCompositeService composite; /* of the site, if there is one */
    SkepCliService *cli;
    SkepGatekeeper *gatekeeper;
    SkepTimeline *timeline;
    int64_t started; /* milliseconds since 1970 */
} WebService;

typedef struct {
    WebService *web;
    const SkepHttpRequest *request;
    const char *path;
    SkepViewer viewer;
    SkepHttpResponse *response;
    GString *body;
} Exchange;

static void refuse(Exchange *exchange, enum http_status status, const char *reason)
{
    exchange->response->status = status;
    g_string_printf(exchange->body, "%s\n", reason);
}

static void answer_overview(Exchange *exchange)
{
    WebService *web = exchange->web;
    const char *query = exchange->request->query;
    int64_t since = query != NULL && g_str_has_prefix(query, "since=")
                        ? g_ascii_strtoll(query + strlen("since="), NULL, 10)
                        : 0;
    g_autoptr(GArray) readings = skep_timeline_since(web->timeline, since);
    skep_document_overview(exchange->body, web->cli, &exchange->viewer, readings, web->started);
    exchange->response->content_type = JSON_CONTENT_TYPE;
}

static void answer_query(Exchange *exchange, const char *query_id)
{
    if (skep_document_query(exchange->body, exchange->web->cli, &exchange->viewer, query_id))
        exchange->response->content_type = JSON_CONTENT_TYPE;
    else
        refuse(exchange, HTTP_STATUS_NOT_FOUND, "The query log holds no such statement.");
}

static void answer_metrics(Exchange *exchange)
{
    const WebService *web = exchange->web;
    SkepReading reading = skep_reading_take(web->cli);
    skep_metrics_write(exchange->body, &reading, skep_quota_count(web->gatekeeper->connections),
                       web->started);
    exchange->response->content_type = SKEP_METRICS_CONTENT_TYPE;
}

static void answer_health(Exchange *exchange)
{
    if (skep_cli_service_is_draining(exchange->web->cli))
        refuse(exchange, HTTP_STATUS_SERVICE_UNAVAILABLE, "stopping");
    else
        g_string_append(exchange->body, "ok\n");
}

static void answer_kill(Exchange *exchange, const char *query_id)
{
    SkepQueryLog *log = skep_cli_service_get_queries(exchange->web->cli);
    g_autoptr(GError) error = NULL;
    if (skep_http_request_header(exchange->request, OWN_PAGE_HEADER) == NULL)
        refuse(exchange, HTTP_STATUS_FORBIDDEN, "Only Skep's own page may ask for this.");
    else if (!skep_query_log_kill(log, &exchange->viewer, query_id, &error))
        refuse(exchange, HTTP_STATUS_NOT_FOUND, error->message);
}

static void route(Exchange *exchange)
{
    const char *path = exchange->path;
    const SkepPageFile *file = skep_page_file_find(path);
    bool kills = g_str_has_prefix(path, KILL_PATH);
    if (exchange->request->parser.method != (kills ? HTTP_POST : HTTP_GET)) {
        refuse(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED,
               "This is Skep's web page. SQL clients connect to another port.");
    } else if (kills) {
        answer_kill(exchange, path + strlen(KILL_PATH));
    } else if (file != NULL) {
        exchange->response->content_type = file->content_type;
        g_string_append(exchange->body, file->text);
    } else if (strcmp(path, "/api/overview") == 0) {
        answer_overview(exchange);
    } else if (g_str_has_prefix(path, QUERY_PATH)) {
        answer_query(exchange, path + strlen(QUERY_PATH));
    } else if (strcmp(path, "/metrics") == 0) {
        answer_metrics(exchange);
    } else if (strcmp(path, HEALTH_PATH) == 0) {
        answer_health(exchange);
    } else {
        refuse(exchange, HTTP_STATUS_NOT_FOUND, "Nothing is here. Try /, /health or /metrics.");
    }
}

static bool is_public(void *data, const SkepHttpRequest *request)
{
    return g_strcmp0(request->path, HEALTH_PATH) == 0;
}

static void answer(void *data, const SkepHttpRequest *request, const char *user,
                   const char *peer_host, SkepHttpResponse *response)
{
    WebService *web = data;
    const SkepWarehouse *warehouse =
        skep_engine_get_warehouse(skep_cli_service_get_engine(web->cli));
    bool is_administrator = skep_user_is_administrator(warehouse, web->composite.service.settings,
                                                       user != NULL ? user : "");
    g_autoptr(GString) body = g_string_new(NULL);
    Exchange exchange = {
        .web = web,
        .request = request,
        .path = request->path != NULL ? request->path : "",
        .viewer = { user, is_administrator, peer_host },
        .response = response,
        .body = body,
    };
    route(&exchange);
    response->headers = protective_headers;
    evbuffer_add(response->body, body->str, body->len);
}

static const SkepHttpSite site = {
    .port = &skep_setting_web_port,
    .host = &skep_setting_web_host,
    .is_public = is_public,
    .answer = answer,
};

static int port_of(const SkepService *service)
{
    return (int) skep_settings_number(service->settings, &skep_setting_web_port);
}

static bool init(SkepService *service, GError **error)
{
    WebService *web = (WebService *) service;
    if (port_of(service) <= 0)
        return true;
    skep_cli_service_keep_profiles(web->cli);
    skep_composite_service_add(
        &web->composite, skep_http_site_service_new(&site, web, web->cli, web->gatekeeper), NULL);
    return skep_composite_service_init(service, error);
}

static bool start(SkepService *service, GError **error)
{
    WebService *web = (WebService *) service;
    if (port_of(service) <= 0)
        return true;
    web->started = g_get_real_time() / G_TIME_SPAN_MILLISECOND;
    web->timeline = skep_timeline_new(web->cli);
    if (!skep_composite_service_start(service, error)) {
        g_clear_pointer(&web->timeline, skep_timeline_free);
        return false;
    }
    g_message("The web page is at %s://%s:%d/", web->gatekeeper->uses_tls ? "https" : "http",
              skep_listen_host(service->settings, site.host), port_of(service));
    return true;
}

static void stop(SkepService *service)
{
    skep_composite_service_stop(service);
    g_clear_pointer(&((WebService *) service)->timeline, skep_timeline_free);
}

static const SkepServiceClass web_service_class = {
    .name = "WebService",
    .init = init,
    .start = start,
    .stop = stop,
    .finalize = skep_composite_service_finalize,
};

SkepService *skep_web_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    WebService *web = skep_service_new(&web_service_class, sizeof *web);
    web->cli = cli;
    web->gatekeeper = gatekeeper;
    return &web->composite.service;
}
