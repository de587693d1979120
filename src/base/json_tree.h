/* json_tree.h - small JSON documents, such as schemas, as yajl's trees. */
#pragma once

#include <yajl/yajl_tree.h>

/* NULL if it is malformed or too deep. */
yajl_val skep_json_parse_tree(const char *json);
/* NULL unless `object` is one, and has the key. */
yajl_val skep_json_member(yajl_val object, const char *key);
/* NULL unless the member is a string. */
const char *skep_json_text_member(yajl_val object, const char *key);
