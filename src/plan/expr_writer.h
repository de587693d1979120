/* expr_writer.h - what the files that write expressions as text share. */
#pragma once

#include "plan/describe.h"

typedef struct {
    GString *text;
    SkepArena *arena;
    bool as_name; /* as a column's name; otherwise as EXPLAIN shows it */
} SkepExprWriter;

void skep_write_expr(SkepExprWriter *writer, const SkepExpr *expr);
void skep_write_exprs(SkepExprWriter *writer, SkepExprList exprs, const char *separator);
/* A CALL, AGGREGATE or UNRESOLVED_CALL. */
void skep_write_call(SkepExprWriter *writer, const SkepExpr *call);
void skep_write_path(SkepExprWriter *writer, SkepName path);

static inline void skep_write(SkepExprWriter *writer, const char *text)
{
    g_string_append(writer->text, text);
}
