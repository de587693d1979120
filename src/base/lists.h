/* lists.h - settings whose values are lists. */
#pragma once

#include "base/settings.h"

/* The items between any of the separators, trimmed, and without the empty ones. */
GStrv skep_list_split(const char *text, const char *separators);
