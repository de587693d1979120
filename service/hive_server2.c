/* hive_server2.c - HiveServer2, the root of the service tree. */
#include "service/hive_server2.h"

#include "service/notifier.h"
#include "service/registration.h"
#include "service/transport/thrift_cli_service.h"
#include "service/web/web_service.h"

const SkepSetting skep_setting_transport_mode = {
    .name = "hive.server2.transport.mode",
    .type = SKEP_SETTING_CHOICE,
    .scope = SKEP_SCOPE_DAEMON,
    .default_value = "binary",
    .choices = (const char *const[]){ "binary", "http", "https", "all", NULL },
    .doc = "Which ports the server opens. https is http with TLS. The option http-port makes "
           "binary or http into all.",
};

typedef struct {
    SkepCompositeService composite;
    const SkepEngineOptions *options;
    SkepGatekeeper *gatekeeper;
} HiveServer2;

static bool init(SkepService *service, GError **error)
{
    HiveServer2 *server = (HiveServer2 *) service;
    SkepTransportMode mode = skep_settings_number(service->settings, &skep_setting_transport_mode);
    SkepCliService *cli = skep_cli_service_new(server->options);
    SkepGatekeeper *gatekeeper = skep_gatekeeper_new(cli);
    server->gatekeeper = gatekeeper;
    skep_composite_service_add(&server->composite, (SkepService *) cli, NULL);
    skep_composite_service_add(&server->composite, &gatekeeper->service, NULL);
    if (mode == SKEP_TRANSPORT_BINARY || mode == SKEP_TRANSPORT_ALL)
        skep_composite_service_add(&server->composite,
                                   skep_thrift_binary_service_new(cli, gatekeeper), NULL);
    if (mode != SKEP_TRANSPORT_BINARY)
        skep_composite_service_add(&server->composite,
                                   skep_thrift_http_service_new(cli, gatekeeper), NULL);
    skep_composite_service_add(&server->composite, skep_web_service_new(cli, gatekeeper), NULL);
    skep_composite_service_add(&server->composite, skep_registration_new(), NULL);
    skep_composite_service_add(&server->composite, skep_notifier_new(), NULL);
    return skep_composite_service_init(service, error);
}

static const SkepServiceClass hive_server2_class = {
    .name = "HiveServer2",
    .init = init,
    .start = skep_composite_service_start,
    .drain = skep_composite_service_drain,
    .stop = skep_composite_service_stop,
    .finalize = skep_composite_service_finalize,
};

SkepService *skep_hive_server2_new(const SkepEngineOptions *options)
{
    HiveServer2 *server = skep_service_new(&hive_server2_class, sizeof *server);
    server->options = options;
    return &server->composite.service;
}

bool skep_hive_server2_reload(SkepService *service, GError **error)
{
    SkepGatekeeper *gatekeeper = ((HiveServer2 *) service)->gatekeeper;
    return skep_gatekeeper_reload(gatekeeper, error) &&
           skep_cli_service_read_init_file(gatekeeper->cli, error);
}
