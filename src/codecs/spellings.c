/* spellings.c - numbers and dates as people and spreadsheets write them. */
#include "codecs/spellings.h"

#include "vector/read_text.h"

#define GROUP_DIGITS 3
#define LONGEST_TIME 64
/* Two-digit years below this are of the 2000s, as in POSIX. */
#define FIRST_OLD_YEAR 69

const char *const skep_date_order_names[4] = { "ISO", "YMD", "DMY", "MDY" };

bool skep_spellings_set(SkepSpellings *spellings, const char *key, const char *value,
                        GError **error)
{
    if (g_ascii_strcasecmp(key, "decimalSeparator") == 0) {
        spellings->decimal_mark = value[0];
        return strcmp(value, ".") == 0 || strcmp(value, ",") == 0 ||
               skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                         "The option decimalSeparator is '.' or ',', not '%s'.", value);
    }
    if (g_ascii_strcasecmp(key, "dateOrder") != 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(skep_date_order_names); i++) {
        spellings->date_order = (SkepDateOrder) i;
        if (g_ascii_strcasecmp(value, skep_date_order_names[i]) == 0)
            return true;
    }
    return skep_fail(error, SKEP_ERROR_INVALID_OPTIONS,
                     "The option dateOrder is DMY, MDY, YMD or ISO, not '%s'.", value);
}

static void drop(SkepSlice *text, size_t length)
{
    text->bytes += length;
    text->length -= length;
}

static SkepSlice trimmed(SkepSlice text)
{
    while (text.length > 0 && g_ascii_isspace(text.bytes[0]))
        drop(&text, 1);
    while (text.length > 0 && g_ascii_isspace(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static bool take_word(SkepSlice *text, const char *word)
{
    size_t length = strlen(word);
    if (text->length < length || g_ascii_strncasecmp(text->bytes, word, length) != 0)
        return false;
    drop(text, length);
    return true;
}

bool skep_spells_null(SkepSlice text)
{
    static const char *const words[] = { "NULL", "NA", "N/A", "#N/A", "\\N", "None" };
    text = trimmed(text);
    for (size_t i = 0; text.length > 0 && i < G_N_ELEMENTS(words); i++) {
        if (text.length == strlen(words[i]))
            take_word(&text, words[i]);
    }
    return text.length == 0;
}

static size_t count_digits(SkepSlice text)
{
    size_t count = 0;
    while (count < text.length && g_ascii_isdigit(text.bytes[count]))
        count++;
    return count;
}

static size_t copy_digits(SkepSlice *text, char **plain)
{
    size_t count = count_digits(*text);
    memcpy(*plain, text->bytes, count);
    *plain += count;
    drop(text, count);
    return count;
}

static void copy_sign(SkepSlice *text, char **plain)
{
    if (take_word(text, "-") || take_word(text, "\u2212"))
        *(*plain)++ = '-';
    else
        take_word(text, "+");
}

static bool take_group_mark(SkepSlice *text, char decimal_mark)
{
    return take_word(text, decimal_mark == ',' ? "." : ",") || take_word(text, "'") ||
           take_word(text, "\u00a0") || take_word(text, "\u202f");
}

size_t skep_spell_number_plainly(SkepSlice text, char decimal_mark, char *plain)
{
    text = trimmed(text);
    if (text.length >= SKEP_PLAIN_NUMBER_SIZE)
        return 0;
    char *next = plain;
    copy_sign(&text, &next);
    size_t n_digits = copy_digits(&text, &next);
    bool may_group = n_digits > 0 && n_digits <= GROUP_DIGITS && *(next - n_digits) != '0';
    while (may_group && take_group_mark(&text, decimal_mark)) {
        if (copy_digits(&text, &next) != GROUP_DIGITS)
            return 0;
    }
    if (take_word(&text, decimal_mark == ',' ? "," : ".")) {
        *next++ = '.';
        n_digits += copy_digits(&text, &next);
    }
    if (take_word(&text, "e")) {
        *next++ = 'e';
        copy_sign(&text, &next);
        if (copy_digits(&text, &next) == 0)
            return 0;
    }
    return n_digits > 0 && text.length == 0 ? (size_t) (next - plain) : 0;
}

bool skep_spellings_read_number(const SkepSpellings *spellings, SkepVector *vector, size_t slot,
                                SkepSlice text)
{
    char mark = spellings->decimal_mark;
    if ((mark != ',' || memchr(text.bytes, '.', text.length) == NULL) &&
        G_LIKELY(skep_vector_read_text(vector, slot, text.bytes, text.length, NULL) ==
                 SKEP_READ_OK))
        return true;
    if (mark == '\0' && vector->type->id != SKEP_TYPE_DECIMAL) /* Spark's decimals take 1,000 */
        return false;
    char plain[SKEP_PLAIN_NUMBER_SIZE];
    size_t length = skep_spell_number_plainly(text, mark, plain);
    return length > 0 && skep_vector_read_text(vector, slot, plain, length, NULL) == SKEP_READ_OK;
}

typedef struct {
    int value;
    size_t n_digits; /* 0 for a month's name */
} DatePart;

static bool take_month_name(SkepSlice *text, int *month)
{
    for (*month = 1; *month <= 12; (*month)++) {
        const char *name = skep_month_names[*month - 1];
        char abbreviation[] = { name[0], name[1], name[2], '\0' };
        if (take_word(text, name) || (*month == 9 && take_word(text, "Sept")) ||
            take_word(text, abbreviation))
            return true;
    }
    return false;
}

static bool take_date_part(SkepSlice *text, DatePart *part)
{
    *part = (DatePart){ 0, count_digits(*text) };
    if (part->n_digits == 0)
        return take_month_name(text, &part->value);
    if (part->n_digits > 4)
        return false;
    for (size_t i = 0; i < part->n_digits; i++)
        part->value = 10 * part->value + (text->bytes[i] - '0');
    drop(text, part->n_digits);
    static const char *const ordinals[] = { "st", "nd", "rd", "th" };
    for (size_t i = 0; text->length > 1 && *text->bytes > 'm' && i < G_N_ELEMENTS(ordinals); i++)
        take_word(text, ordinals[i]);
    return true;
}

/* Returns its first character, or 0 if there is none. */
static char take_separator(SkepSlice *text, const char *allowed)
{
    char first = '\0';
    for (; text->length > 0 && *text->bytes != '\0' && strchr(allowed, *text->bytes); drop(text, 1))
        first = first != '\0' ? first : *text->bytes;
    return first;
}

static bool arrange_date(const DatePart *parts, const char *marks, SkepDateOrder order,
                         SkepDate *date)
{
    bool named = parts[0].n_digits == 0 || parts[1].n_digits == 0;
    if (!named && (marks[0] != marks[1] || strchr("-/.", marks[0]) == NULL))
        return false;
    if (parts[0].n_digits == 4) {
        *date = (SkepDate){ parts[0].value, parts[1].value, parts[2].value };
        return parts[2].n_digits > 0;
    }
    bool month_first = named ? parts[0].n_digits == 0 : order == SKEP_DATES_MDY;
    *date = (SkepDate){ parts[2].value, parts[!month_first].value, parts[month_first].value };
    if (parts[2].n_digits == 2) { /* 01.02.10 is a date, but 1.2.10 or 10-02-01 may not be */
        if (!named && marks[0] != '/' &&
            (marks[0] != '.' || parts[0].n_digits + parts[1].n_digits != 4))
            return false;
        date->year += date->year < FIRST_OLD_YEAR ? 2000 : 1900;
    } else if (parts[2].n_digits != 4) {
        return false;
    }
    return parts[month_first].n_digits > 0 && (named || order >= SKEP_DATES_DMY);
}

static bool take_half_of_day(SkepSpelledDate *date)
{
    SkepSlice *time = &date->time;
    if (time->length < strlen("1:00PM"))
        return true;
    SkepSlice suffix = { time->bytes + time->length - 2, 2 };
    bool afternoon = take_word(&suffix, "PM");
    if (!afternoon && !take_word(&suffix, "AM"))
        return true;
    *time = trimmed((SkepSlice){ time->bytes, time->length - 2 });
    SkepSlice rest = *time;
    DatePart hour;
    if (!take_date_part(&rest, &hour) || hour.value > 12)
        return false;
    date->hours_added = (afternoon ? 12 : 0) - (hour.value == 12 ? 12 : 0);
    return true;
}

bool skep_parse_spelled_date(SkepSlice text, SkepDateOrder order, SkepSpelledDate *date)
{
    DatePart parts[3];
    char marks[2];
    text = trimmed(text);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!take_date_part(&text, &parts[i]))
            return false;
        if (i < G_N_ELEMENTS(marks) && (marks[i] = take_separator(&text, "-/., ")) == '\0')
            return false;
    }
    if (text.length > 0 && (take_separator(&text, "T, ") == '\0' || count_digits(text) == 0 ||
                            memchr(text.bytes, ':', text.length) == NULL))
        return false;
    *date = (SkepSpelledDate){ .time = text };
    return arrange_date(parts, marks, order, &date->date) && skep_date_is_valid(date->date) &&
           text.length < LONGEST_TIME && take_half_of_day(date);
}

static bool starts_as_iso(SkepSlice text)
{
    return text.length >= strlen("2000-01-01") && text.bytes[4] == '-' && text.bytes[7] == '-';
}

bool skep_spellings_read_date(const SkepSpellings *spellings, SkepVector *vector, size_t slot,
                              SkepSlice text, const SkepTimeZone *zone)
{
    bool is_date = vector->type->id == SKEP_TYPE_DATE;
    if (starts_as_iso(text) && (!is_date || text.length == strlen("2000-01-01")) &&
        skep_vector_read_text(vector, slot, text.bytes, text.length, zone) == SKEP_READ_OK)
        return true;
    SkepSpelledDate spelled;
    if (!skep_parse_spelled_date(text, spellings->date_order, &spelled))
        return false;
    int32_t days = (int32_t) skep_date_to_days(spelled.date);
    if (is_date) {
        ((int32_t *) vector->data)[slot] = days;
        return spelled.time.length == 0;
    }
    char iso[SKEP_SCALAR_TEXT_SIZE + LONGEST_TIME];
    size_t length = skep_write_date(iso, days);
    DatePart hour;
    if (take_date_part(&spelled.time, &hour)) {
        iso[length++] = ' ';
        length += skep_write_integer(iso + length, hour.value + spelled.hours_added);
        memcpy(iso + length, spelled.time.bytes, spelled.time.length);
        length += spelled.time.length;
    } else if (spelled.time.length > 0) {
        return false;
    }
    return skep_vector_read_text(vector, slot, iso, length, zone) == SKEP_READ_OK;
}
