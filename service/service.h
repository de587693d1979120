/* service.h - a part of the daemon with a life cycle, and a service that is made of others.
 *
 * A service goes NOTINITED, INITED, STARTED, STOPPED, and never back. One thread drives the whole
 * tree. A subclass embeds SkepService, or SkepCompositeService, as its first member. */
#pragma once

#include "base/settings.h"

typedef struct SkepService SkepService;

typedef enum {
    SKEP_SERVICE_NOTINITED,
    SKEP_SERVICE_INITED,
    SKEP_SERVICE_STARTED,
    SKEP_SERVICE_STOPPED,
} SkepServiceState;

/* Any method may be NULL. */
typedef struct {
    const char *name;
    bool (*init)(SkepService *service, GError **error);
    /* If it fails, it leaves nothing running. */
    bool (*start)(SkepService *service, GError **error);
    /* Before a stop that lets work end: takes on no more, and may wait for what is under way. */
    void (*drain)(SkepService *service);
    /* Called only after a start that succeeded. */
    void (*stop)(SkepService *service);
    /* Releases what the service holds, in whatever state, but not the struct itself. */
    void (*finalize)(SkepService *service);
} SkepServiceClass;

struct SkepService {
    const SkepServiceClass *class;
    SkepServiceState state;
    const SkepSettings *settings; /* the daemon's, from init on */
};

/* A zeroed subclass of `size` bytes. */
void *skep_service_new(const SkepServiceClass *class, size_t size);
/* Stops it first. */
void skep_service_free(SkepService *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepService, skep_service_free)

/* The settings must outlive the service. A start that fails leaves it STOPPED. */
bool skep_service_init(SkepService *service, const SkepSettings *settings, GError **error);
bool skep_service_start(SkepService *service, GError **error);
/* Does nothing unless it is STARTED, which it stays. */
void skep_service_drain(SkepService *service);
/* Does nothing the second time. */
void skep_service_stop(SkepService *service);

typedef struct {
    SkepService service;
    GQueue children;
} SkepCompositeService;

/* The composite owns the child, whatever the outcome, and brings it to its own state. */
bool skep_composite_service_add(SkepCompositeService *composite, SkepService *child,
                                GError **error);
/* Stops and frees the child. False if it is not one. */
bool skep_composite_service_remove(SkepCompositeService *composite, SkepService *child);

/* A composite's methods, for a subclass to use or to call from its own. Children are inited and
 * started in order, and drained and stopped in reverse, also when a later one fails to start. */
bool skep_composite_service_init(SkepService *service, GError **error);
bool skep_composite_service_start(SkepService *service, GError **error);
void skep_composite_service_drain(SkepService *service);
void skep_composite_service_stop(SkepService *service);
void skep_composite_service_finalize(SkepService *service);
