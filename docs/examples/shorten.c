/* shorten.c - a library with one native function. See ../user-functions.md. */
#include <string.h>

#include "functions/native/skep_udf.h"

/* How many bytes the first `n_characters` take. */
static size_t prefix_length(SkepUdfBytes text, int32_t n_characters)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        bool starts_character = (text.bytes[length] & 0xC0) != 0x80;
        if (starts_character && n_characters-- == 0)
            break;
    }
    return length;
}

static const char *shorten(SkepUdfCall *call)
{
    const SkepUdfBytes *texts = call->args[0].values;
    const int32_t *limits = call->args[1].values;
    const SkepUdfBytes *marks = call->args[2].values;
    SkepUdfBytes *results = call->result.values;

    for (size_t row = 0; row < call->n_rows; row++) {
        if (limits[row] < 0)
            return "The limit cannot be negative.";
        size_t kept = prefix_length(texts[row], limits[row]);
        results[row] = texts[row];
        if (kept == texts[row].length)
            continue;

        SkepUdfBytes mark = call->args[2].is_null[row] ? (SkepUdfBytes){ "...", 3 } : marks[row];
        char *bytes = call->allocate(call, kept + mark.length);
        if (bytes == NULL)
            return "Out of memory.";
        memcpy(bytes, texts[row].bytes, kept);
        memcpy(bytes + kept, mark.bytes, mark.length);
        results[row] = (SkepUdfBytes){ bytes, kept + mark.length };
    }
    return NULL;
}

static const SkepUdf functions[] = {
    {
        .name = "shorten",
        .doc = "Cuts the text after so many characters, and adds the mark, or ... if that is NULL.",
        .parameters = { { "text", SKEP_UDF_STRING },
                        { "limit", SKEP_UDF_INT },
                        { "mark", SKEP_UDF_STRING, .takes_null = true } },
        .result = SKEP_UDF_STRING,
        .run = shorten,
    },
    { 0 },
};

const SkepUdfLibrary skep_udf_library = { SKEP_UDF_VERSION, functions };
