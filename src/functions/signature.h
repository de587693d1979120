/* signature.h - reads an overload's signature, whose grammar is in eval/function.h. */
#pragma once

#include "plan/expr.h"

/* What a parameter takes: a SkepTypeId, or one of these. */
typedef enum {
    SKEP_FAMILY_NUMERIC = SKEP_TYPE_STRUCT + 1,
    SKEP_FAMILY_INTEGRAL,
    SKEP_FAMILY_ANY,
    SKEP_FAMILY_SAME,
    SKEP_FAMILY_LAMBDA,
} SkepFamily;

#define SKEP_MAX_ALTERNATIVES 24

typedef struct {
    const char *name;
    const char *type_text;
    uint8_t alternatives[SKEP_MAX_ALTERNATIVES];
    size_t n_alternatives;
    bool exact, optional, repeated, constant;
    const char *default_text; /* or NULL */
} SkepParameter;

typedef struct {
    SkepParameter *parameters;
    size_t n_parameters;
    const char *result;
} SkepSignature;

/* A signature that is malformed is a fault in Skep, and an internal error. */
bool skep_signature_parse(SkepArena *arena, const char *text, SkepSignature *signature,
                          GError **error);

/* -1 if it has none of that name. */
ptrdiff_t skep_signature_find(const SkepSignature *signature, const char *name);
/* The result's type if the signature spells it out; else NULL. */
const SkepType *skep_signature_result(SkepArena *arena, const SkepSignature *signature);
const SkepExpr *skep_parameter_default(SkepArena *arena, const SkepParameter *parameter);

/* The type that an argument of type `given` takes: that very pointer if it fits as it is, and NULL
 * if it cannot be made to fit. */
const SkepType *skep_parameter_fit(const SkepContext *context, const SkepParameter *parameter,
                                   const SkepType *given);
