/* input_file.c - where a row was read from. The optimizer turns these calls into columns of the
 * scan below them; what is declared here is their value for a row that came from no file. */
#include "functions/bind.h"

static bool no_file_name(SkepCall *call, SkepVector *out, GError **error)
{
    return true; /* `out` starts as empty strings */
}

static bool no_block(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++)
        ((int64_t *) out->data)[row] = -1;
    return true;
}

const SkepFunction skep_input_file_functions[] = {
    {
        .name = "input_file_name",
        .flags = SKEP_NONDETERMINISTIC,
        .doc = "The URI of the file that the row was read from; empty if there is none.",
        .examples = SKEP_EXAMPLES({ "length(input_file_name())", "0" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> STRING", .kernel = no_file_name }),
    },
    {
        .name = "input_file_block_start",
        .flags = SKEP_NONDETERMINISTIC,
        .doc = "Where in its file the row's block starts. A file is one block, so this is 0, or "
               "-1 if the row came from no file.",
        .examples = SKEP_EXAMPLES({ "input_file_block_start()", "-1" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> BIGINT", .kernel = no_block }),
    },
    {
        .name = "input_file_block_length",
        .flags = SKEP_NONDETERMINISTIC,
        .doc = "The size in bytes of the file that the row was read from; -1 if there is none.",
        .examples = SKEP_EXAMPLES({ "input_file_block_length()", "-1" }),
        .overloads = SKEP_OVERLOADS({ .signature = "() -> BIGINT", .kernel = no_block }),
    },
    {
        .name = "input_file_modified",
        .flags = SKEP_NONDETERMINISTIC | SKEP_INTERNAL,
        .doc = "When the row's file was last changed, in milliseconds since 1970, for _metadata.",
        .overloads = SKEP_OVERLOADS({ .signature = "() -> BIGINT", .kernel = no_block }),
    },
    { 0 },
};
