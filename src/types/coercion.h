/* coercion.h - which types convert to which, and the type that two types meet in. */
#pragma once

#include "types/type.h"

/* What an operation does with a value that it cannot convert or compute. */
typedef enum {
    SKEP_MODE_ANSI,   /* fails */
    SKEP_MODE_LEGACY, /* gives NULL or wraps, as Spark does with ANSI off */
    SKEP_MODE_TRY,    /* gives NULL */
} SkepMode;

bool skep_can_cast(const SkepType *from, const SkepType *to, SkepMode mode);
/* Whether every value converts without loss. */
bool skep_can_upcast(const SkepType *from, const SkepType *to);
/* Whether INSERT converts it under the ANSI store assignment policy. */
bool skep_can_store(const SkepType *from, const SkepType *to);
/* Whether an argument of type `from` is converted unasked for a parameter of type `to`. */
bool skep_can_cast_implicitly(const SkepType *from, const SkepType *to, bool ansi);

/* Spark's three strengths of common type; NULL when there is none. The tightest loses nothing;
 * the wider, which UNION, CASE and IN use, also widens decimals and promotes strings. */
const SkepType *skep_tightest_type(SkepArena *arena, const SkepType *a, const SkepType *b,
                                   bool ansi);
const SkepType *skep_wider_type_without_strings(SkepArena *arena, const SkepType *a,
                                                const SkepType *b, bool ansi);
const SkepType *skep_wider_type(SkepArena *arena, const SkepType *a, const SkepType *b, bool ansi);
const SkepType *skep_wider_type_of_all(SkepArena *arena, const SkepType *const *types, size_t n,
                                       bool ansi);

/* The type in which `a = b` and `a < b` compare; NULL when they cannot. */
const SkepType *skep_comparison_type(SkepArena *arena, const SkepType *a, const SkepType *b,
                                     bool ansi);
