/* conversion.c - chooses and runs conversions; those of nested types; values that do not fit. */
#include "functions/cast/converters.h"

#include "base/names.h"
#include "vector/value_text.h"

/* How much of a value a message quotes. */
#define QUOTED_BYTES 200

/* Values that do not convert. */

static const char *quote_value(const SkepConverting *run, size_t row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    skep_value_append_text(text, run->in, row, SKEP_TEXT_SQL, run->conversion->rules.time_zone);
    if (text->len > QUOTED_BYTES)
        g_string_append(g_string_truncate(text, QUOTED_BYTES), "...");
    return skep_arena_strdup(run->arena, text->str);
}

static bool fail_row(const SkepConverting *run, size_t row, SkepCondition condition,
                     const char *reason)
{
    const SkepConversion *conversion = run->conversion;
    const char *place = "";
    if (conversion->rules.column != NULL)
        place = skep_arena_printf(run->arena, " for column %s",
                                  skep_identifier_quote(run->arena, conversion->rules.column));
    return skep_fail(run->error, condition,
                     "The value %s of type %s cannot be cast to %s%s, because it %s. Use try_cast "
                     "to get NULL instead.",
                     quote_value(run, row), skep_type_sql(run->arena, conversion->from),
                     skep_type_sql(run->arena, conversion->to), place, reason);
}

bool skep_reject_malformed(SkepConverting *run, size_t row)
{
    if (run->conversion->rules.mode != SKEP_MODE_ANSI)
        return skep_converting_set_null(run, row);
    return fail_row(run, row, SKEP_ERROR_CAST_INVALID_INPUT, "is malformed");
}

bool skep_refuse_overflow(SkepConverting *run, size_t row)
{
    const SkepConversion *conversion = run->conversion;
    if (conversion->rules.mode == SKEP_MODE_TRY)
        return skep_converting_set_null(run, row);
    SkepCondition condition = SKEP_ERROR_CAST_OVERFLOW;
    if (conversion->rules.column != NULL)
        condition = SKEP_ERROR_CAST_OVERFLOW_IN_TABLE_INSERT;
    else if (conversion->to->id == SKEP_TYPE_DECIMAL)
        condition = SKEP_ERROR_NUMERIC_VALUE_OUT_OF_RANGE__WITH_SUGGESTION;
    return fail_row(run, row, condition, "does not fit");
}

bool skep_reject_overflow(SkepConverting *run, size_t row)
{
    if (run->conversion->rules.mode != SKEP_MODE_ANSI)
        return skep_converting_set_null(run, row);
    return skep_refuse_overflow(run, row);
}

void skep_conversion_may_reject(SkepConversion *conversion)
{
    if (conversion->rules.mode == SKEP_MODE_ANSI)
        conversion->may_fail = true;
    else
        conversion->may_give_null = true;
}

/* Conversions that suit any type. */

bool skep_convert_by_relabeling(SkepConverting *run)
{
    *run->out = *run->in;
    run->out->type = run->conversion->to;
    return true;
}

static bool convert_to_null(SkepConverting *run)
{
    SkepVector null = skep_vector_null(run->arena, run->conversion->to);
    *run->out = skep_vector_flatten(run->arena, &null, run->n_rows);
    return true;
}

/* Nested types. */

/* A field's slot under a NULL struct holds anything, and must not fail. */
static SkepVector field_where_valid(const SkepConverting *run, size_t index)
{
    SkepVector field = run->in->children[index];
    if (run->in->valid == NULL)
        return field;
    size_t n_words = skep_bitmap_words(run->n_rows);
    uint64_t *valid = skep_arena_copy(run->arena, run->in->valid, n_words * sizeof(uint64_t));
    for (size_t i = 0; field.valid != NULL && i < n_words; i++)
        valid[i] &= field.valid[i];
    field.valid = valid;
    return field;
}

static bool convert_struct(SkepConverting *run)
{
    for (size_t i = 0; i < run->conversion->to->n_fields; i++) {
        SkepVector field = field_where_valid(run, i);
        if (!skep_convert(&run->conversion->parts[i], run->arena, &field, run->n_rows,
                          &run->out->children[i], run->error))
            return false;
    }
    return true;
}

/* A key cannot be NULL, so one that does not convert takes its map with it. */
static bool check_keys(SkepConverting *run, const SkepVector *keys)
{
    const SkepRange *ranges = run->out->data;
    for (size_t row = 0; keys->valid != NULL && row < run->n_rows; row++) {
        for (uint32_t i = 0; i < ranges[row].length; i++) {
            if (!skep_vector_is_null(keys, ranges[row].offset + i))
                continue;
            if (run->conversion->rules.mode == SKEP_MODE_ANSI)
                return skep_fail(run->error, SKEP_ERROR_NULL_MAP_KEY,
                                 "The cast would make a map's key NULL.");
            skep_converting_set_null(run, row);
        }
    }
    return true;
}

/* Only the elements that rows refer to are converted; the child may hold many others. */
static bool convert_list(SkepConverting *run)
{
    const SkepRange *ranges = run->in->data;
    SkepRange *new_ranges = run->out->data;
    size_t n_elements = 0;
    for (size_t row = 0; row < run->n_rows; row++) {
        uint32_t length = skep_vector_is_null(run->in, row) ? 0 : ranges[row].length;
        new_ranges[row] = (SkepRange){ (uint32_t) n_elements, length };
        n_elements += length;
    }
    if (n_elements > UINT32_MAX)
        return skep_fail(run->error, SKEP_ERROR_COLLECTION_SIZE_LIMIT_EXCEEDED,
                         "The collections are too large to cast.");
    uint32_t *slots = skep_arena_try_alloc(run->arena, n_elements * sizeof(uint32_t), run->error);
    if (slots == NULL)
        return false;
    for (size_t row = 0; row < run->n_rows; row++) {
        for (uint32_t i = 0; i < new_ranges[row].length; i++)
            slots[new_ranges[row].offset + i] = ranges[row].offset + i;
    }
    SkepVector elements = skep_vector_gather(run->arena, run->in->children, slots, n_elements);
    if (!skep_convert(run->conversion->parts, run->arena, &elements, n_elements, run->out->children,
                      run->error))
        return false;
    return run->out->type->id != SKEP_TYPE_MAP || check_keys(run, run->out->children->children);
}

static void choose(SkepArena *arena, SkepConversion *conversion);

static void choose_nested(SkepArena *arena, SkepConversion *conversion)
{
    const SkepType *from = conversion->from;
    const SkepType *to = conversion->to;
    bool is_struct = to->id == SKEP_TYPE_STRUCT;
    size_t n_parts = is_struct ? to->n_fields : 1;
    conversion->convert = is_struct ? convert_struct : convert_list;
    conversion->parts = skep_new_array(arena, SkepConversion, n_parts);
    for (size_t i = 0; i < n_parts; i++) {
        SkepConversion *part = &conversion->parts[i];
        part->from = is_struct ? from->fields[i].type : from->element;
        part->to = is_struct ? to->fields[i].type : to->element;
        part->rules = conversion->rules;
        choose(arena, part);
        conversion->may_fail |= part->may_fail;
    }
    if (to->id == SKEP_TYPE_MAP && conversion->parts->parts[0].may_give_null)
        skep_conversion_may_reject(conversion);
}

/* Choosing and running. */

static bool is_number_or_boolean(const SkepType *type)
{
    return type->id == SKEP_TYPE_BOOLEAN || skep_type_is_numeric(type);
}

static void choose(SkepArena *arena, SkepConversion *conversion)
{
    const SkepType *from = conversion->from;
    const SkepType *to = conversion->to;
    if (from->id == SKEP_TYPE_NULL ||
        (from->id == SKEP_TYPE_DATE && is_number_or_boolean(to))) { /* Hive's rule */
        conversion->convert = convert_to_null;
        conversion->may_give_null = true;
    } else if (from->id == SKEP_TYPE_VARIANT || to->id == SKEP_TYPE_VARIANT) {
        skep_choose_variant_conversion(conversion);
    } else if (to->id == SKEP_TYPE_STRING || to->id == SKEP_TYPE_BINARY) {
        skep_choose_conversion_to_text(conversion);
    } else if (skep_type_is_nested(from)) {
        choose_nested(arena, conversion);
    } else if (from->id == SKEP_TYPE_STRING) {
        skep_choose_conversion_from_text(conversion);
    } else if (is_number_or_boolean(from) && is_number_or_boolean(to)) {
        skep_choose_number_conversion(conversion);
    } else if (skep_type_equal(from, to)) {
        conversion->convert = skep_convert_by_relabeling;
    } else {
        skep_choose_temporal_conversion(conversion);
    }
}

const SkepConversion *skep_conversion_new(SkepArena *arena, const SkepType *from,
                                          const SkepType *to, SkepCastRules rules)
{
    SkepConversion *conversion = skep_new(arena, SkepConversion);
    *conversion = (SkepConversion){ .from = from, .to = to, .rules = rules };
    choose(arena, conversion);
    return conversion;
}

static bool start(SkepConverting run)
{
    SkepVector flat = skep_vector_flatten(run.arena, run.in, run.n_rows);
    run.in = &flat;
    skep_vector_init(run.out, run.arena, run.conversion->to, run.n_rows);
    if (flat.valid != NULL)
        run.out->valid = skep_arena_copy(run.arena, flat.valid,
                                         skep_bitmap_words(run.n_rows) * sizeof(uint64_t));
    return run.n_rows == 0 || run.conversion->convert(&run);
}

bool skep_convert(const SkepConversion *conversion, SkepArena *arena, const SkepVector *in,
                  size_t n_rows, SkepVector *out, GError **error)
{
    return start((SkepConverting){ conversion, arena, in, out, n_rows, false, error });
}

bool skep_convert_narrow(const SkepConversion *conversion, SkepArena *arena, const SkepVector *in,
                         size_t n_rows, SkepVector *out, GError **error)
{
    return start((SkepConverting){ conversion, arena, in, out, n_rows, true, error });
}
