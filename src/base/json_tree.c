/* json_tree.c - small JSON documents as yajl's trees. */
#include "base/json_tree.h"

#include <stdbool.h>

/* yajl frees a tree by recursion. */
#define DEEPEST_JSON 1024

static bool is_shallow(const char *json)
{
    size_t depth = 0;
    bool in_string = false;
    for (; *json != '\0' && depth <= DEEPEST_JSON; json++) {
        if (in_string && *json == '\\' && json[1] != '\0')
            json++;
        else if (*json == '"')
            in_string = !in_string;
        else if (!in_string && *json == '/') /* yajl would take a comment, and its brackets */
            return false;
        else if (!in_string)
            depth += (*json == '[' || *json == '{') - (*json == ']' || *json == '}');
    }
    return depth == 0;
}

yajl_val skep_json_parse_tree(const char *json)
{
    return is_shallow(json) ? yajl_tree_parse(json, NULL, 0) : NULL;
}

yajl_val skep_json_member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){ key, NULL }, yajl_t_any);
}

const char *skep_json_text_member(yajl_val object, const char *key)
{
    yajl_val member = skep_json_member(object, key);
    return YAJL_GET_STRING(member);
}
