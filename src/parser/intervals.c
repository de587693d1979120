/* intervals.c - interval literals: INTERVAL 1 DAY 2 HOURS, INTERVAL '1-2' YEAR TO MONTH and
 * INTERVAL '1 day'. */
#include "parser/grammar.h"
#include "types/interval.h"
#include "types/text.h"

const SkepSetting skep_setting_legacy_intervals = {
    .name = "spark.sql.legacy.interval.enabled",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .doc = "Whether interval literals have the one calendar type of Spark 3.1, which can mix "
           "months and days.",
};

/* In the order of SkepIntervalUnit, then those that count as one of them. */
static const struct {
    const char *words;
    SkepIntervalUnit unit;
} units[] = {
    { "YEAR,YEARS", SKEP_UNIT_YEAR },
    { "MONTH,MONTHS", SKEP_UNIT_MONTH },
    { "DAY,DAYS", SKEP_UNIT_DAY },
    { "HOUR,HOURS", SKEP_UNIT_HOUR },
    { "MINUTE,MINUTES", SKEP_UNIT_MINUTE },
    { "SECOND,SECONDS", SKEP_UNIT_SECOND },
    { "WEEK,WEEKS", SKEP_UNIT_DAY },
    { "MILLISECOND,MILLISECONDS", SKEP_UNIT_SECOND },
    { "MICROSECOND,MICROSECONDS", SKEP_UNIT_SECOND },
    { "NANOSECOND,NANOSECONDS", SKEP_UNIT_SECOND },
};

static bool is_unit(const SkepParser *parser, const SkepToken *token)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (spells_any(parser, token, units[i].words))
            return true;
    }
    return false;
}

bool skep_try_interval_unit(SkepParser *parser, SkepIntervalUnit *unit)
{
    for (*unit = SKEP_UNIT_YEAR; *unit <= SKEP_UNIT_SECOND; (*unit)++) {
        if (take_any(parser, units[*unit].words))
            return true;
    }
    *unit = SKEP_UNIT_SECOND;
    return false;
}

const SkepType *skep_take_interval_range(SkepParser *parser, SkepIntervalUnit first,
                                         SkepCondition if_unknown)
{
    const SkepToken *start = parser->token - 1;
    SkepIntervalUnit last = first;
    if (!take(parser, "TO"))
        return skep_type_interval(parser->arena, first, last);
    if (!skep_try_interval_unit(parser, &last))
        skep_syntax_error(parser, "a unit such as MONTH or SECOND");
    if (last > first && (first > SKEP_UNIT_MONTH || last == SKEP_UNIT_MONTH))
        return skep_type_interval(parser->arena, first, last);
    skep_parser_fail(parser, if_unknown, span_from(parser, start), "There are no intervals of %s.",
                     skep_text_from(parser, start));
    return skep_type_interval(parser->arena, first, first);
}

/* The token after a signed number or string that starts `ahead`; NULL if none does. */
static const SkepToken *after_amount(const SkepParser *parser, size_t ahead)
{
    ahead += spells_any(parser, peek(parser, ahead), "+,-");
    SkepTokenKind kind = peek(parser, ahead)->kind;
    return kind == SKEP_TOKEN_NUMBER || kind == SKEP_TOKEN_STRING ? peek(parser, ahead + 1) : NULL;
}

static bool has_amount_and_unit(const SkepParser *parser, size_t ahead)
{
    const SkepToken *next = after_amount(parser, ahead);
    return next != NULL && is_unit(parser, next);
}

bool skep_at_interval(const SkepParser *parser)
{
    return at(parser, "INTERVAL") &&
           (peek(parser, 1)->kind == SKEP_TOKEN_STRING || has_amount_and_unit(parser, 1));
}

static const char *take_amount(SkepParser *parser, bool *negative)
{
    *negative = at(parser, "-");
    take_any(parser, "+,-");
    if (at_kind(parser, SKEP_TOKEN_STRING))
        return skep_take_string(parser);
    return skep_token_text(parser, advance(parser));
}

static const char *negate_amount(SkepParser *parser, const char *amount)
{
    if (*amount == '-')
        return amount + 1;
    return skep_arena_printf(parser->arena, "-%s", amount + (*amount == '+'));
}

static const SkepExpr *fail_interval(SkepParser *parser, const SkepToken *start,
                                     SkepCondition condition, const char *reason)
{
    skep_parser_fail(parser, condition, span_from(parser, start), "Cannot read %s: %s.",
                     skep_text_from(parser, start), reason);
    return skep_make_null(parser);
}

static bool wants_calendar_type(const SkepParser *parser)
{
    return skep_settings_boolean(parser->context->settings, &skep_setting_legacy_intervals);
}

static const SkepExpr *calendar_literal(SkepParser *parser, SkepInterval interval)
{
    SkepInt128 bits;
    memcpy(&bits, &interval, sizeof bits);
    return skep_literal_integer(parser->arena, skep_type(SKEP_TYPE_INTERVAL), bits);
}

/* The largest and smallest units that valid text such as '1 day 2 hours' names. */
static void find_units(const char *text, SkepIntervalUnit *first, SkepIntervalUnit *last)
{
    g_auto(GStrv) words = g_strsplit_set(text, " \t\n\r", -1);
    *first = SKEP_UNIT_SECOND;
    *last = SKEP_UNIT_YEAR;
    for (char **word = words; *word != NULL; word++) {
        for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
            if (g_ascii_strncasecmp(*word, units[i].words, strcspn(units[i].words, ",")) == 0) {
                *first = MIN(*first, units[i].unit);
                *last = MAX(*last, units[i].unit);
            }
        }
    }
}

static const SkepExpr *literal_of_units(SkepParser *parser, const SkepToken *start,
                                        const char *text, SkepCondition if_malformed)
{
    SkepInterval interval;
    SkepReadStatus status = skep_read_interval(text, strlen(text), &interval);
    if (status != SKEP_READ_OK)
        return fail_interval(parser, start, if_malformed,
                             status == SKEP_READ_MALFORMED
                                 ? "it takes numbers with units, and fractions only of seconds"
                                 : "it is too large");
    if (wants_calendar_type(parser))
        return calendar_literal(parser, interval);
    SkepIntervalUnit first;
    SkepIntervalUnit last;
    find_units(text, &first, &last);
    if (first > last || (first <= SKEP_UNIT_MONTH && last > SKEP_UNIT_MONTH))
        return fail_interval(parser, start, SKEP_ERROR_INVALID_STATEMENT,
                             "years and months cannot be mixed with smaller units");
    SkepInt128 value =
        interval.months + (SkepInt128) interval.days * SKEP_MICROS_PER_DAY + interval.microseconds;
    if (value != (int64_t) value)
        return fail_interval(parser, start, SKEP_ERROR_INTERVAL_ARITHMETIC_OVERFLOW,
                             "it is too large");
    return skep_literal_integer(parser->arena, skep_type_interval(parser->arena, first, last),
                                value);
}

static const SkepExpr *take_unit_list(SkepParser *parser, const SkepToken *start)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (has_amount_and_unit(parser, 0)) {
        bool negative;
        const char *amount = take_amount(parser, &negative);
        g_string_append_printf(text, "%s %s ", negative ? negate_amount(parser, amount) : amount,
                               skep_token_text(parser, advance(parser)));
        if (amount[strspn(amount, "0123456789+-. \t\n")] != '\0' || at(parser, "TO"))
            return fail_interval(parser, start, SKEP_ERROR_INVALID_STATEMENT,
                                 "each unit takes a plain number, and TO stands alone");
    }
    return literal_of_units(parser, start, text->str, SKEP_ERROR_INVALID_INTERVAL_FORMAT);
}

static const SkepExpr *take_unit_range(SkepParser *parser, const SkepToken *start)
{
    bool negative;
    const char *text = take_amount(parser, &negative);
    bool quoted = parser->token[-1].kind == SKEP_TOKEN_STRING;
    SkepIntervalUnit first;
    if (!skep_try_interval_unit(parser, &first))
        skep_syntax_error(parser, "a unit such as YEAR or DAY");
    const SkepType *type = skep_take_interval_range(
        parser, first, SKEP_ERROR_INVALID_INTERVAL_FORMAT__UNSUPPORTED_FROM_TO_EXPRESSION);
    if (!quoted || has_amount_and_unit(parser, 0))
        return fail_interval(parser, start, SKEP_ERROR_INVALID_STATEMENT,
                             "TO takes one value in quotes");
    text = negative ? negate_amount(parser, text) : text;
    int32_t months = 0;
    int64_t microseconds = 0;
    SkepReadStatus status = type->id == SKEP_TYPE_YEAR_MONTH
                                ? skep_read_year_month(text, strlen(text), type, &months)
                                : skep_read_day_time(text, strlen(text), type, &microseconds);
    if (status != SKEP_READ_OK)
        return fail_interval(parser, start, SKEP_ERROR_INVALID_INTERVAL_FORMAT,
                             status == SKEP_READ_MALFORMED ? "the value does not match its units"
                                                           : "a part is out of range");
    if (!wants_calendar_type(parser))
        return skep_literal_integer(parser->arena, type, months + microseconds);
    SkepInterval interval = { months, microseconds / SKEP_MICROS_PER_DAY,
                              microseconds % SKEP_MICROS_PER_DAY };
    return calendar_literal(parser, interval);
}

const SkepExpr *skep_take_interval(SkepParser *parser)
{
    const SkepToken *start = advance(parser);
    if (!has_amount_and_unit(parser, 0))
        return literal_of_units(parser, start, skep_take_string(parser),
                                SKEP_ERROR_INVALID_TYPED_LITERAL);
    if (spells(parser, after_amount(parser, 0) + 1, "TO"))
        return take_unit_range(parser, start);
    return take_unit_list(parser, start);
}
