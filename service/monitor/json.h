/* json.h - members of a JSON object, on top of yajl's generator. */
#pragma once

#include <yajl/yajl_gen.h>

#include "base/compiler.h"

/* The text appears in `output` as it is generated. Free it with yajl_gen_free(). */
yajl_gen skep_json_new(GString *output);

void skep_json_key(yajl_gen json, const char *key);
/* These leave the member out if the text is NULL, or the number negative. */
void skep_json_text(yajl_gen json, const char *key, const char *text);
void skep_json_count(yajl_gen json, const char *key, int64_t count);
void skep_json_real(yajl_gen json, const char *key, double number);
