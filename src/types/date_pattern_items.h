/* date_pattern_items.h - a compiled pattern, as its compiler, its writer and its reader see it. */
#pragma once

#include "types/date_pattern.h"

/* The most that one field writes, besides its padding. */
#define SKEP_PATTERN_FIELD_ROOM 96

typedef struct {
    char letter; /* 0 for literal text; [ opens an optional section */
    int count;   /* how often the letter stands, or the length of the text */
    const char *literal;
    size_t section_end;         /* of a section: the index of the first item after it */
    int min_digits, max_digits; /* of a number; 0 for any other item */
    int reserved_digits;        /* that it leaves for the numbers that follow it directly */
} SkepPatternItem;

struct SkepDatePattern {
    SkepPatternItem *items;
    size_t n_items;
    size_t room;
    bool legacy;
    bool counts_eras;                /* y is the year of the era, and never negative */
    int32_t first_two_digit_year;    /* yy reads as one of the hundred years from here */
    const SkepDatePattern *disputer; /* its legacy twin, under the policy EXCEPTION */
};

/* How an offset is spelled: +08, +0800, +08:00, GMT+8. */
typedef struct {
    const char *prefix;
    const char *zero; /* stands for no offset; NULL if that has digits too */
    bool short_hours, colons, optional_minutes, seconds;
} SkepOffsetStyle;

/* For the letters X, x, Z and O. */
SkepOffsetStyle skep_offset_style(const SkepDatePattern *pattern, const SkepPatternItem *item);
