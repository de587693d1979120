/* thrift_cli_service.h - ThriftCLIService: a port, and the event loops that serve it.
 *
 * Every loop accepts from the same sockets, and keeps the connections that it gets. A subclass says
 * only how messages arrive and leave; it hands each to the loop's dispatcher. */
#pragma once

#include <event2/listener.h>

#include "service/auth/admission.h"
#include "service/rpc/rpc.h"
#include "service/transport/channel.h"

#define SKEP_TLS_NEEDED_TEXT                                                                       \
    "This port speaks only TLS, as hive.server2.use.SSL or https asks. Connect with ssl=true."
#define SKEP_NO_TLS_TEXT "This port does not speak TLS. Connect without ssl=true."

extern const SkepSetting skep_setting_binary_port;
extern const SkepSetting skep_setting_http_port;

typedef struct SkepThriftCliServiceClass SkepThriftCliServiceClass;

typedef struct {
    const SkepThriftCliServiceClass *class;
    SkepDispatcher dispatcher;
    SkepGatekeeper *gatekeeper;
    SkepScanLimits limits;
    GPtrArray *listeners;
    GQueue connections; /* the subclass links and unlinks them */
    GThread *thread;
} SkepEventLoop;

struct SkepThriftCliServiceClass {
    SkepServiceClass service; /* with the two methods below */
    const SkepSetting *port;
    void (*accept)(SkepEventLoop *loop, int socket, const struct sockaddr *peer);
    /* Frees a connection, once the loop has stopped. */
    void (*drop)(void *connection);
    /* What a JDBC URL needs after host and port. The caller frees it. */
    char *(*url_suffix)(const SkepSettings *settings);
};

/* Opens a new connection's channel, with the time to sign in as its deadline, and says in `caller`
 * whether its name will have been checked. */
void skep_event_loop_adopt(SkepEventLoop *loop, SkepChannel *channel, SkepCaller *caller,
                           int socket, const struct sockaddr *peer);

SkepService *skep_thrift_cli_service_new(const SkepThriftCliServiceClass *class,
                                         SkepCliService *cli, SkepGatekeeper *gatekeeper);
bool skep_thrift_cli_service_start(SkepService *service, GError **error);
void skep_thrift_cli_service_stop(SkepService *service);

/* ThriftBinaryCLIService and ThriftHttpCLIService. The arguments must outlive them. */
SkepService *skep_thrift_binary_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper);
SkepService *skep_thrift_http_service_new(SkepCliService *cli, SkepGatekeeper *gatekeeper);
