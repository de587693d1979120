/* progress.h - a statement's progress, as beeline draws it. */
#pragma once

#include "service/operation/operation.h"

/* Leaves it out for a statement that ended before its client saw any. */
void skep_progress_write(SkepTGetOperationStatusResp *response, SkepOperation *operation);
