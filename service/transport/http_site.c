/* http_site.c - a port for pages. */
#include "service/transport/http_site.h"

#include "service/transport/http_connection.h"

#define MAX_BODY_LENGTH ((size_t) 64 << 10)

typedef struct {
    SkepThriftCliService base;
    const SkepHttpSite *site;
    void *data;
} SiteService;

static const SiteService *service_of(const SkepHttpConnection *self)
{
    return (const SiteService *) self->base.loop->service;
}

static bool is_public(const SkepHttpConnection *self)
{
    return service_of(self)->site->is_public(service_of(self)->data, &self->request);
}

static void init(SkepConnection *connection)
{
    skep_http_request_init(&((SkepHttpConnection *) connection)->request, MAX_BODY_LENGTH);
}

/* Without sign-in, only the Host header tells our own page from one that has pointed its name at
 * this machine. */
static void take_head(SkepHttpConnection *self)
{
    if (is_public(self))
        skep_http_await_body(self);
    else if (skep_gatekeeper_has_sign_in(skep_connection_gatekeeper(&self->base)) ||
             skep_http_names_this_machine(self))
        skep_http_admit(self);
    else
        skep_http_refuse(self, HTTP_STATUS_FORBIDDEN, SKEP_WRONG_HOST_TEXT);
}

static void take_body(SkepHttpConnection *self)
{
    const SiteService *service = service_of(self);
    SkepHttpResponse response = { HTTP_STATUS_OK, "text/plain; charset=utf-8",
                                  .body = self->base.caller.reply };
    service->site->answer(service->data, &self->request, is_public(self) ? NULL : self->base.user,
                          self->base.channel.host, &response);
    skep_http_answer(self, response.status, response.content_type, response.headers);
}

static const SkepHttpConnectionClass site_connection_class = {
    .base = { .size = sizeof(SkepHttpConnection),
              .init = init,
              .clear = skep_http_connection_clear,
              .take_first_byte = skep_http_take_first_byte,
              .take_input = skep_http_take_input,
              .take_admission = skep_http_take_admission },
    .take_head = take_head,
    .take_body = take_body,
};

static const SkepThriftCliServiceClass site_service_class = {
    .service = { .name = "HttpSite",
                 .start = skep_thrift_cli_service_start,
                 .stop = skep_thrift_cli_service_stop },
    .size = sizeof(SiteService),
    .connection_class = &site_connection_class.base,
};

SkepService *skep_http_site_service_new(const SkepHttpSite *site, void *data, SkepCliService *cli,
                                        SkepGatekeeper *gatekeeper)
{
    SiteService *self = (SiteService *) skep_thrift_cli_service_new(&site_service_class, site->port,
                                                                    cli, gatekeeper);
    self->base.host = site->host;
    self->base.n_loops = 1;
    self->site = site;
    self->data = data;
    return &self->base.service;
}
