/* json_variant.h - JSON text as a VARIANT. */
#pragma once

#include "codecs/json_scanner.h"
#include "vector/variant.h"

/* Adds the value that starts with `token`. After a syntax error it has added something, which the
 * caller finishes and drops. */
void skep_json_build_variant(SkepJsonScanner *scanner, SkepJsonToken token, SkepArena *arena,
                             SkepVariantBuilder *builder);
