/* json_types.h - types in the JSON that Spark writes for them.
 *
 * A field's metadata has the collations of its type, by paths such as tags.element, and the type
 * once more as text if it has lengths. Errors have no place, and are FEATURE_NOT_SUPPORTED. */
#pragma once

#include "base/json_tree.h"
#include "parser/parser.h"

#define SKEP_JSON_LENGTHS_KEY "__CHAR_VARCHAR_TYPE_STRING"
#define SKEP_JSON_COLLATIONS_KEY "__COLLATIONS"

const SkepType *skep_type_from_json(SkepContext *context, yajl_val json, bool keeps_not_null,
                                    GError **error);
/* For text that another program wrote, where a syntax error means a type that Skep lacks. */
const SkepType *skep_parse_stored_type(SkepContext *context, const char *text, GError **error);
