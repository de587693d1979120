/* http_site.h - a port for pages, behind the same TLS and sign-in as the Thrift ports. */
#pragma once

#include "service/transport/http_request.h"
#include "service/transport/thrift_cli_service.h"

typedef struct {
    enum http_status status;
    const char *content_type;
    const char *headers; /* further whole lines, or NULL */
    struct evbuffer *body;
} SkepHttpResponse;

/* The methods run on the site's event loop, and must not block. */
typedef struct {
    const SkepSetting *port, *host;
    /* Whether anybody gets an answer, without signing in. Only the head has been read. */
    bool (*is_public)(void *data, const SkepHttpRequest *request);
    /* `user` is NULL for what is public, and may be where the server admits everybody. */
    void (*answer)(void *data, const SkepHttpRequest *request, const char *user,
                   const char *peer_host, SkepHttpResponse *response);
} SkepHttpSite;

/* The arguments must outlive it. */
SkepService *skep_http_site_service_new(const SkepHttpSite *site, void *data, SkepCliService *cli,
                                        SkepGatekeeper *gatekeeper);
