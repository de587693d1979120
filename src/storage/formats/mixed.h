/* mixed.h - reading a table whose partitions are not all in the same format. */
#pragma once

#include "storage/formats/format.h"

/* It has no `read_footer`. It reads rows whole, as a text format does. */
extern const SkepFormat skep_format_mixed;

/* A footer of skep_format_mixed, for a file that is in `format`. It copies the options. */
SkepFooter *skep_mixed_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                   GError **error);
