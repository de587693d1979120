/* output.h - writes a result to standard output, as its rows come. */
#pragma once

#include "thrift/client/client.h"

typedef struct SkepOutput SkepOutput;

typedef struct {
    const char *name;
    void (*begin)(SkepOutput *output); /* may be NULL, as may `end` */
    void (*add_row)(SkepOutput *output, const SkepCell *cells);
    void (*end)(SkepOutput *output);
    char delimiter; /* 0 for the style's */
    bool writes_null_as_nothing;
} SkepOutputFormat;

#define SKEP_OUTPUT_FORMATS "table, vertical, csv, tsv, csv2, tsv2, dsv, json or markdown"

/* What the user has chosen. */
typedef struct {
    const SkepOutputFormat *format;
    bool shows_header;
    bool leaves_nulls_empty;
    char dsv_delimiter;
} SkepOutputStyle;

struct SkepOutput {
    SkepOutputStyle style;
    const SkepOutcome *result;
    size_t terminal_width; /* 0 if the output is not a terminal */
    size_t n_rows;
    GString *pending; /* what the format has written */
    void *state;      /* the format's own */
};

extern const SkepOutputFormat skep_aligned_format, skep_vertical_format;

const SkepOutputFormat *skep_output_format_find(const char *name, GError **error);

/* 0 if it is not a terminal. */
size_t skep_terminal_width(int descriptor);

void skep_output_begin(SkepOutput *output, SkepOutputStyle style, const SkepOutcome *result);
/* These two fail if standard output does. */
bool skep_output_add_row(SkepOutput *output, const SkepCell *cells, GError **error);
bool skep_output_end(SkepOutput *output, GError **error);

/* For formats. */

static inline SkepCell skep_cell_of(const char *text)
{
    return (SkepCell){ text, strlen(text) };
}

/* The cell, or what stands for NULL. */
SkepCell skep_output_or_null_word(const SkepOutput *output, SkepCell cell);
bool skep_output_is_numeric(const SkepOutput *output, size_t column);
/* Appends text with its control characters, and any bytes that are not UTF-8, written as escapes,
 * so that it cannot steer a terminal. Those in `spared` stay as they are. */
void skep_append_harmless(GString *to, SkepCell text, const char *spared);
