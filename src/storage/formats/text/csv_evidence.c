/* csv_evidence.c - what a CSV column's values could all be, for read_files.
 *
 * A column gets a type only if no value loses anything by it. */
#include "storage/formats/text/csv_evidence.h"

#define NUMBER (COULD_HAVE_POINT | COULD_HAVE_COMMA)
#define DATE (COULD_BE_DAY_FIRST | COULD_BE_MONTH_FIRST)
#define INT_DIGITS 9
#define EXACT_DOUBLE_DIGITS 15
#define PRINTED_DOUBLE_DIGITS 17
/* So many digits behind a plus are a telephone number. */
#define TELEPHONE_DIGITS 7

static size_t count_digits(const char *text, const char *end)
{
    const char *next = text;
    while (next < end && *next >= '0' && *next <= '9')
        next++;
    return (size_t) (next - text);
}

static bool add_special_double(NumberShape *shape, SkepSlice field)
{
    bool is_special = skep_slice_is_word(field, "NaN") || skep_slice_is_word(field, "Infinity") ||
                      skep_slice_is_word(field, "-Infinity") || skep_slice_is_word(field, "Inf") ||
                      skep_slice_is_word(field, "-Inf");
    shape->has_exponent |= is_special;
    return is_special;
}

static bool add_number(NumberShape *shape, SkepSlice field, char decimal_mark)
{
    char plain[SKEP_PLAIN_NUMBER_SIZE];
    const char *end = plain + skep_spell_number_plainly(field, decimal_mark, plain);
    if (end == plain)
        return add_special_double(shape, field);
    const char *digits = plain + (*plain == '-');
    size_t n_whole = count_digits(digits, end);
    bool has_point = digits + n_whole < end && digits[n_whole] == '.';
    size_t scale = has_point ? count_digits(digits + n_whole + 1, end) : 0;
    const char *rest = digits + n_whole + has_point + scale;
    bool is_code = (n_whole > 1 && *digits == '0') ||
                   (!has_point && *field.bytes == '+' && n_whole >= TELEPHONE_DIGITS) ||
                   (!has_point && rest < end && g_ascii_isalnum(field.bytes[rest - plain + 1]));
    if (is_code) /* 007, +4930123456, 12E3 */
        return false;
    while (digits < rest && (*digits == '0' || *digits == '.'))
        digits++;
    while (has_point && rest > digits && rest[-1] == '0')
        rest--;
    size_t significant = (size_t) (rest - digits) - (memchr(digits, '.', rest - digits) != NULL);
    shape->has_fraction |= has_point;
    shape->has_exponent |= memchr(plain, 'e', (size_t) (end - plain)) != NULL;
    shape->integer_digits = MAX(shape->integer_digits, n_whole);
    shape->scale = MAX(shape->scale, scale);
    shape->significant_digits = MAX(shape->significant_digits, significant);
    return true;
}

static void note_ambiguous(ColumnEvidence *column, SkepSlice field)
{
    if (column->ambiguous[0] == '\0')
        memcpy(column->ambiguous, field.bytes, MIN(field.length, sizeof column->ambiguous - 1));
}

static unsigned add_as_number(ColumnEvidence *column, SkepSlice field)
{
    if (count_digits(field.bytes, field.bytes + field.length) == field.length) {
        for (NumberShape *shape = column->numbers; shape < column->numbers + 2; shape++) {
            shape->integer_digits = MAX(shape->integer_digits, field.length);
            shape->significant_digits = MAX(shape->significant_digits, field.length);
        }
        return skep_has_leading_zero(field) ? 0 : NUMBER;
    }
    unsigned possible = 0;
    if ((column->possible & COULD_HAVE_POINT) && add_number(&column->numbers[0], field, '.'))
        possible |= COULD_HAVE_POINT;
    if ((column->possible & COULD_HAVE_COMMA) && add_number(&column->numbers[1], field, ','))
        possible |= COULD_HAVE_COMMA;
    if (possible == NUMBER &&
        (memchr(field.bytes, '.', field.length) || memchr(field.bytes, ',', field.length)))
        note_ambiguous(column, field);
    return possible;
}

static bool reads_as(const SkepCsvOptions *options, SkepTypeId id, SkepSlice field)
{
    int64_t room;
    SkepVector vector = { skep_type(id), &room, .physical = skep_type(id)->physical };
    return skep_csv_read_value(options, &vector, 0, field);
}

static bool reads_in_order(const SkepCsvOptions *options, SkepDateOrder order, SkepSlice field)
{
    int64_t room;
    SkepVector vector = { skep_type(SKEP_TYPE_TIMESTAMP), &room, .physical = SKEP_PHYSICAL_INT64 };
    return skep_spellings_read_date(&(SkepSpellings){ .date_order = order }, &vector, 0, field,
                                    options->formats.time_zone);
}

static unsigned add_as_date(ColumnEvidence *column, const SkepCsvOptions *options, SkepSlice field)
{
    if (options->formats.texts[0] != NULL && reads_as(options, SKEP_TYPE_DATE, field))
        return DATE;
    bool has_time = memchr(field.bytes, ':', field.length) != NULL;
    column->has_time |= has_time;
    if (options->formats.texts[has_time] != NULL)
        return has_time && reads_as(options, SKEP_TYPE_TIMESTAMP, field) ? DATE : 0;
    if (reads_in_order(options, SKEP_DATES_YMD, field))
        return DATE;
    unsigned possible = (reads_in_order(options, SKEP_DATES_DMY, field) ? COULD_BE_DAY_FIRST : 0) |
                        (reads_in_order(options, SKEP_DATES_MDY, field) ? COULD_BE_MONTH_FIRST : 0);
    if (possible == DATE)
        note_ambiguous(column, field);
    return possible;
}

void skep_evidence_add(ColumnEvidence *column, const SkepCsvOptions *options, SkepSlice field)
{
    if (column->possible == 0 || skep_csv_is_null(options, field))
        return;
    column->has_text = true;
    unsigned possible = column->possible & NUMBER ? add_as_number(column, field) : 0;
    if (possible == 0 && (column->possible & DATE))
        possible = add_as_date(column, options, field);
    if (possible == 0 && (skep_slice_is_word(field, "true") || skep_slice_is_word(field, "false")))
        possible = COULD_BE_BOOLEAN;
    if (possible == 0 && skep_spells_null(field))
        return;
    column->has_values = true;
    column->possible &= possible;
}

/* How many columns are possible only in the first way, only in the second, and in both with
 * different values. */
typedef struct {
    size_t n_first, n_second;
    const ColumnEvidence *ambiguous;
} Votes;

static Votes count_votes(const ColumnEvidence *evidence, size_t n_columns, unsigned first,
                         unsigned second)
{
    Votes votes = { 0 };
    for (const ColumnEvidence *column = evidence; column < evidence + n_columns; column++) {
        votes.n_first += column->possible == first;
        votes.n_second += column->possible == second;
        if (votes.ambiguous == NULL && column->possible == (first | second) && *column->ambiguous)
            votes.ambiguous = column;
    }
    return votes;
}

static bool fail_ambiguous(const ColumnEvidence *column, const char *name, const char *advice,
                           GError **error)
{
    return skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA,
                     "The column `%s` has values such as %s, which can be read in two ways. Set "
                     "the option %s.",
                     name, column->ambiguous, advice);
}

bool skep_evidence_choose_spellings(const ColumnEvidence *evidence, const SkepField *columns,
                                    size_t n_columns, char delimiter, SkepSpellings *spellings,
                                    GError **error)
{
    Votes marks = count_votes(evidence, n_columns, COULD_HAVE_POINT, COULD_HAVE_COMMA);
    if (spellings->decimal_mark == '\0') {
        /* Those who separate fields by commas do not write decimal commas. */
        bool undecided = (marks.n_first == 0) == (marks.n_second == 0);
        if (undecided && marks.ambiguous != NULL && delimiter != ',' &&
            (delimiter == ';' || strchr(marks.ambiguous->ambiguous, ',') != NULL))
            return fail_ambiguous(marks.ambiguous, columns[marks.ambiguous - evidence].name,
                                  "decimalSeparator to ',' or '.'", error);
        spellings->decimal_mark = marks.n_second > marks.n_first ? ',' : '.';
    }
    Votes orders = count_votes(evidence, n_columns, COULD_BE_DAY_FIRST, COULD_BE_MONTH_FIRST);
    if (spellings->date_order == SKEP_DATES_ISO) {
        if ((orders.n_first == 0) == (orders.n_second == 0) && orders.ambiguous != NULL)
            return fail_ambiguous(orders.ambiguous, columns[orders.ambiguous - evidence].name,
                                  "dateOrder to 'DMY' or 'MDY'", error);
        spellings->date_order = orders.n_second > orders.n_first ? SKEP_DATES_MDY : SKEP_DATES_DMY;
        /* Rows outside the sample must not be read in an order that nothing spoke for. */
        if (orders.n_first + orders.n_second == 0)
            spellings->date_order = SKEP_DATES_YMD;
    }
    return true;
}

static const SkepType *number_type(const NumberShape *shape)
{
    if (!shape->has_fraction && !shape->has_exponent) {
        if (shape->integer_digits > SKEP_MAX_INT64_PRECISION) /* an id */
            return skep_type(SKEP_TYPE_STRING);
        return skep_type(shape->integer_digits <= INT_DIGITS ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT);
    }
    if (shape->has_exponent || (shape->significant_digits <= PRINTED_DOUBLE_DIGITS &&
                                shape->integer_digits < EXACT_DOUBLE_DIGITS))
        return skep_type(SKEP_TYPE_DOUBLE);
    return shape->integer_digits + shape->scale <= SKEP_MAX_PRECISION
               ? skep_type_decimal(SKEP_MAX_PRECISION, (int) shape->scale)
               : skep_type(SKEP_TYPE_STRING);
}

const SkepType *skep_evidence_type(const ColumnEvidence *column, SkepSpellings spellings)
{
    bool has_commas = spellings.decimal_mark == ',';
    unsigned possible = column->has_values ? column->possible : 0;
    if (possible & COULD_BE_BOOLEAN)
        return skep_type(SKEP_TYPE_BOOLEAN);
    if (possible & (has_commas ? COULD_HAVE_COMMA : COULD_HAVE_POINT))
        return number_type(&column->numbers[has_commas]);
    if (possible &
        (spellings.date_order == SKEP_DATES_MDY ? COULD_BE_MONTH_FIRST : COULD_BE_DAY_FIRST))
        return skep_type(column->has_time ? SKEP_TYPE_TIMESTAMP : SKEP_TYPE_DATE);
    return skep_type(SKEP_TYPE_STRING);
}
