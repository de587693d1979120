/* parser.h - SQL text to unresolved plans. The results live in the context's arena. */
#pragma once

#include "plan/plan.h"

/* One statement, with or without a final semicolon: a query, or a COMMAND node. */
const SkepPlan *skep_parse_statement(SkepContext *context, const char *sql, size_t length,
                                     GError **error);
/* The same with `values` in the places of ? and :name. Each is a LITERAL, or an ALIAS over one if
 * it has a name. Spans then refer to another text. */
const SkepPlan *skep_parse_with_parameters(SkepContext *context, const char *sql, size_t length,
                                           SkepExprList values, GError **error);
const SkepExpr *skep_parse_expression(SkepContext *context, const char *sql, size_t length,
                                      GError **error);
const SkepType *skep_parse_type(SkepContext *context, const char *sql, size_t length,
                                GError **error);
/* "a INT, b STRING" as a STRUCT, or else any type. */
const SkepType *skep_parse_schema(SkepContext *context, const char *sql, size_t length,
                                  GError **error);
bool skep_parse_name(SkepContext *context, const char *sql, size_t length, SkepName *name,
                     GError **error);

/* Where the first word starts, after white space and comments. */
size_t skep_skip_comments(const char *sql, size_t length);

/* Every keyword, in alphabetical order; NULL past the last. */
const char *skep_keyword_at(size_t index, bool *reserved);
