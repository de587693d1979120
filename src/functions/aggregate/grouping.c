/* grouping.c - grouping and grouping_id. The analyzer replaces them when it expands grouping sets.
 */
#include "functions/bind.h"

/* What both come to where no key is left out. */
static const SkepExpr *expand_to_zero(SkepContext *context, const SkepExpr *call, GError **error)
{
    return skep_literal_integer(context->arena, call->type, 0);
}

const SkepFunction skep_grouping_functions[] = {
    {
        .name = "grouping",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "1 in the rows whose grouping set leaves the key out, and 0 in the others.",
        .examples = SKEP_EXAMPLES(
            { "SELECT grouping(k) FROM VALUES (7) AS t(k) GROUP BY ROLLUP(k) HAVING k IS NULL",
              "1" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(key ANY) -> TINYINT", .expand = expand_to_zero }),
    },
    {
        .name = "grouping_id",
        .flags = SKEP_AGGREGATE | SKEP_NEVER_NULL,
        .doc = "grouping() of every key as the bits of one number, the first key's highest.",
        .examples = SKEP_EXAMPLES({ "SELECT grouping_id() FROM VALUES (7, 8) AS t(a, b) "
                                    "GROUP BY CUBE(a, b) HAVING a IS NULL AND b = 8",
                                    "2" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(keys ANY...) -> BIGINT", .expand = expand_to_zero }),
    },
    { 0 },
};
