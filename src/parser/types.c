/* types.c - the names of types. */
#include <inttypes.h>

#include "parser/grammar.h"
#include "types/collation.h"

#define MAX_TIME_PRECISION 6

static const struct {
    const char *names;
    SkepTypeId id;
} plain_types[] = {
    { "INT,INTEGER", SKEP_TYPE_INT },
    { "BIGINT,LONG", SKEP_TYPE_BIGINT },
    { "DOUBLE PRECISION,DOUBLE", SKEP_TYPE_DOUBLE },
    { "BOOLEAN", SKEP_TYPE_BOOLEAN },
    { "TINYINT,BYTE", SKEP_TYPE_TINYINT },
    { "SMALLINT,SHORT", SKEP_TYPE_SMALLINT },
    { "FLOAT,REAL", SKEP_TYPE_FLOAT },
    { "DATE", SKEP_TYPE_DATE },
    { "TIMESTAMP_NTZ,TIMESTAMP WITHOUT TIME ZONE", SKEP_TYPE_TIMESTAMP_NTZ },
    { "TIMESTAMP_LTZ,TIMESTAMP WITH LOCAL TIME ZONE", SKEP_TYPE_TIMESTAMP },
    { "BINARY", SKEP_TYPE_BINARY },
    { "VOID", SKEP_TYPE_NULL },
    { "VARIANT", SKEP_TYPE_VARIANT },
};

const SkepType *skep_parser_timestamp_type(const SkepParser *parser)
{
    const char *name = skep_settings_lookup(parser->context->settings, "spark.sql.timestampType");
    bool wall_clock = name != NULL && g_ascii_strcasecmp(name, "TIMESTAMP_NTZ") == 0;
    return skep_type(wall_clock ? SKEP_TYPE_TIMESTAMP_NTZ : SKEP_TYPE_TIMESTAMP);
}

const char *skep_take_collation(SkepParser *parser)
{
    take(parser, "SYSTEM . BUILTIN .");
    return skep_take_whole_identifier(parser);
}

static const SkepType *take_collated(SkepParser *parser, const SkepType *string)
{
    const SkepToken *start = parser->token;
    const char *collation = NULL;
    GError *error = NULL;
    if (!skep_collation_find(skep_take_collation(parser), &collation, &error))
        skep_parser_adopt_error(parser, error, span_from(parser, start));
    if (string->bounded && collation != NULL)
        skep_parser_refuse(parser, start, "collations of CHAR and VARCHAR; use STRING");
    /* Always a copy, by which a table's DEFAULT COLLATION knows to leave it alone. */
    return skep_type_collated(parser->arena, skep_arena_copy(parser->arena, string, sizeof *string),
                              collation);
}

static const SkepType *take_decimal(SkepParser *parser, const SkepToken *start)
{
    if (!take(parser, "("))
        return skep_type(SKEP_TYPE_DECIMAL);
    int64_t precision = skep_take_integer(parser);
    int64_t scale = take(parser, ",") ? skep_take_integer(parser) : 0;
    skep_expect(parser, ")");
    if (precision > SKEP_MAX_PRECISION)
        skep_parser_fail(
            parser, SKEP_ERROR_DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION, span_from(parser, start),
            "A DECIMAL has at most %d digits, not %" PRId64 ".", SKEP_MAX_PRECISION, precision);
    else if (scale > precision)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT, span_from(parser, start),
                         "The scale of a DECIMAL cannot be greater than its precision.");
    if (parser->error != NULL)
        return skep_type(SKEP_TYPE_DECIMAL);
    return skep_type_decimal(precision, scale);
}

static const SkepType *take_string_type(SkepParser *parser, const SkepToken *start)
{
    const SkepType *type = skep_type(SKEP_TYPE_STRING);
    if (!spells(parser, start, "STRING")) {
        if (!take(parser, "("))
            skep_parser_fail(parser, SKEP_ERROR_DATATYPE_MISSING_SIZE, start->span,
                             "This type needs a length, as in %s(10).",
                             skep_token_text(parser, start));
        int64_t length = skep_take_integer(parser);
        skep_expect(parser, ")");
        type = skep_type_varchar(parser->arena, MIN(length, INT32_MAX), start->initial == 'C');
    }
    return take(parser, "COLLATE") ? take_collated(parser, type) : type;
}

static const SkepType *take_time(SkepParser *parser, const SkepToken *start)
{
    int64_t precision = MAX_TIME_PRECISION;
    if (take(parser, "(")) {
        precision = skep_take_integer(parser);
        skep_expect(parser, ")");
    }
    take(parser, "WITHOUT TIME ZONE");
    if (precision > MAX_TIME_PRECISION)
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_TIME_PRECISION, span_from(parser, start),
                         "A TIME has at most %d digits of fraction.", MAX_TIME_PRECISION);
    return skep_type_time(parser->arena, MIN(precision, MAX_TIME_PRECISION));
}

const SkepType *skep_take_fields(SkepParser *parser)
{
    SkepField *fields = NULL;
    size_t n_fields = 0;
    do {
        SkepField field = { .name = skep_take_whole_identifier(parser) };
        take(parser, ":");
        field.type = skep_take_type(parser);
        field.nullable = !take(parser, "NOT NULL");
        if (take(parser, "COMMENT"))
            field.comment = skep_take_string(parser);
        fields = skep_arena_grow_array(parser->arena, fields, n_fields, sizeof field);
        fields[n_fields++] = field;
    } while (take(parser, ","));
    return skep_type_struct(parser->arena, fields, n_fields);
}

static const SkepType *take_nested_type(SkepParser *parser, const SkepToken *start)
{
    if (start->initial == 'S' && take_any(parser, "<>,< >"))
        return skep_type_struct(parser->arena, NULL, 0);
    if (!take(parser, "<")) {
        SkepCondition condition = SKEP_ERROR_INCOMPLETE_TYPE_DEFINITION__STRUCT;
        if (start->initial != 'S')
            condition = start->initial == 'A' ? SKEP_ERROR_INCOMPLETE_TYPE_DEFINITION__ARRAY
                                              : SKEP_ERROR_INCOMPLETE_TYPE_DEFINITION__MAP;
        skep_parser_fail(parser, condition, start->span,
                         "This type needs its parts, as in ARRAY<INT>, MAP<STRING, INT> or "
                         "STRUCT<a: INT>.");
        return skep_type(SKEP_TYPE_NULL);
    }
    skep_parser_enter(parser);
    const SkepType *type =
        start->initial == 'S' ? skep_take_fields(parser) : skep_take_type(parser);
    if (start->initial == 'A') {
        type = skep_type_array(parser->arena, type, true);
    } else if (start->initial == 'M') {
        skep_expect(parser, ",");
        type = skep_type_map(parser->arena, type, skep_take_type(parser), true);
    }
    skep_parser_leave(parser);
    skep_expect(parser, ">");
    return type;
}

static const SkepType *fail_unknown_type(SkepParser *parser, const SkepToken *start)
{
    if (!is_name(start))
        skep_syntax_error(parser, "a type");
    else
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_DATATYPE, start->span,
                         "The type %s is not supported.", skep_token_text(parser, start));
    return skep_type(SKEP_TYPE_NULL);
}

const SkepType *skep_take_type(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    for (size_t i = 0; i < G_N_ELEMENTS(plain_types); i++) {
        if (take_any(parser, plain_types[i].names))
            return skep_type(plain_types[i].id);
    }
    if (take_any(parser, "STRING,VARCHAR,CHAR,CHARACTER"))
        return take_string_type(parser, start);
    if (take_any(parser, "DECIMAL,DEC,NUMERIC"))
        return take_decimal(parser, start);
    if (take(parser, "TIMESTAMP"))
        return skep_parser_timestamp_type(parser);
    if (take(parser, "TIME"))
        return take_time(parser, start);
    if (take_any(parser, "ARRAY,MAP,STRUCT"))
        return take_nested_type(parser, start);
    if (!take(parser, "INTERVAL"))
        return fail_unknown_type(parser, start);
    SkepIntervalUnit first;
    if (!skep_try_interval_unit(parser, &first))
        return skep_type(SKEP_TYPE_INTERVAL);
    return skep_take_interval_range(parser, first, SKEP_ERROR_INVALID_STATEMENT);
}
