/* patterns.c - dates and times to and from text, by Java's patterns. */
#include "functions/datetime/patterns.h"

#include "functions/datetime/kernels.h"
#include "types/date_pattern.h"
#include "types/text.h"

#define REMEMBERED_PATTERNS 8
#define TEXT_BLOCK_SIZE 8192

/* The pattern of each row, which is always the second argument. */
typedef struct {
    SkepCall *call;
    SkepPatternUse use;
    size_t n_compiled;
    const SkepString *texts[REMEMBERED_PATTERNS];
    const SkepDatePattern *patterns[REMEMBERED_PATTERNS];
} Patterns;

static const SkepDatePattern *pattern_of_row(Patterns *known, size_t row, GError **error)
{
    SkepCall *call = known->call;
    if (call->prepared != NULL)
        return call->prepared;
    const SkepString *text = skep_vector_string(&call->args[1], row);
    for (size_t i = 0; i < MIN(known->n_compiled, REMEMBERED_PATTERNS); i++) {
        if (skep_string_equal(known->texts[i], text))
            return known->patterns[i];
    }
    if (!skep_context_check(call->context, error))
        return NULL;
    size_t slot = known->n_compiled++ % REMEMBERED_PATTERNS;
    known->texts[slot] = text;
    known->patterns[slot] =
        skep_date_pattern_new(call->arena, call->context->settings, skep_string_bytes(text),
                              text->length, known->use, error);
    return known->patterns[slot];
}

/* A bad pattern is left to fail the rows that reach it. */
static void prepare_pattern(SkepBinding *binding, SkepPatternUse use)
{
    const SkepVector *constant = skep_binding_constant(binding, 1);
    if (constant != NULL && !skep_vector_is_null(constant, 0)) {
        const SkepString *text = skep_vector_string(constant, 0);
        binding->implementation.prepared =
            skep_date_pattern_new(binding->arena, binding->context->settings,
                                  skep_string_bytes(text), text->length, use, NULL);
    }
    if (binding->implementation.prepared == NULL)
        binding->implementation.flags |= SKEP_FAILS;
}

/* Writing. */

static bool format(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *values = call->args[0].data;
    SkepTypeId id = call->args[0].type->id;
    const SkepTimeZone *zone = id == SKEP_TYPE_TIME ? skep_time_zone_utc() : call->time_zone;
    Patterns patterns = { call, SKEP_PATTERN_WRITES };
    char *next = NULL;
    size_t room = 0;
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepDatePattern *pattern = pattern_of_row(&patterns, row, error);
        if (pattern == NULL)
            return false;
        if (room < skep_date_pattern_room(pattern)) {
            room = skep_date_pattern_room(pattern) + MIN(TEXT_BLOCK_SIZE, 32 * call->n_rows);
            next = skep_arena_alloc(call->arena, room);
        }
        int64_t instant = id == SKEP_TYPE_BIGINT ? values[row] * SKEP_MICROS_PER_SECOND
                          : id == SKEP_TYPE_TIME ? values[row] / 1000
                                                 : values[row];
        size_t length = skep_date_pattern_write(pattern, next, instant, zone);
        ((SkepString *) out->data)[row] = skep_string(next, length);
        next += length;
        room -= length;
    }
    return true;
}

static bool bind_format(SkepBinding *binding, GError **error)
{
    binding->implementation.kernel = format;
    prepare_pattern(binding, SKEP_PATTERN_WRITES);
    return true;
}

bool skep_bind_date_format(SkepBinding *binding, GError **error)
{
    bool is_time = binding->args.items[0]->type->id == SKEP_TYPE_TIME;
    return (is_time || skep_binding_cast(binding, 0, skep_type(SKEP_TYPE_TIMESTAMP), error)) &&
           bind_format(binding, error);
}

/* Reading. The result's type says what is wanted: a BIGINT counts seconds since 1970. */

static void store_moment(const SkepCall *call, SkepVector *out, size_t row, int64_t value)
{
    if (out->type->id == SKEP_TYPE_DATE)
        value = skep_day_of(skep_time_zone_to_local(call->time_zone, value));
    else if (out->type->id == SKEP_TYPE_BIGINT)
        value /= SKEP_MICROS_PER_SECOND;
    else if (out->type->id == SKEP_TYPE_TIME)
        value = skep_floor_modulo(value, SKEP_MICROS_PER_DAY) * 1000;
    skep_vector_set_integer(out, row, value);
}

static bool reject_text(SkepCall *call, SkepVector *out, size_t row, const SkepDatePattern *pattern,
                        GError **error)
{
    const SkepString *text = skep_vector_string(&call->args[0], row);
    const SkepString *form = skep_vector_string(&call->args[1], row);
    int length = (int) MIN(text->length, 200);
    if (skep_date_pattern_is_disputed(pattern, skep_string_bytes(text), text->length))
        return skep_fail_at(
            error, SKEP_ERROR_INCONSISTENT_BEHAVIOR_CROSS_VERSION__PARSE_DATETIME_BY_NEW_PARSER,
            call->expr->span,
            "Only the old parser reads '%.*s'. Set spark.sql.legacy.timeParserPolicy to LEGACY to "
            "read it, or to CORRECTED to treat it as malformed.",
            length, skep_string_bytes(text));
    return skep_call_reject(call, out, row, error,
                            out->type->id == SKEP_TYPE_TIME ? SKEP_ERROR_CANNOT_PARSE_TIME
                                                            : SKEP_ERROR_CANNOT_PARSE_TIMESTAMP,
                            "The text '%.*s' is no valid date or time of the form '%.*s'. Use a "
                            "try_to_ function to get NULL instead.",
                            length, skep_string_bytes(text), (int) form->length,
                            skep_string_bytes(form));
}

static bool parse(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepString *texts = call->args[0].data;
    bool is_local = out->type->id == SKEP_TYPE_TIMESTAMP_NTZ || out->type->id == SKEP_TYPE_TIME;
    Patterns patterns = { call, SKEP_PATTERN_READS };
    for (size_t row = 0; row < call->n_rows; row++) {
        const SkepDatePattern *pattern = pattern_of_row(&patterns, row, error);
        if (pattern == NULL)
            return false;
        int64_t value;
        if (skep_date_pattern_read(pattern, skep_string_bytes(&texts[row]), texts[row].length,
                                   is_local ? NULL : call->time_zone, &value))
            store_moment(call, out, row, value);
        else if (!reject_text(call, out, row, pattern, error))
            return false;
    }
    return true;
}

static bool parse_plain_time(SkepCall *call, SkepVector *out, GError **error)
{
    const SkepString *texts = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++) {
        const char *text = skep_string_bytes(&texts[row]);
        if (skep_read_time(text, texts[row].length, (int64_t *) out->data + row) != SKEP_READ_OK &&
            !skep_call_reject(call, out, row, error, SKEP_ERROR_CANNOT_PARSE_TIME,
                              "The text '%.*s' is not a time.", (int) MIN(texts[row].length, 200),
                              text))
            return false;
    }
    return true;
}

static bool seconds_since_1970(SkepCall *call, SkepVector *out, GError **error)
{
    const int64_t *instants = call->args[0].data;
    for (size_t row = 0; row < call->n_rows; row++)
        ((int64_t *) out->data)[row] = instants[row] / SKEP_MICROS_PER_SECOND;
    return true;
}

static const SkepExpr *expand_to_argument(SkepContext *context, const SkepExpr *call,
                                          GError **error)
{
    return skep_expr_child(call, 0);
}

/* Only text needs a pattern; anything else is cast. */
static bool bind_parse(SkepBinding *binding, GError **error)
{
    const SkepExpr **value = &binding->args.items[0];
    SkepImplementation *implementation = &binding->implementation;
    if ((*value)->type->id == SKEP_TYPE_STRING && binding->args.n == 2) {
        implementation->kernel = parse;
        implementation->flags |= SKEP_FAILS_IF_ANSI | SKEP_MAY_GIVE_NULL;
        prepare_pattern(binding, SKEP_PATTERN_READS);
        return true;
    }
    const SkepType *type = binding->result_type;
    if (type->id == SKEP_TYPE_BIGINT) {
        bool is_local = (*value)->type->id == SKEP_TYPE_TIMESTAMP_NTZ;
        type = is_local ? (*value)->type : skep_type(SKEP_TYPE_TIMESTAMP);
        implementation->kernel = seconds_since_1970;
    } else {
        implementation->expand = expand_to_argument;
    }
    *value = skep_cast_new_in_mode(binding->context, binding->info.mode, *value, type, error);
    return *value != NULL;
}

static bool bind_to_timestamp(SkepBinding *binding, GError **error)
{
    binding->result_type = skep_default_timestamp_type(binding->context);
    return bind_parse(binding, error);
}

static bool bind_to_time(SkepBinding *binding, GError **error)
{
    if (binding->info.mode != SKEP_MODE_TRY)
        binding->info.mode = SKEP_MODE_ANSI;
    if (binding->args.n == 2)
        return bind_parse(binding, error);
    binding->implementation.kernel = parse_plain_time;
    binding->implementation.flags |= SKEP_FAILS_IF_ANSI;
    return true;
}

static bool bind_unix_now(SkepBinding *binding, GError **error)
{
    const SkepExpr *now = skep_call_new(binding->context, error, "current_timestamp", NULL);
    if (now == NULL)
        return false;
    binding->args = skep_exprs_of(binding->arena, now,
                                  skep_literal_text(binding->arena, "yyyy-MM-dd HH:mm:ss"), NULL);
    return bind_parse(binding, error);
}

#define MOMENT "value STRING|DATE|TIMESTAMP|TIMESTAMP_NTZ"
#define TO_TIMESTAMP(TYPE, bind_hook)                                                              \
    SKEP_OVERLOADS({ .signature = "(" MOMENT ", format STRING?) -> " TYPE, .bind = bind_hook },    \
                   { .signature = "(seconds NUMERIC!) -> " TYPE, .bind = bind_hook })
#define TO_DATE SKEP_OVERLOADS({ "(" MOMENT ", format STRING?) -> DATE", .bind = bind_parse })
#define TO_TIME SKEP_OVERLOADS({ "(text STRING, format STRING?) -> TIME", .bind = bind_to_time })
#define TO_SECONDS "(" MOMENT "!, format STRING = 'yyyy-MM-dd HH:mm:ss') -> BIGINT"

const SkepFunction skep_date_pattern_functions[] = {
    {
        .name = "date_format",
        .doc = "Writes a timestamp, a date or a time by one of Java's date patterns.",
        .examples =
            SKEP_EXAMPLES({ "date_format(TIMESTAMP '2024-02-09 17:05:33', 'd MMM yyyy, h:mm a')",
                            "9 Feb 2024, 5:05 PM" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(value TIMESTAMP|TIME, format STRING) -> STRING",
                             .bind = bind_format }),
    },
    {
        .name = "from_unixtime",
        .doc = "Writes a number of seconds since 1970 UTC as a time in the session's zone.",
        .examples = SKEP_EXAMPLES({ "from_unixtime(1707498333)", "2024-02-09 17:05:33" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(seconds BIGINT, format STRING = 'yyyy-MM-dd HH:mm:ss') -> STRING",
              .bind = bind_format }),
    },
    {
        .name = "to_timestamp",
        .doc = "Reads a timestamp by a date pattern, or else as CAST does. Text that does not "
               "match fails in ANSI mode, and otherwise gives NULL.",
        .examples = SKEP_EXAMPLES(
            { "to_timestamp('09/02/2024 17:05', 'dd/MM/yyyy HH:mm')", "2024-02-09 17:05:00" }),
        .overloads = TO_TIMESTAMP("TIMESTAMP", bind_to_timestamp),
    },
    {
        .name = "try_to_timestamp",
        .flags = SKEP_TRY_MODE,
        .doc = "Like to_timestamp, but text that does not match gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_to_timestamp('2024-02-09')", "2024-02-09 00:00:00" }),
        .overloads = TO_TIMESTAMP("TIMESTAMP", bind_to_timestamp),
    },
    {
        .name = "to_timestamp_ltz",
        .doc = "Like to_timestamp, but it always gives an instant.",
        .examples = SKEP_EXAMPLES(
            { "to_timestamp_ltz('2024-02-09 17:05:00+01:00')", "2024-02-09 16:05:00" }),
        .overloads = TO_TIMESTAMP("TIMESTAMP", bind_parse),
    },
    {
        .name = "to_timestamp_ntz",
        .doc = "Like to_timestamp, but it gives a wall-clock time, and ignores a zone in the text.",
        .examples = SKEP_EXAMPLES(
            { "to_timestamp_ntz('2024-02-09 17:05:00+01:00')", "2024-02-09 17:05:00" }),
        .overloads = TO_TIMESTAMP("TIMESTAMP_NTZ", bind_parse),
    },
    {
        .name = "to_date",
        .doc = "Reads a date by a date pattern, or else as CAST does. Text that does not match "
               "fails in ANSI mode, and otherwise gives NULL.",
        .examples = SKEP_EXAMPLES({ "to_date('9 Feb 2024', 'd MMM yyyy')", "2024-02-09" }),
        .overloads = TO_DATE,
    },
    {
        .name = "try_to_date",
        .flags = SKEP_TRY_MODE,
        .doc = "Like to_date, but text that does not match gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_to_date('20240209', 'yyyyMMdd')", "2024-02-09" }),
        .overloads = TO_DATE,
    },
    {
        .name = "to_time",
        .doc = "Reads a time of day by a date pattern, or else as CAST does.",
        .examples = SKEP_EXAMPLES({ "to_time('5.05 PM', 'h.mm a')", "17:05:00" }),
        .overloads = TO_TIME,
    },
    {
        .name = "try_to_time",
        .flags = SKEP_TRY_MODE,
        .doc = "Like to_time, but text that does not match gives NULL.",
        .examples = SKEP_EXAMPLES({ "try_to_time('17:05:33')", "17:05:33" }),
        .overloads = TO_TIME,
    },
    {
        .name = "to_unix_timestamp",
        .doc = "The seconds since 1970 UTC of a timestamp, a date, or text read by a date pattern.",
        .examples =
            SKEP_EXAMPLES({ "to_unix_timestamp('2024-02-09', 'yyyy-MM-dd')", "1707436800" }),
        .overloads = SKEP_OVERLOADS({ .signature = TO_SECONDS, .bind = bind_parse }),
    },
    {
        .name = "unix_timestamp",
        .doc = "Like to_unix_timestamp; with no arguments, of the statement's start.",
        .examples = SKEP_EXAMPLES({ "unix_timestamp('2024-02-09 17:05:33')", "1707498333" }),
        .overloads = SKEP_OVERLOADS({ .signature = TO_SECONDS, .bind = bind_parse },
                                    { .signature = "() -> BIGINT", .bind = bind_unix_now }),
    },
    { 0 },
};
