/* time_zone.c - finds zones by name, and offsets by time.
 *
 * A zone is a sorted array of periods, with an index that leads from a time to its period in a
 * step or two. Zones are kept under their normal names, of which there is a bounded number. */
#include "types/time_zone.h"

#include <stdlib.h>

#include "types/calendar.h"
#include "types/cursor.h"
#include "types/zone_file.h"

#define MAX_NAME_LENGTH 63
#define MAX_OFFSET (18 * 3600)

/* Each entry of the index covers 194 days, and together they reach from 1833 to 2513. */
#define INDEX_START (-(INT64_C(1) << 32))
#define INDEX_SHIFT 24
#define INDEX_SIZE 1280

#define CYCLE_START INT64_C(4102444800) /* SKEP_ZONE_CYCLE_YEAR */
#define CYCLE_LENGTH (SKEP_DAYS_PER_ERA * SKEP_SECONDS_PER_DAY)

struct SkepTimeZone {
    const char *name;
    const SkepZonePeriod *periods;
    size_t n_periods;
    const uint32_t *index; /* NULL if there is one period */
};

static const SkepTimeZone utc = {
    .name = "UTC",
    .periods = &(const SkepZonePeriod){ .start = INT64_MIN, .abbreviation = "UTC" },
    .n_periods = 1,
};

static GMutex zones_lock;
static GHashTable *zones;

static bool check_time_zone(const char *value, GError **error)
{
    if (skep_time_zone_find(value, strlen(value), NULL) != NULL)
        return true;
    return skep_fail(error, SKEP_ERROR_INVALID_CONF_VALUE__TIME_ZONE,
                     "'%s' is not a time zone. Give a region such as Europe/Paris, or an offset "
                     "such as +08:00.",
                     value);
}

const SkepSetting skep_setting_time_zone = {
    .name = "spark.sql.session.timeZone",
    .type = SKEP_SETTING_TEXT,
    .default_value = "UTC",
    .check = check_time_zone,
    .doc = "The time zone in which timestamps are read and shown: a region such as Europe/Paris, "
           "or an offset such as +08:00.",
};

/* Names. */

bool skep_read_zone_offset(const char *text, size_t length, int32_t *offset)
{
    SkepCursor cursor = skep_cursor(text, length);
    *offset = 0;
    if (length < 2 || (text[0] != '+' && text[0] != '-'))
        return length == 1 && text[0] == 'Z';
    bool negative = skep_cursor_take_sign(&cursor);
    int64_t hours, minutes = 0, seconds = 0;
    if (skep_cursor_take_digits(&cursor, 2, &hours) == 0)
        return false;
    bool colons = skep_cursor_take(&cursor, ':');
    if ((colons || !skep_cursor_at_end(&cursor)) &&
        skep_cursor_take_digits(&cursor, 2, &minutes) < (colons ? 1 : 2))
        return false;
    if (!skep_cursor_at_end(&cursor) && (colons != skep_cursor_take(&cursor, ':') ||
                                         skep_cursor_take_digits(&cursor, 2, &seconds) < 2))
        return false;
    int32_t total = (int32_t) (hours * 3600 + minutes * 60 + seconds);
    *offset = negative ? -total : total;
    return skep_cursor_at_end(&cursor) && minutes < 60 && seconds < 60 && total <= MAX_OFFSET;
}

static const char *expand_short_id(const char *name)
{
    static const char *const ids[][2] = {
        { "ACT", "Australia/Darwin" },
        { "AET", "Australia/Sydney" },
        { "AGT", "America/Argentina/Buenos_Aires" },
        { "ART", "Africa/Cairo" },
        { "AST", "America/Anchorage" },
        { "BET", "America/Sao_Paulo" },
        { "BST", "Asia/Dhaka" },
        { "CAT", "Africa/Harare" },
        { "CNT", "America/St_Johns" },
        { "CST", "America/Chicago" },
        { "CTT", "Asia/Shanghai" },
        { "EAT", "Africa/Addis_Ababa" },
        { "ECT", "Europe/Paris" },
        { "EST", "-05:00" },
        { "HST", "-10:00" },
        { "IET", "America/Indiana/Indianapolis" },
        { "IST", "Asia/Kolkata" },
        { "JST", "Asia/Tokyo" },
        { "MIT", "Pacific/Apia" },
        { "MST", "-07:00" },
        { "NET", "Asia/Yerevan" },
        { "NST", "Pacific/Auckland" },
        { "PLT", "Asia/Karachi" },
        { "PNT", "America/Phoenix" },
        { "PRT", "America/Puerto_Rico" },
        { "PST", "America/Los_Angeles" },
        { "SST", "Pacific/Guadalcanal" },
        { "VST", "Asia/Ho_Chi_Minh" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        if (strcmp(name, ids[i][0]) == 0)
            return ids[i][1];
    }
    return name;
}

/* Java's name for an offset that may follow UTC, GMT or UT; NULL if `name` is no such thing. */
static char *normal_offset_name(const char *name, int32_t *offset)
{
    int prefix = g_str_has_prefix(name, "UTC") || g_str_has_prefix(name, "GMT") ? 3
                 : g_str_has_prefix(name, "UT")                                 ? 2
                                                                                : 0;
    const char *rest = name + prefix;
    *offset = 0;
    if (prefix > 0 && *rest == '\0')
        return g_strdup(name);
    if ((prefix > 0 && *rest == 'Z') || !skep_read_zone_offset(rest, strlen(rest), offset))
        return NULL;
    if (*offset == 0)
        return prefix > 0 ? g_strndup(name, (size_t) prefix) : g_strdup("Z");
    int seconds = abs(*offset);
    GString *normal = g_string_new_len(name, prefix);
    g_string_append_printf(normal, "%c%02d:%02d", *rest, seconds / 3600, seconds / 60 % 60);
    if (seconds % 60 != 0)
        g_string_append_printf(normal, ":%02d", seconds % 60);
    return g_string_free(normal, false);
}

/* Loading. */

static const uint32_t *index_periods(const SkepZonePeriod *periods, size_t n_periods)
{
    uint32_t *index = g_new(uint32_t, INDEX_SIZE);
    uint32_t period = 0;
    for (int64_t i = 0; i < INDEX_SIZE; i++) {
        int64_t start = INDEX_START + (i << INDEX_SHIFT);
        while (period + 1 < n_periods && periods[period + 1].start <= start)
            period++;
        index[i] = period;
    }
    return index;
}

static GArray *fixed_periods(const char *name, int32_t offset)
{
    SkepZonePeriod period = { INT64_MIN, offset, false, g_intern_string(name) };
    return g_array_append_val(g_array_new(false, false, sizeof period), period);
}

/* Java has these as links, and Debian as zones without the cities' early history. */
static const char *file_of_zone(const char *name)
{
    static const char *const links[][2] = {
        { "CET", "Europe/Brussels" },
        { "EET", "Europe/Athens" },
        { "MET", "Europe/Brussels" },
        { "WET", "Europe/Lisbon" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        if (strcmp(name, links[i][0]) == 0)
            return links[i][1];
    }
    return name;
}

static const SkepTimeZone *load(const char *written_name)
{
    const char *name = expand_short_id(written_name);
    int32_t offset;
    g_autofree char *offset_name = normal_offset_name(name, &offset);
    if (offset_name != NULL)
        name = offset_name;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&zones_lock);
    if (zones == NULL)
        zones = g_hash_table_new(g_str_hash, g_str_equal);
    SkepTimeZone *zone = g_hash_table_lookup(zones, name);
    if (zone != NULL)
        return zone;
    GArray *periods =
        offset_name != NULL ? fixed_periods(name, offset) : skep_zone_file_read(file_of_zone(name));
    if (periods == NULL)
        return NULL;
    zone = g_new0(SkepTimeZone, 1);
    zone->name = g_intern_string(name);
    zone->n_periods = periods->len;
    zone->periods = (const SkepZonePeriod *) g_array_free(periods, false);
    if (zone->n_periods > 1)
        zone->index = index_periods(zone->periods, zone->n_periods);
    g_hash_table_insert(zones, (char *) zone->name, zone);
    return zone;
}

/* A column may name a zone in every row, so each thread remembers the names that it last met. */
static const SkepTimeZone *find_remembered(const char *name, size_t length)
{
    static _Thread_local struct {
        char name[MAX_NAME_LENGTH + 1];
        const SkepTimeZone *zone;
    } recent[32];
    if (length == 0 || length > MAX_NAME_LENGTH || memchr(name, '\0', length) != NULL)
        return NULL;
    size_t slot = 0;
    for (size_t i = 0; i < length; i++)
        slot = slot * 33 + (unsigned char) name[i];
    slot %= G_N_ELEMENTS(recent);
    if (recent[slot].name[length] != '\0' || memcmp(recent[slot].name, name, length) != 0) {
        memcpy(recent[slot].name, name, length);
        memset(recent[slot].name + length, 0, sizeof recent[slot].name - length);
        recent[slot].zone = strcmp(recent[slot].name, "UTC") == 0 ? &utc : load(recent[slot].name);
    }
    return recent[slot].zone;
}

const SkepTimeZone *skep_time_zone_find(const char *name, size_t length, GError **error)
{
    const SkepTimeZone *zone = find_remembered(name, length);
    if (zone == NULL && error != NULL)
        skep_error_set(error, SKEP_ERROR_INVALID_TIMEZONE, SKEP_NO_SPAN,
                       "'%.*s' is not a time zone. Give a region such as Europe/Paris, or an "
                       "offset from -18:00 to +18:00.",
                       (int) MIN(length, MAX_NAME_LENGTH), name);
    return zone;
}

const SkepTimeZone *skep_time_zone_utc(void)
{
    return &utc;
}

const char *skep_time_zone_name(const SkepTimeZone *zone)
{
    return zone->name;
}

/* Offsets. */

bool skep_time_zone_is_fixed(const SkepTimeZone *zone, int32_t *offset)
{
    *offset = zone->periods[0].offset;
    return zone->n_periods == 1;
}

static int64_t fold_into_cycle(int64_t seconds)
{
    if (G_LIKELY(seconds < CYCLE_START + CYCLE_LENGTH))
        return seconds;
    return CYCLE_START + (seconds - CYCLE_START) % CYCLE_LENGTH;
}

static const SkepZonePeriod *period_of_second(const SkepTimeZone *zone, int64_t folded)
{
    size_t i = folded < INDEX_START ? 0 : zone->index[(folded - INDEX_START) >> INDEX_SHIFT];
    while (i + 1 < zone->n_periods && zone->periods[i + 1].start <= folded)
        i++;
    return &zone->periods[i];
}

static const SkepZonePeriod *period_at(const SkepTimeZone *zone, int64_t instant)
{
    if (zone->n_periods == 1)
        return zone->periods;
    int64_t seconds = skep_floor_divide(instant, SKEP_MICROS_PER_SECOND);
    return period_of_second(zone, fold_into_cycle(seconds));
}

int32_t skep_time_zone_offset(const SkepTimeZone *zone, int64_t instant)
{
    return period_at(zone, instant)->offset;
}

const char *skep_time_zone_abbreviation(const SkepTimeZone *zone, int64_t instant)
{
    return period_at(zone, instant)->abbreviation;
}

bool skep_time_zone_is_daylight(const SkepTimeZone *zone, int64_t instant)
{
    return period_at(zone, instant)->daylight;
}

int64_t skep_time_zone_to_local(const SkepTimeZone *zone, int64_t instant)
{
    return instant + period_at(zone, instant)->offset * SKEP_MICROS_PER_SECOND;
}

/* In a gap it is the offset from before the gap, which is what moves such a time forward. */
static int32_t offset_of_local(const SkepTimeZone *zone, int64_t local, int32_t preferred_offset)
{
    if (zone->n_periods == 1)
        return zone->periods[0].offset;
    int64_t seconds = fold_into_cycle(skep_floor_divide(local, SKEP_MICROS_PER_SECOND));
    const SkepZonePeriod *period = period_of_second(zone, seconds - SKEP_SECONDS_PER_DAY);
    for (; period + 1 < zone->periods + zone->n_periods; period++) {
        const SkepZonePeriod *next = period + 1;
        bool ended = seconds - period->offset >= next->start;
        bool next_began = seconds - next->offset >= next->start;
        if (!next_began || (!ended && next->offset != preferred_offset))
            break;
    }
    return period->offset;
}

int64_t skep_time_zone_to_instant(const SkepTimeZone *zone, int64_t local)
{
    return local - offset_of_local(zone, local, SKEP_EARLIER_OFFSET) * SKEP_MICROS_PER_SECOND;
}

bool skep_time_zone_resolve(const SkepTimeZone *zone, SkepInt128 local, int32_t preferred_offset,
                            int64_t *instant)
{
    int64_t nearest = (int64_t) CLAMP(local, INT64_MIN, INT64_MAX);
    int64_t shift = offset_of_local(zone, nearest, preferred_offset) * SKEP_MICROS_PER_SECOND;
    return !__builtin_sub_overflow(local, shift, instant);
}
