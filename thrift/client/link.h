/* link.h - a way for whole messages to reach a server and come back. It blocks, and belongs to one
 * thread at a time. Each send is followed by one receive. */
#pragma once

#include "thrift/client/url.h"
#include "thrift/wire/message.h"

typedef struct SkepLink SkepLink;

struct SkepLink {
    /* Drains `message`. */
    bool (*send)(SkepLink *link, struct evbuffer *message, GError **error);
    GBytes *(*receive)(SkepLink *link, GError **error);
    /* Another link to the same server. This one method is safe from any thread. */
    SkepLink *(*clone)(const SkepLink *link, GError **error);
    void (*free)(SkepLink *link);
};

/* The URL must outlive them. If it names ZooKeeper, the first puts a server's address into it. */
SkepLink *skep_link_open(SkepUrl *url, GError **error);
SkepLink *skep_binary_link_open(const SkepUrl *url, GError **error);
SkepLink *skep_http_link_open(const SkepUrl *url, GError **error);
