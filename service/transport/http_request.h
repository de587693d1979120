/* http_request.h - reads an HTTP request in two steps: its head, and then its body.
 *
 * The stop between them lets the server refuse a stranger before it holds any of the body, which
 * libevent's own HTTP server cannot do. */
#pragma once

#include <http_parser.h>

#include "base/error.h"

typedef enum {
    SKEP_HTTP_INCOMPLETE,
    SKEP_HTTP_HEAD_READ,
    SKEP_HTTP_BODY_READ,
    SKEP_HTTP_MALFORMED,
    SKEP_HTTP_TOO_LARGE,
    SKEP_HTTP_NO_MEMORY,
} SkepHttpProgress;

typedef struct {
    http_parser parser;
    SkepHttpProgress progress;
    size_t max_body_length;

    GString *head; /* the target, and each header's name and value, with a NUL after each */
    bool is_in_name;
    bool has_head;

    /* Once the head is read. `query` is NULL if there is none. */
    char *path, *query;
    bool keeps_alive;

    uint8_t *body; /* charged to the memory budget */
    size_t body_length;
} SkepHttpRequest;

void skep_http_request_init(SkepHttpRequest *request, size_t max_body_length);
void skep_http_request_clear(SkepHttpRequest *request);

/* Reads up to the end of the head or of the body, and sets *used. `length` is not 0. */
SkepHttpProgress skep_http_request_read(SkepHttpRequest *request, const uint8_t *bytes,
                                        size_t length, size_t *used);
/* Lends the value of the first header of that name; NULL if there is none. */
const char *skep_http_request_header(const SkepHttpRequest *request, const char *name);
