/* shape.h - the type that holds all the values seen at one place in some documents. */
#pragma once

#include "types/type.h"

typedef struct SkepShape SkepShape;

/* Values that have no other type in common meet in `fallback`. */
SkepShape *skep_shape_new(SkepArena *arena, const SkepType *fallback);

/* A value of a flat type, or all that a nested type stands for. */
void skep_shape_see(SkepShape *shape, const SkepType *type);
/* An array. Gives the shape of its elements, or NULL if they no longer matter. */
SkepShape *skep_shape_see_array(SkepShape *shape);
/* An object. False if its fields no longer matter. */
bool skep_shape_see_object(SkepShape *shape);
SkepShape *skep_shape_field(SkepShape *shape, const char *name, size_t length);

/* With fields in the order of their names, and VOID where only nulls were seen. */
const SkepType *skep_shape_type(const SkepShape *shape, SkepArena *arena);
