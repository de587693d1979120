/* thrift_cli_service.h - ThriftCLIService: a port, and the event loops that serve it.
 *
 * Every loop accepts from the same sockets, and keeps the connections that it gets. A subclass says
 * only how messages arrive and leave, by the class of its connections. */
#pragma once

#include <event2/listener.h>

#include "service/auth/gatekeeper.h"
#include "service/rpc/rpc.h"
#include "service/watchdog.h"

extern const SkepSetting skep_setting_binary_port;
extern const SkepSetting skep_setting_http_port;

typedef struct SkepConnectionClass SkepConnectionClass;

/* A subclass may embed this as its first member, and change it before the start. */
typedef struct {
    SkepService service;
    SkepCliService *cli;
    SkepGatekeeper *gatekeeper;
    const SkepSetting *host, *port;
    size_t n_loops; /* 0 for as many as the settings say */
    GArray *sockets;
    GPtrArray *loops;
} SkepThriftCliService;

typedef struct {
    SkepServiceClass service; /* with the two methods below */
    size_t size;
    const SkepConnectionClass *connection_class;
    /* What a JDBC URL needs after host and port; the caller frees it. NULL for no Thrift port. */
    char *(*url_suffix)(const SkepSettings *settings);
} SkepThriftCliServiceClass;

typedef struct {
    SkepThriftCliService *service;
    const SkepConnectionClass *connection_class;
    SkepDispatcher dispatcher;
    SkepScanLimits limits;
    GPtrArray *listeners;
    GQueue newcomers, enrolled; /* the connections, oldest first; they link themselves */
    size_t max_newcomers;
    SkepPulse *pulse;
    GThread *thread;
} SkepEventLoop;

SkepService *skep_thrift_cli_service_new(const SkepThriftCliServiceClass *class,
                                         const SkepSetting *port, SkepCliService *cli,
                                         SkepGatekeeper *gatekeeper);
bool skep_thrift_cli_service_start(SkepService *service, GError **error);
void skep_thrift_cli_service_stop(SkepService *service);

/* ThriftBinaryCLIService and ThriftHttpCLIService. The arguments must outlive them. */
SkepService *skep_thrift_binary_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper);
SkepService *skep_thrift_http_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper);
