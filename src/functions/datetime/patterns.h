/* patterns.h - date_format, for to_char, which stands for it when it is given a date. */
#pragma once

#include "eval/function.h"

/* The arguments are a value that casts to TIMESTAMP, and a STRING. */
bool skep_bind_date_format(SkepBinding *binding, GError **error);
