/* http.c - ThriftHttpCLIService: a Thrift message in each POST.
 *
 * Sessions outlive connections here, since some clients connect anew for each call.
 *
 * A web page in the user's browser calls from the user's own account, so the account check does not
 * stop it. Two rules do: a page cannot send Thrift's content type to another origin, and one that
 * has pointed its own name at this machine cannot hide that name in the Host header. */
#include "service/transport/http_connection.h"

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

static bool has_right_path(const SkepHttpConnection *self)
{
    const char *path = self->request.path;
    g_autofree char *asked = trim_slashes(path != NULL ? path : "");
    g_autofree char *served = service_path(skep_connection_settings(&self->base));
    return strcmp(asked, served) == 0;
}

/* A gateway names the user that it acts for in each request's URL. */
static bool read_query(SkepHttpConnection *self)
{
    g_clear_pointer(&self->base.acts_for, g_free);
    if (self->request.query == NULL)
        return true;
    g_autoptr(GHashTable) parameters = g_uri_parse_params(
        self->request.query, -1, "&", G_URI_PARAMS_CASE_INSENSITIVE | G_URI_PARAMS_WWW_FORM, NULL);
    const char *name = parameters != NULL ? g_hash_table_lookup(parameters, "doAs") : NULL;
    if (name != NULL && *name != '\0')
        self->base.acts_for = g_strdup(name);
    return parameters != NULL;
}

static void take_head(SkepHttpConnection *self)
{
    if (skep_connection_gatekeeper(&self->base)->proof == SKEP_PROOF_ACCOUNT &&
        !skep_http_names_this_machine(self))
        skep_http_refuse(self, HTTP_STATUS_FORBIDDEN, SKEP_WRONG_HOST_TEXT);
    else if (!has_right_path(self))
        skep_http_refuse(self, HTTP_STATUS_NOT_FOUND,
                         "Nothing is here. Use the path in hive.server2.thrift.http.path, which is "
                         "cliservice unless it was changed.");
    else if (self->request.parser.method != HTTP_POST)
        skep_http_refuse(
            self, HTTP_STATUS_METHOD_NOT_ALLOWED,
            "This is a SQL server. Connect with a HiveServer2 client, such as beeline.");
    else if (!skep_http_carries_thrift(self))
        skep_http_refuse(self, HTTP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                         "The Content-Type must be " SKEP_THRIFT_CONTENT_TYPE ".");
    else if (!read_query(self))
        skep_http_refuse(self, HTTP_STATUS_BAD_REQUEST, "The URL's query is not KEY=VALUE pairs.");
    else
        skep_http_admit(self);
}

static void take_body(SkepHttpConnection *self)
{
    const SkepHttpRequest *request = &self->request;
    g_autoptr(GError) error = NULL;
    if (skep_scan_whole_message(self->base.loop->limits, request->body, request->body_length,
                                &error))
        skep_connection_call(&self->base, request->body, request->body_length);
    else
        skep_http_refuse(self, HTTP_STATUS_BAD_REQUEST, error->message);
}

static void send_answer(SkepConnection *connection)
{
    skep_http_answer((SkepHttpConnection *) connection, HTTP_STATUS_OK, SKEP_THRIFT_CONTENT_TYPE,
                     NULL);
}

static const SkepHttpConnectionClass http_connection_class = {
    .base = { .size = sizeof(SkepHttpConnection),
              .init = skep_http_connection_init,
              .clear = skep_http_connection_clear,
              .take_first_byte = skep_http_take_first_byte,
              .take_input = skep_http_take_input,
              .take_admission = skep_http_take_admission,
              .send_answer = send_answer },
    .take_head = take_head,
    .take_body = take_body,
};

static char *url_suffix(const SkepSettings *settings)
{
    g_autofree char *path = service_path(settings);
    return g_strconcat(";transportMode=http;httpPath=", path, NULL);
}

static const SkepThriftCliServiceClass http_service_class = {
    .service = { .name = "ThriftHttpCLIService",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .size = sizeof(SkepThriftCliService),
    .connection_class = &http_connection_class.base,
    .url_suffix = url_suffix,
};

SkepService *skep_thrift_http_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper)
{
    return skep_thrift_cli_service_new(&http_service_class, &skep_setting_http_port, cli,
                                       gatekeeper);
}
