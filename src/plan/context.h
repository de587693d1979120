/* context.h - what every stage knows about the statement at hand.
 *
 * One thread at a time parses, analyzes and optimizes with it. Once execution starts, workers only
 * read it, and leave its arena alone. */
#pragma once

#include "base/arena.h"
#include "base/settings.h"
#include "types/coercion.h"
#include "types/time_zone.h"

typedef struct SkepRuleMetrics SkepRuleMetrics;
typedef struct SkepVariableScope SkepVariableScope; /* see catalog/variables.h */

typedef struct {
    SkepArena *arena; /* plans and expressions; lasts as long as the statement */
    SkepMemory *memory;
    const SkepSettings *settings;

    /* Read from the settings by skep_context_use_settings(). */
    bool ansi;
    bool case_sensitive;
    bool fast_paths; /* off in tests, to compare each shortcut with the general path */
    const SkepTimeZone *time_zone;

    const char *user;
    const char *database; /* the current one */
    int64_t now;          /* microseconds since 1970 UTC; the same all through the statement */

    SkepVariableScope *variable_scope; /* the innermost, for a statement of a script */

    uint32_t last_id; /* of attributes, lambda variables and CTEs */
    _Atomic bool canceled;
    SkepRuleMetrics *rule_metrics; /* or NULL */
    GString *rule_trace;           /* if set, gets the plan before and after each effective rule */
} SkepContext;

/* With an account and an arena of its own. The settings must outlive it. */
SkepContext *skep_context_new(const SkepSettings *settings);
void skep_context_free(SkepContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepContext, skep_context_free)

/* Switches to other settings, as while a view is analyzed under those it was created with. */
void skep_context_use_settings(SkepContext *context, const SkepSettings *settings);

/* Fails once the statement is canceled or over the memory budget. Every long loop calls it. */
bool skep_context_check(const SkepContext *context, GError **error);
/* Fresh memory takes long to fault in, and scattered writes would fault in all of it at once. These
 * do that in steps, with a check after each. The second leaves no defined content. */
bool skep_context_clear(const SkepContext *context, void *memory, size_t size, GError **error);
bool skep_context_touch(const SkepContext *context, void *memory, size_t size, GError **error);

static inline SkepMode skep_context_mode(const SkepContext *context)
{
    return context->ansi ? SKEP_MODE_ANSI : SKEP_MODE_LEGACY;
}

static inline uint32_t skep_context_new_id(SkepContext *context)
{
    return ++context->last_id;
}
