/* output.h - writes a result to standard output, as its rows come. */
#pragma once

#include "thrift/client/client.h"

typedef struct SkepOutput SkepOutput;

typedef struct {
    const char *name;
    void (*begin)(SkepOutput *output); /* may be NULL, as may `end` */
    void (*add_row)(SkepOutput *output, const SkepCell *cells);
    void (*end)(SkepOutput *output);
    char delimiter;
    const char *null_text;
} SkepOutputFormat;

struct SkepOutput {
    const SkepOutputFormat *format;
    const SkepOutcome *result;
    bool shows_header;
    size_t terminal_width; /* 0 if the output is not a terminal */
    size_t n_rows;
    GString *pending; /* what the format has written */
    void *state;      /* the format's own */
};

extern const SkepOutputFormat skep_aligned_format;

const SkepOutputFormat *skep_output_format_find(const char *name, GError **error);

void skep_output_begin(SkepOutput *output, const SkepOutputFormat *format,
                       const SkepOutcome *result, bool shows_header);
/* These two fail if standard output does. */
bool skep_output_add_row(SkepOutput *output, const SkepCell *cells, GError **error);
bool skep_output_end(SkepOutput *output, GError **error);

/* For formats. */

bool skep_output_is_numeric(const SkepOutput *output, size_t column);
/* Appends text with its control characters, and any bytes that are not UTF-8, written as escapes,
 * so that it cannot steer a terminal. Those in `spared` stay as they are. */
void skep_append_harmless(GString *to, SkepCell text, const char *spared);
