/* timestamp.c - arithmetic on timestamps, and the words that stand for some. */
#include "types/timestamp.h"

#include "types/cursor.h"

bool skep_start_of_day(const SkepTimeZone *zone, int64_t days, int64_t *instant)
{
    return skep_time_zone_resolve(zone, (SkepInt128) days * SKEP_MICROS_PER_DAY,
                                  SKEP_EARLIER_OFFSET, instant);
}

static bool move_wall_clock(const SkepTimeZone *zone, int64_t months, int64_t days,
                            int64_t *instant)
{
    if (months == 0 && days == 0)
        return true;
    int32_t offset = skep_time_zone_offset(zone, *instant);
    int64_t local = *instant + offset * SKEP_MICROS_PER_SECOND;
    if (months != 0)
        days = skep_add_months(skep_day_of(local), months) - skep_day_of(local);
    return skep_time_zone_resolve(zone, local + (SkepInt128) days * SKEP_MICROS_PER_DAY, offset,
                                  instant);
}

bool skep_timestamp_shift(const SkepTimeZone *zone, int64_t instant, int64_t months, int64_t days,
                          SkepInt128 microseconds, int64_t *result)
{
    return months == (int32_t) months && move_wall_clock(zone, months, 0, &instant) &&
           move_wall_clock(zone, 0, days, &instant) &&
           !__builtin_add_overflow(instant, microseconds, result);
}

typedef enum {
    WORD_YESTERDAY,
    WORD_TODAY,
    WORD_TOMORROW,
    WORD_NOW,
    WORD_EPOCH,
    WORD_NONE,
} SpecialWord;

/* All but `now` may be followed by the name of a zone, which changes nothing. */
static SpecialWord read_word(const char *text, size_t length)
{
    static const char *const words[] = { "yesterday", "today", "tomorrow", "now", "epoch" };
    SkepCursor cursor = skep_cursor_trimmed(text, length);
    SpecialWord word = 0;
    while (word < WORD_NONE && !skep_cursor_take_word(&cursor, words[word]))
        word++;
    if (skep_cursor_at_end(&cursor))
        return word;
    bool has_zone = word != WORD_NOW && skep_cursor_skip_blanks(&cursor) &&
                    skep_time_zone_find(cursor.next, skep_cursor_left(&cursor), NULL) != NULL;
    return has_zone ? word : WORD_NONE;
}

bool skep_read_special_local(const char *text, size_t length, const SkepTimeZone *zone, int64_t now,
                             int64_t *local)
{
    SpecialWord word = read_word(text, length);
    *local = word == WORD_EPOCH ? 0 : skep_time_zone_to_local(zone, now);
    if (word <= WORD_TOMORROW)
        *local = (skep_day_of(*local) + (int) word - WORD_TODAY) * SKEP_MICROS_PER_DAY;
    return word != WORD_NONE;
}

bool skep_read_special_timestamp(const char *text, size_t length, const SkepTimeZone *zone,
                                 int64_t now, int64_t *instant)
{
    SpecialWord word = read_word(text, length);
    *instant = word == WORD_NOW ? now : 0;
    if (word <= WORD_TOMORROW) {
        skep_read_special_local(text, length, zone, now, instant);
        *instant = skep_time_zone_to_instant(zone, *instant);
    }
    return word != WORD_NONE;
}
