/* error.c - the error catalogue, and errors as users read them. */
#include "base/error.h"

#include <errno.h>
#include <pthread.h>

/* How much of a long line is shown on each side of the mark. */
#define EXCERPT_BYTES 100
#define STACK_RESERVE ((uintptr_t) 256 << 10)

static const struct {
    const char *name;
    const char *sqlstate;
} conditions[] = {
#define SKEP_CONDITION(name, sqlstate) { #name, sqlstate },
#include "base/errors.def"
#undef SKEP_CONDITION
};

typedef struct {
    SkepSpan span;
} SkepErrorPrivate;

static void skep_error_private_init(SkepErrorPrivate *details)
{
    details->span = SKEP_NO_SPAN;
}

static void skep_error_private_copy(const SkepErrorPrivate *from, SkepErrorPrivate *to)
{
    *to = *from;
}

static void skep_error_private_clear(SkepErrorPrivate *details)
{
}

G_DEFINE_EXTENDED_ERROR(SkepError, skep_error)

void skep_error_set(GError **error, SkepCondition condition, SkepSpan span, const char *format, ...)
{
    if (error == NULL || *error != NULL) /* the first failure is the cause */
        return;
    va_list arguments;
    va_start(arguments, format);
    *error = g_error_new_valist(SKEP_ERROR, (int) condition, format, arguments);
    va_end(arguments);
    skep_error_get_private(*error)->span = span;
}

bool skep_fail_errno(GError **error, const char *action, const char *path)
{
    const char *reason = g_strerror(errno);
    return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot %s %s: %s.", action, path, reason);
}

static SkepSpan span_of(const GError *error)
{
    return error->domain == SKEP_ERROR ? skep_error_get_private(error)->span : SKEP_NO_SPAN;
}

void skep_error_relocate(GError **error, SkepSpan span)
{
    if (error != NULL && *error != NULL && (*error)->domain == SKEP_ERROR)
        skep_error_get_private(*error)->span = span;
}

void skep_error_locate(GError **error, SkepSpan span)
{
    if (error != NULL && *error != NULL && span_of(*error).end == 0)
        skep_error_relocate(error, span);
}

static SkepCondition condition_of(const GError *error)
{
    return error->domain == SKEP_ERROR ? (SkepCondition) error->code : SKEP_ERROR_INTERNAL_ERROR;
}

char *skep_error_class(const GError *error)
{
    GString *name = g_string_new(conditions[condition_of(error)].name);
    g_string_replace(name, "__", ".", 1);
    return g_string_free(name, FALSE);
}

const char *skep_error_sqlstate(const GError *error)
{
    return conditions[condition_of(error)].sqlstate;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t count_characters(const char *text, size_t start, size_t end)
{
    size_t count = 0;
    for (size_t at = start; at < end; at++)
        count += !continues_character(text[at]);
    return count;
}

static void append_place(GString *text, const char *sql, size_t length, SkepSpan span)
{
    size_t line_number = 1;
    size_t line_start = 0;
    for (size_t at = 0; at < span.start; at++) {
        if (sql[at] == '\n') {
            line_number++;
            line_start = at + 1;
        }
    }
    size_t first = span.start - MIN(span.start - line_start, EXCERPT_BYTES);
    while (first > line_start && continues_character(sql[first]))
        first--;
    size_t last = span.start;
    while (last < length && sql[last] != '\n' &&
           (last - span.start < EXCERPT_BYTES || continues_character(sql[last])))
        last++;

    g_string_append_printf(text, " (line %zu, position %zu)\n", line_number,
                           count_characters(sql, line_start, span.start) + 1);
    for (size_t at = first; at < last; at++)
        g_string_append_c(text, g_ascii_iscntrl(sql[at]) ? ' ' : sql[at]);
    g_string_append_printf(text, "\n%*s^", (int) count_characters(sql, first, span.start), "");
    for (size_t n = count_characters(sql, span.start, MIN(last, span.end)); n > 1; n--)
        g_string_append_c(text, '^');
}

char *skep_error_describe(const GError *error, const char *sql, size_t sql_length)
{
    g_autofree char *class_name = skep_error_class(error);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[%s] %s SQLSTATE: %s", class_name, error->message,
                    skep_error_sqlstate(error));
    SkepSpan span = span_of(error);
    if (sql != NULL && span.end > span.start && span.start <= sql_length)
        append_place(text, sql, sql_length, span);
    /* Messages quote users' values, and clients refuse a reply that is not UTF-8. */
    return g_utf8_make_valid(text->str, (gssize) text->len);
}

static uintptr_t find_stack_limit(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    /* The reserve is for recursions of bounded depth, which do not check. */
    return (uintptr_t) lowest + MAX(STACK_RESERVE, size / 4);
}

bool skep_check_stack(GError **error)
{
    static _Thread_local uintptr_t limit;
    if (G_UNLIKELY(limit == 0))
        limit = find_stack_limit();
    if ((uintptr_t) __builtin_frame_address(0) > limit)
        return true;
    return skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP, "The input is nested too deeply.");
}
