/* http_link.c - a Thrift message in each POST, on libevent's HTTP client. */
#include <event2/event.h>
#include <event2/http.h>
#include <signal.h>

#include "thrift/client/link.h"

/* A fetch waits as long as its query takes. */
#define TIMEOUT_SECONDS (7 * 24 * 3600)
#define MAX_REASON_LENGTH 500

typedef struct {
    SkepLink link;
    const SkepUrl *url;
    struct event_base *base;
    struct evhttp_connection *connection;
    bool is_waiting;
    int status; /* 0 if there was no response */
    struct evbuffer *body;
} HttpLink;

static void on_response(struct evhttp_request *request, void *data)
{
    HttpLink *self = data;
    self->is_waiting = false;
    self->status = request != NULL ? evhttp_request_get_response_code(request) : 0;
    if (request != NULL)
        evbuffer_add_buffer(self->body, evhttp_request_get_input_buffer(request));
}

static void add_headers(struct evkeyvalq *headers, const SkepUrl *url)
{
    g_autofree char *host =
        g_strdup_printf(strchr(url->host, ':') ? "[%s]:%d" : "%s:%d", url->host, url->port);
    g_autofree char *credentials = g_strconcat(url->user, ":", url->password, NULL);
    g_autofree char *encoded = g_base64_encode((guchar *) credentials, strlen(credentials));
    g_autofree char *authorization = g_strconcat("Basic ", encoded, NULL);
    evhttp_add_header(headers, "Host", host);
    evhttp_add_header(headers, "Authorization", authorization);
    evhttp_add_header(headers, "Content-Type", "application/x-thrift");
    evhttp_add_header(headers, "X-XSRF-HEADER", "true");
}

/* libevent's writes can raise SIGPIPE, which would end a program that has loaded the ODBC driver.
 */
static void run_loop(HttpLink *self, int flags)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    event_base_loop(self->base, flags);
    if (!sigismember(&before, SIGPIPE))
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool fail_silent(const HttpLink *self, GError **error)
{
    return skep_fail(error, SKEP_ERROR_IO_ERROR, "No HTTP answer came from %s:%d.", self->url->host,
                     self->url->port);
}

static bool send_message(SkepLink *link, struct evbuffer *message, GError **error)
{
    HttpLink *self = (HttpLink *) link;
    struct evhttp_request *request = evhttp_request_new(on_response, self);
    add_headers(evhttp_request_get_output_headers(request), self->url);
    evbuffer_add_buffer(evhttp_request_get_output_buffer(request), message);
    const char *written = self->url->http_path;
    g_autofree char *escaped = g_uri_escape_string(written + (*written == '/'), "/", false);
    g_autofree char *path = g_strconcat("/", escaped, NULL);
    run_loop(self, EVLOOP_NONBLOCK); /* notices if the server closed an idle one */
    self->is_waiting = true;
    if (evhttp_make_request(self->connection, request, EVHTTP_REQ_POST, path) != 0)
        return fail_silent(self, error);
    run_loop(self, EVLOOP_NONBLOCK);
    return true;
}

static GBytes *receive_message(SkepLink *link, GError **error)
{
    HttpLink *self = (HttpLink *) link;
    while (self->is_waiting)
        run_loop(self, EVLOOP_ONCE);
    size_t length = evbuffer_get_length(self->body);
    g_autofree char *body = g_malloc(length + 1);
    evbuffer_remove(self->body, body, length);
    if (self->status == HTTP_OK)
        return g_bytes_new_take(g_steal_pointer(&body), length);
    body[MIN(length, MAX_REASON_LENGTH)] = '\0';
    if (self->status == 0)
        fail_silent(self, error);
    else
        skep_error_set(error, SKEP_ERROR_IO_ERROR, SKEP_NO_SPAN, "The server answered %d: %s",
                       self->status, g_strstrip(body));
    return NULL;
}

static SkepLink *clone_link(const SkepLink *link, GError **error)
{
    return skep_http_link_open(((const HttpLink *) link)->url, error);
}

static void free_link(SkepLink *link)
{
    HttpLink *self = (HttpLink *) link;
    evhttp_connection_free(self->connection);
    event_base_free(self->base);
    evbuffer_free(self->body);
    g_free(self);
}

SkepLink *skep_http_link_open(const SkepUrl *url, GError **error)
{
    struct event_base *base = event_base_new();
    if (base == NULL) {
        skep_fail_errno(error, "connect to", url->host);
        return NULL;
    }
    HttpLink *self = g_new(HttpLink, 1);
    *self = (HttpLink){
        .link = { send_message, receive_message, clone_link, free_link },
        .url = url,
        .base = base,
        .connection = evhttp_connection_base_new(base, NULL, url->host, url->port),
        .body = evbuffer_new(),
    };
    evhttp_connection_set_timeout(self->connection, TIMEOUT_SECONDS);
    return &self->link;
}
