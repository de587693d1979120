/* http_request.c - reads an HTTP request in two steps, with http-parser. */
#include "service/transport/http_request.h"

#include "base/memory.h"
#include "service/transport/channel.h"

void skep_http_request_init(SkepHttpRequest *request, size_t max_body_length)
{
    *request = (SkepHttpRequest){ .max_body_length = max_body_length, .head = g_string_new(NULL) };
    http_parser_init(&request->parser, HTTP_REQUEST);
    request->parser.data = request;
}

void skep_http_request_clear(SkepHttpRequest *request)
{
    g_string_free(request->head, true);
    g_free(request->path);
    g_free(request->query);
    skep_buffer_free(request->body);
}

static int stop_at(SkepHttpRequest *request, SkepHttpProgress progress)
{
    request->progress = progress;
    http_parser_pause(&request->parser, true);
    return 0;
}

/* Each part may come in pieces. The parser limits the head's size. Trailers are dropped. */
static int add_to_head(SkepHttpRequest *request, bool is_name, const char *piece, size_t length)
{
    if (request->has_head)
        return 0;
    if (memchr(piece, '\0', length) != NULL)
        return stop_at(request, SKEP_HTTP_MALFORMED);
    if (is_name != request->is_in_name)
        g_string_append_c(request->head, '\0');
    request->is_in_name = is_name;
    g_string_append_len(request->head, piece, (gssize) length);
    return 0;
}

static int on_name(http_parser *parser, const char *piece, size_t length)
{
    return add_to_head(parser->data, true, piece, length);
}

static int on_target_or_value(http_parser *parser, const char *piece, size_t length)
{
    return add_to_head(parser->data, false, piece, length);
}

static char *copy_part(const char *target, const struct http_parser_url *url, int part)
{
    return (url->field_set & (1 << part)) != 0
               ? g_strndup(target + url->field_data[part].off, url->field_data[part].len)
               : NULL;
}

static int on_head_end(http_parser *parser)
{
    SkepHttpRequest *request = parser->data;
    const char *target = request->head->str;
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (strlen(target) > UINT16_MAX || http_parser_parse_url(target, strlen(target), 0, &url) != 0)
        return stop_at(request, SKEP_HTTP_MALFORMED);
    request->has_head = true;
    request->path = copy_part(target, &url, UF_PATH);
    request->query = copy_part(target, &url, UF_QUERY);
    request->keeps_alive = parser->http_minor > 0 && http_should_keep_alive(parser);
    bool is_too_large =
        (parser->flags & F_CONTENTLENGTH) != 0 && parser->content_length > request->max_body_length;
    return stop_at(request, is_too_large ? SKEP_HTTP_TOO_LARGE : SKEP_HTTP_HEAD_READ);
}

static int on_body(http_parser *parser, const char *piece, size_t length)
{
    SkepHttpRequest *request = parser->data;
    if (length > request->max_body_length - request->body_length)
        return stop_at(request, SKEP_HTTP_TOO_LARGE);
    if (request->body == NULL)
        request->body = skep_buffer_new_overdrawing(NULL, SKEP_SMALL_REQUEST_SIZE);
    if (!skep_buffer_reserve(NULL, &request->body, request->body_length + length, NULL))
        return stop_at(request, SKEP_HTTP_NO_MEMORY);
    memcpy(request->body + request->body_length, piece, length);
    request->body_length += length;
    return 0;
}

static int on_body_end(http_parser *parser)
{
    return stop_at(parser->data, SKEP_HTTP_BODY_READ);
}

SkepHttpProgress skep_http_request_read(SkepHttpRequest *request, const uint8_t *bytes,
                                        size_t length, size_t *used)
{
    static const http_parser_settings callbacks = {
        .on_url = on_target_or_value,
        .on_header_field = on_name,
        .on_header_value = on_target_or_value,
        .on_headers_complete = on_head_end,
        .on_body = on_body,
        .on_message_complete = on_body_end,
    };
    request->progress = SKEP_HTTP_INCOMPLETE;
    http_parser_pause(&request->parser, false);
    *used = http_parser_execute(&request->parser, &callbacks, (const char *) bytes, length);
    enum http_errno failure = HTTP_PARSER_ERRNO(&request->parser);
    return failure == HPE_OK || failure == HPE_PAUSED ? request->progress : SKEP_HTTP_MALFORMED;
}

const char *skep_http_request_header(const SkepHttpRequest *request, const char *name)
{
    const char *end = request->head->str + request->head->len;
    const char *field = strchr(request->head->str, '\0') + 1;
    while (field < end) {
        const char *value = strchr(field, '\0') + 1;
        if (value > end)
            break;
        if (g_ascii_strcasecmp(field, name) == 0)
            return value;
        field = strchr(value, '\0') + 1;
    }
    return NULL;
}
