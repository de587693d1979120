/* thrift_cli_service.h - ThriftCLIService: a port, and the event loops that serve it.
 *
 * Every loop accepts from the same sockets, and keeps the connections that it gets. A subclass says
 * only how messages arrive and leave; it hands each to the loop's dispatcher. */
#pragma once

#include <event2/listener.h>

#include "service/auth/admission.h"
#include "service/rpc/rpc.h"

extern const SkepSetting skep_setting_binary_port;
extern const SkepSetting skep_setting_http_port;

typedef struct {
    SkepDispatcher dispatcher;
    SkepGatekeeper *gatekeeper;
    SkepScanLimits limits;
    GPtrArray *listeners; /* evconnlisteners, which the transport takes over */
    void *transport;      /* the subclass's state */
    GThread *thread;
} SkepEventLoop;

/* `open` and `close` are called while the loop is not running. */
typedef struct {
    SkepServiceClass service; /* with the two methods below */
    const SkepSetting *port;
    void *(*open)(SkepEventLoop *loop);
    /* Drops every connection, and frees the listeners. */
    void (*close)(void *transport);
    /* What a JDBC URL needs after host and port. The caller frees it. */
    char *(*url_suffix)(const SkepSettings *settings);
} SkepThriftCliServiceClass;

SkepService *skep_thrift_cli_service_new(const SkepThriftCliServiceClass *class,
                                         SkepCliService *cli);
bool skep_thrift_cli_service_start(SkepService *service, GError **error);
void skep_thrift_cli_service_stop(SkepService *service);

/* ThriftBinaryCLIService and ThriftHttpCLIService. The CLIService must outlive them. */
SkepService *skep_thrift_binary_service_new(SkepCliService *cli);
SkepService *skep_thrift_http_service_new(SkepCliService *cli);
