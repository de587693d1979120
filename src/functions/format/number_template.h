/* number_template.h - SQL's templates for numbers, such as S$9,990.00.
 *
 * In order, a template has an optional sign (S or MI), an optional $, digits (0 and 9) with
 * separators (, or G), an optional point (. or D) with more digits, and an optional closing sign
 * (S, MI or PR). A run of digits that starts with 0 has exactly its length. */
#pragma once

#include "functions/arguments.h"

typedef struct {
    const char *whole; /* the part before the point: 0 for a required digit, 9, and commas */
    size_t whole_length;
    int n_whole_digits, n_fraction_digits;
    char opening, closing; /* S, M for MI, P for PR; or 0 */
    bool has_currency, has_point;
} SkepNumberTemplate;

const SkepNumberTemplate *skep_number_template_new(SkepArena *arena, SkepSlice text,
                                                   GError **error);

/* The unscaled value, at the scale of the template's fraction. False if the text does not match. */
bool skep_number_template_read(const SkepNumberTemplate *template, SkepSlice text,
                               SkepInt128 *value);

/* Needs room for the template's length plus one, and returns the length. A number that does not
 * fit is shown as # signs. */
size_t skep_number_template_write(const SkepNumberTemplate *template, SkepInt128 value, int scale,
                                  char *text);
