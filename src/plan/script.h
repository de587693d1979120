/* script.h - a SQL script, BEGIN ... END, as the parser leaves it. It lives in an arena. */
#pragma once

#include "plan/plan.h"

typedef enum {
    SKEP_SCRIPT_STATEMENT, /* `plan` */
    SKEP_SCRIPT_BLOCK,     /* `body`, with a scope for its variables; `handlers` */
    SKEP_SCRIPT_IF,        /* `body` if the condition `plan` holds, else `otherwise`; also CASE */
    SKEP_SCRIPT_WHILE,     /* `body` while the condition `plan` holds; LOOP has none */
    SKEP_SCRIPT_REPEAT,    /* `body` until the condition `plan` holds */
    SKEP_SCRIPT_FOR,       /* `body` for each row of the query `plan`, which is called `row_name` */
    SKEP_SCRIPT_LEAVE,     /* `target` */
    SKEP_SCRIPT_ITERATE,   /* likewise */
    SKEP_SCRIPT_HANDLER,   /* `body` for the errors that `conditions` names */
} SkepScriptKind;

/* A handler's condition is one of these, a SQLSTATE, or an error's class in capitals. */
#define SKEP_ANY_EXCEPTION "SQLEXCEPTION"
#define SKEP_NO_DATA "NOT FOUND"

typedef struct SkepScriptNode SkepScriptNode;

/* `body`, `otherwise` and `handlers` are lists through `next`, and NULL if they are empty. */
struct SkepScriptNode {
    SkepScriptKind kind;
    const char *label;    /* in lower case; or NULL */
    const char *row_name; /* likewise */
    const SkepPlan *plan; /* a condition is a query of one value */
    SkepName conditions;  /* a part for each */
    const SkepScriptNode *target;
    const SkepScriptNode *body, *otherwise, *handlers;
    const SkepScriptNode *next;
};
