/* service.c - the life cycle of a service, and of a composite's children. */
#include "service/service.h"

void *skep_service_new(const SkepServiceClass *class, size_t size)
{
    SkepService *service = g_malloc0(size);
    service->class = class;
    return service;
}

void skep_service_free(SkepService *service)
{
    if (service == NULL)
        return;
    skep_service_stop(service);
    if (service->class->finalize != NULL)
        service->class->finalize(service);
    g_free(service);
}

static bool expect_state(const SkepService *service, SkepServiceState state, GError **error)
{
    static const char *const names[] = { "NOTINITED", "INITED", "STARTED", "STOPPED" };
    return service->state == state ||
           skep_fail(error, SKEP_ERROR_INTERNAL_ERROR, "%s is %s, and should be %s.",
                     service->class->name, names[service->state], names[state]);
}

bool skep_service_init(SkepService *service, const SkepSettings *settings, GError **error)
{
    if (!expect_state(service, SKEP_SERVICE_NOTINITED, error))
        return false;
    service->settings = settings;
    if (service->class->init != NULL && !service->class->init(service, error))
        return false;
    service->state = SKEP_SERVICE_INITED;
    return true;
}

bool skep_service_start(SkepService *service, GError **error)
{
    if (!expect_state(service, SKEP_SERVICE_INITED, error))
        return false;
    bool started = service->class->start == NULL || service->class->start(service, error);
    service->state = started ? SKEP_SERVICE_STARTED : SKEP_SERVICE_STOPPED;
    return started;
}

void skep_service_drain(SkepService *service)
{
    if (service->state == SKEP_SERVICE_STARTED && service->class->drain != NULL)
        service->class->drain(service);
}

void skep_service_stop(SkepService *service)
{
    if (service->state == SKEP_SERVICE_STARTED && service->class->stop != NULL)
        service->class->stop(service);
    service->state = SKEP_SERVICE_STOPPED;
}

static bool catch_up(const SkepService *parent, SkepService *child, GError **error)
{
    if (parent->state == SKEP_SERVICE_NOTINITED)
        return true;
    if (parent->state == SKEP_SERVICE_STOPPED)
        return expect_state(parent, SKEP_SERVICE_STARTED, error);
    if (!skep_service_init(child, parent->settings, error))
        return false;
    return parent->state == SKEP_SERVICE_INITED || skep_service_start(child, error);
}

bool skep_composite_service_add(SkepCompositeService *composite, SkepService *child, GError **error)
{
    if (!catch_up(&composite->service, child, error)) {
        skep_service_free(child);
        return false;
    }
    g_queue_push_tail(&composite->children, child);
    return true;
}

bool skep_composite_service_remove(SkepCompositeService *composite, SkepService *child)
{
    if (!g_queue_remove(&composite->children, child))
        return false;
    skep_service_free(child);
    return true;
}

bool skep_composite_service_init(SkepService *service, GError **error)
{
    SkepCompositeService *composite = (SkepCompositeService *) service;
    for (GList *child = composite->children.head; child != NULL; child = child->next) {
        if (!skep_service_init(child->data, service->settings, error))
            return false;
    }
    return true;
}

bool skep_composite_service_start(SkepService *service, GError **error)
{
    SkepCompositeService *composite = (SkepCompositeService *) service;
    for (GList *child = composite->children.head; child != NULL; child = child->next) {
        if (!skep_service_start(child->data, error)) {
            skep_composite_service_stop(service);
            return false;
        }
    }
    return true;
}

void skep_composite_service_drain(SkepService *service)
{
    SkepCompositeService *composite = (SkepCompositeService *) service;
    for (GList *child = composite->children.tail; child != NULL; child = child->prev)
        skep_service_drain(child->data);
}

void skep_composite_service_stop(SkepService *service)
{
    SkepCompositeService *composite = (SkepCompositeService *) service;
    for (GList *child = composite->children.tail; child != NULL; child = child->prev)
        skep_service_stop(child->data);
}

void skep_composite_service_finalize(SkepService *service)
{
    SkepCompositeService *composite = (SkepCompositeService *) service;
    while (!g_queue_is_empty(&composite->children))
        skep_service_free(g_queue_pop_tail(&composite->children));
}
