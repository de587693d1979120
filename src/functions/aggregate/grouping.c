/* grouping.c - grouping and grouping_id. The analyzer replaces them when it expands grouping sets.
 */
#include "functions/bind.h"

static const SkepExpr *refuse(SkepContext *context, const SkepExpr *call, GError **error)
{
    skep_fail_at(error, SKEP_ERROR_UNSUPPORTED_GROUPING_EXPRESSION, call->span,
                 "Function %s needs GROUPING SETS, CUBE or ROLLUP.", call->name);
    return NULL;
}

const SkepFunction skep_grouping_functions[] = {
    {
        .name = "grouping",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "1 in the rows whose grouping set leaves the key out, and 0 in the others.",
        .examples = SKEP_EXAMPLES(
            { "SELECT grouping(k) FROM VALUES (7) t(k) GROUP BY ROLLUP(k) HAVING k IS NULL", "1" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(key ANY) -> TINYINT", .expand = refuse }),
    },
    {
        .name = "grouping_id",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "grouping() of every key as the bits of one number, the first key's highest.",
        .examples = SKEP_EXAMPLES({ "SELECT grouping_id() FROM VALUES (7, 8) t(a, b) "
                                    "GROUP BY CUBE(a, b) HAVING a IS NULL AND b = 8",
                                    "2" }),
        .overloads = SKEP_OVERLOADS({ .signature = "(keys ANY...) -> BIGINT", .expand = refuse }),
    },
    { 0 },
};
