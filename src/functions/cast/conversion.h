/* conversion.h - a cast from one type to another, chosen once and then run on vectors. */
#pragma once

#include "plan/context.h"
#include "vector/vector.h"

typedef struct {
    SkepMode mode;
    const SkepTimeZone *time_zone;
    const char *column; /* set when values are stored in it, which enforces CHAR and VARCHAR */
    bool knows_now;     /* text may be 'today' or the like, as it may in constants */
    int64_t now;
} SkepCastRules;

typedef struct SkepConversion SkepConversion;

/* One run of a conversion. `in` is flat; `out` is initialised, and has its NULLs. */
typedef struct {
    const SkepConversion *conversion;
    SkepArena *arena;
    const SkepVector *in;
    SkepVector *out;
    size_t n_rows;
    bool may_stay_narrow;
    GError **error;
} SkepConverting;

typedef bool (*SkepConverter)(SkepConverting *run);

struct SkepConversion {
    const SkepType *from, *to;
    SkepCastRules rules;
    SkepConverter convert;
    bool may_fail;      /* on some value, itself or in a part */
    bool may_give_null; /* for a value that is not NULL */
    SkepConversion *parts;
};

/* For types that skep_can_cast() accepts. */
const SkepConversion *skep_conversion_new(SkepArena *arena, const SkepType *from,
                                          const SkepType *to, SkepCastRules rules);

/* `in` may have any layout, and any number of rows. */
bool skep_convert(const SkepConversion *conversion, SkepArena *arena, const SkepVector *in,
                  size_t n_rows, SkepVector *out, GError **error);
/* The same, but a wide DECIMAL whose values fit 64 bits is left so. */
bool skep_convert_narrow(const SkepConversion *conversion, SkepArena *arena, const SkepVector *in,
                         size_t n_rows, SkepVector *out, GError **error);
