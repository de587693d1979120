/* quotes.h - for code that looks through SQL without parsing it. */
#pragma once

#include "base/compiler.h"

/* Where the quotes or the comment that begin at `at`, in `text`, end: `end` if they are not closed,
 * and `at` if none begin there. */
const char *skep_end_of_quoted(const char *text, const char *at, const char *end);
