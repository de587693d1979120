/* spellings.h - numbers and dates as people and spreadsheets write them. */
#pragma once

#include "codecs/byte_finder.h"
#include "types/calendar.h"
#include "types/time_zone.h"
#include "vector/vector.h"

/* How to take a date such as 01/02/2024. Under the last three, those that name their month or
 * start with their year are read as well. */
typedef enum {
    SKEP_DATES_ISO, /* only what CAST takes */
    SKEP_DATES_YMD, /* not at all */
    SKEP_DATES_DMY,
    SKEP_DATES_MDY,
} SkepDateOrder;

extern const char *const skep_date_order_names[4];

typedef struct {
    char decimal_mark; /* once it is set, the other of '.' and ',' may group thousands */
    SkepDateOrder date_order;
} SkepSpellings;

/* Takes decimalSeparator and dateOrder; skips other keys. */
bool skep_spellings_set(SkepSpellings *spellings, const char *key, const char *value,
                        GError **error);

/* Whether text in a column of numbers or dates says that there is none: NULL, N/A, blanks. */
bool skep_spells_null(SkepSlice text);

static inline bool skep_has_leading_zero(SkepSlice text)
{
    return text.length > 1 && text.bytes[0] == '0' && g_ascii_isdigit(text.bytes[1]);
}

#define SKEP_PLAIN_NUMBER_SIZE 128

/* Writes the number without grouping and with a point. Returns its length; 0 if it is no number. */
size_t skep_spell_number_plainly(SkepSlice text, char decimal_mark, char *plain);

typedef struct {
    SkepDate date;
    SkepSlice time; /* what follows the date, without AM or PM; may be empty */
    int hours_added;
} SkepSpelledDate;

bool skep_parse_spelled_date(SkepSlice text, SkepDateOrder order, SkepSpelledDate *date);

/* Each sets a slot of a flat vector: of a numeric type, and of DATE or a timestamp. */
bool skep_spellings_read_number(const SkepSpellings *spellings, SkepVector *vector, size_t slot,
                                SkepSlice text);
bool skep_spellings_read_date(const SkepSpellings *spellings, SkepVector *vector, size_t slot,
                              SkepSlice text, const SkepTimeZone *zone);
