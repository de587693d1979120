/* variables.h - the variables of a script's blocks, which hide those of the session. */
#pragma once

#include "catalog/temporary.h"

struct SkepVariableScope {
    const char *label; /* by which its variables may be qualified; or NULL */
    SkepTemporaryStore variables;
    SkepVariableScope *outer;
};
