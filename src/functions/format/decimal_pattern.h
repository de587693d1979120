/* decimal_pattern.h - the patterns of Java's DecimalFormat, such as #,##0.00;(#). */
#pragma once

#include "functions/arguments.h"

typedef struct {
    const char *prefixes[2], *suffixes[2]; /* for positive and for negative numbers */
    int min_whole, max_whole;              /* digits; the most matters only with an exponent */
    int min_fraction, max_fraction;
    int group_size;   /* 0 for no separators */
    int min_exponent; /* digits; 0 for no exponent */
    int shift;        /* 2 for per cent, 3 for per mille */
    bool always_point;
} SkepDecimalPattern;

/* With thousands separators, and this many digits after the point. */
SkepDecimalPattern skep_decimal_pattern_fixed(int n_fraction_digits);
bool skep_decimal_pattern_compile(SkepArena *arena, SkepSlice text, SkepDecimalPattern *pattern,
                                  GError **error);

/* Rounds half to even. */
void skep_decimal_pattern_append(const SkepDecimalPattern *pattern, GString *text,
                                 const SkepVector *numbers, size_t row);
