/* arguments.h - reading a kernel's arguments and setting its results, a row at a time. */
#pragma once

#include "functions/bind.h"
#include "types/slice.h"

static inline SkepSlice skep_text_arg(const SkepCall *call, size_t index, size_t row)
{
    return skep_slice_of((const SkepString *) call->args[index].data + row);
}

static inline int32_t skep_int_arg(const SkepCall *call, size_t index, size_t row)
{
    return ((const int32_t *) call->args[index].data)[row];
}

static inline int64_t skep_bigint_arg(const SkepCall *call, size_t index, size_t row)
{
    return ((const int64_t *) call->args[index].data)[row];
}

static inline double skep_double_arg(const SkepCall *call, size_t index, size_t row)
{
    return ((const double *) call->args[index].data)[row];
}

/* For a result whose bytes are an argument's, or lie in the call's arena. */
static inline void skep_set_text(SkepVector *out, size_t row, SkepSlice text)
{
    ((SkepString *) out->data)[row] = skep_string(text.bytes, text.length);
}

static inline void skep_copy_text(SkepCall *call, SkepVector *out, size_t row, const char *bytes,
                                  size_t length)
{
    ((SkepString *) out->data)[row] = skep_string_copy(call->arena, bytes, length);
}

/* Room for a result. Most are small, and the evaluator checks the budget after every vector. */
static inline char *skep_reserve_text(SkepCall *call, size_t length, GError **error)
{
    if (length <= 1024)
        return skep_arena_alloc(call->arena, length);
    return skep_call_alloc_string(call, length, error);
}

/* A buffer is outside the memory budget, so a loop that can multiply its input calls this. */
static inline bool skep_check_buffer(const SkepCall *call, const GString *buffer, GError **error)
{
    const int max_megabytes = 256;
    return buffer->len <= (size_t) max_megabytes << 20 ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED, "A result of %s may have at most %d MB.",
                     call->expr->name, max_megabytes);
}

/* Copies a result that was built in `buffer`, and empties that. */
static inline bool skep_set_buffer(SkepCall *call, SkepVector *out, size_t row, GString *buffer,
                                   GError **error)
{
    char *bytes = skep_reserve_text(call, buffer->len, error);
    if (bytes == NULL)
        return false;
    skep_set_text(out, row, (SkepSlice){ memcpy(bytes, buffer->str, buffer->len), buffer->len });
    g_string_truncate(buffer, 0);
    return true;
}

/* For a function whose results are parts of its argument. */
static inline void skep_share_bytes(SkepVector *out, const SkepVector *argument)
{
    out->ascii = argument->ascii;
    out->lasting = argument->lasting;
}

/* For a kernel that serves several functions, told apart by a small number in `prepared`. */
#define SKEP_CHOICE(number) (&(const int){ number })

static inline int skep_call_choice(const SkepCall *call)
{
    return *(const int *) call->prepared;
}

/* The same call of another function, in the same mode and place, for an `expand` hook. */
static inline const SkepExpr *skep_call_instead(SkepContext *context, const SkepExpr *call,
                                                const char *name, SkepExprList args, GError **error)
{
    const SkepExpr *other = skep_call_new_in_mode(context, call->call.mode, name, args, error);
    if (other == NULL)
        return NULL;
    SkepExpr draft = *other;
    draft.span = call->span;
    return skep_expr_new(context->arena, &draft);
}
