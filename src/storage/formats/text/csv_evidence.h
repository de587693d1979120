/* csv_evidence.h - what a CSV column's values could all be, for read_files. */
#pragma once

#include "codecs/csv.h"

typedef enum {
    COULD_BE_BOOLEAN = 1 << 0,
    COULD_HAVE_POINT = 1 << 1, /* a number, if the decimal mark is a point */
    COULD_HAVE_COMMA = 1 << 2,
    COULD_BE_DAY_FIRST = 1 << 3,
    COULD_BE_MONTH_FIRST = 1 << 4,
    COULD_BE_ANYTHING = (1 << 5) - 1,
} Possibility;

typedef struct {
    bool has_fraction, has_exponent;
    size_t integer_digits, scale, significant_digits; /* the most of any value */
} NumberShape;

/* Starts with only `possible` set, to COULD_BE_ANYTHING. */
typedef struct {
    unsigned possible;
    bool has_text; /* of any kind */
    bool has_values;
    NumberShape numbers[2]; /* with a point, and with a comma */
    bool has_time;
    char ambiguous[32]; /* a value that means two things, while both are possible */
} ColumnEvidence;

void skep_evidence_add(ColumnEvidence *column, const SkepCsvOptions *options, SkepSlice field);

/* Fills in what `spellings` leaves open. Fails if the columns allow two answers. */
bool skep_evidence_choose_spellings(const ColumnEvidence *evidence, const SkepField *columns,
                                    size_t n_columns, char delimiter, SkepSpellings *spellings,
                                    GError **error);
const SkepType *skep_evidence_type(const ColumnEvidence *column, SkepSpellings spellings);
