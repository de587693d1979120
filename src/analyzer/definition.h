/* definition.h - the stored texts of views and functions, and what they may refer to. */
#pragma once

#include "analyzer/rewrite.h"
#include "analyzer/scope.h"
#include "catalog/authority.h"

typedef struct {
    const char *text;
    bool is_expression;   /* and not a query */
    bool is_value;        /* either is then analyzed as the one item of a SELECT */
    const char *database; /* the current one when it was written, or NULL to keep today's */
    SkepOptions settings;
    SkepObject object; /* the view or function, for whose owner the text is analyzed */
    SkepSpan span;     /* where the statement mentions it, and so where its errors point */
} SkepStoredText;

/* A value reads `parameters` as its input, and a query as OUTERs. */
const SkepPlan *skep_analyze_stored_text(SkepAnalyzer *analyzer, SkepDefinition definition,
                                         const SkepStoredText *stored, SkepExprList parameters,
                                         GError **error);
/* The expression of a text that `is_value`. */
const SkepExpr *skep_value_of_text(const SkepPlan *analyzed, GError **error);

/* A permanent object's text never means a session's view, function or variable. */
bool skep_sees_temporary_objects(const SkepAnalyzer *analyzer);
/* Fails if the statement is about to store a permanent object. */
bool skep_check_temporary_use(const SkepAnalyzer *analyzer, const char *kind, const char *name,
                              SkepSpan span, GError **error);

const SkepPlan *skep_expand_view(SkepAnalyzer *analyzer, const SkepTable *view, SkepSpan span,
                                 GError **error);
