/* error.h - failures, as Spark's error classes carried by GError.
 *
 * A function that can fail takes `GError **error` last, and returns false or NULL after setting
 * it. The GError's code is a SkepCondition. Its message is plain sentences that name the object,
 * the reason and the way out; skep_error_describe() adds the class, SQLSTATE and place. */
#pragma once

#include "base/compiler.h"

typedef enum {
#define SKEP_CONDITION(name, sqlstate) SKEP_ERROR_##name,
#include "base/errors.def"
#undef SKEP_CONDITION
} SkepCondition;

/* Bytes [start, end) of the statement's text. An empty span means that the place is unknown. */
typedef struct {
    uint32_t start;
    uint32_t end;
} SkepSpan;

#define SKEP_NO_SPAN ((SkepSpan){ 0, 0 })

#define SKEP_ERROR (skep_error_quark())
GQuark skep_error_quark(void);

void skep_error_set(GError **error, SkepCondition condition, SkepSpan span, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

static inline bool skep_failed(void)
{
    return false;
}

/* Both set *error and are false, so that a caller can `return skep_fail(...)`. They are macros so
 * that static analysis sees the false. */
#define skep_fail_at(error, condition, span, ...)                                                  \
    (skep_error_set(error, condition, span, __VA_ARGS__), skep_failed())
#define skep_fail(error, condition, ...) skep_fail_at(error, condition, SKEP_NO_SPAN, __VA_ARGS__)

/* Fails with "Cannot <action> <path>: <errno's text>." */
bool skep_fail_errno(GError **error, const char *action, const char *path);

/* Gives *error a place, unless it has one. */
void skep_error_locate(GError **error, SkepSpan span);
/* Moves it, as when the error arose in the text of a view and not of the statement. */
void skep_error_relocate(GError **error, SkepSpan span);

/* "DIVIDE_BY_ZERO", or "CLASS.SUBCLASS". The caller frees it. */
char *skep_error_class(const GError *error);
const char *skep_error_sqlstate(const GError *error);

/* "[CLASS] Message. SQLSTATE: 42000", then the line of `sql` (which may be NULL) with a mark
 * under the place. The caller frees it. */
char *skep_error_describe(const GError *error, const char *sql, size_t sql_length);

/* Every recursion over something that a user can nest calls this, and gives up when it fails. */
bool skep_check_stack(GError **error);
