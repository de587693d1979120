/* type.c - making, comparing and naming SQL types. */
#include "types/type.h"

#include "base/names.h"
#include "types/string_view.h"

static const SkepType plain_types[] = {
    { SKEP_TYPE_NULL, SKEP_PHYSICAL_INT8 },
    { SKEP_TYPE_BOOLEAN, SKEP_PHYSICAL_INT8 },
    { SKEP_TYPE_TINYINT, SKEP_PHYSICAL_INT8 },
    { SKEP_TYPE_SMALLINT, SKEP_PHYSICAL_INT16 },
    { SKEP_TYPE_INT, SKEP_PHYSICAL_INT32 },
    { SKEP_TYPE_BIGINT, SKEP_PHYSICAL_INT64 },
    { SKEP_TYPE_DECIMAL, SKEP_PHYSICAL_INT64, .precision = 10 },
    { SKEP_TYPE_FLOAT, SKEP_PHYSICAL_FLOAT },
    { SKEP_TYPE_DOUBLE, SKEP_PHYSICAL_DOUBLE },
    { SKEP_TYPE_STRING, SKEP_PHYSICAL_STRING },
    { SKEP_TYPE_BINARY, SKEP_PHYSICAL_STRING },
    { SKEP_TYPE_DATE, SKEP_PHYSICAL_INT32 },
    { SKEP_TYPE_TIMESTAMP, SKEP_PHYSICAL_INT64 },
    { SKEP_TYPE_TIMESTAMP_NTZ, SKEP_PHYSICAL_INT64 },
    { SKEP_TYPE_TIME, SKEP_PHYSICAL_INT64, .precision = 6 },
    { SKEP_TYPE_YEAR_MONTH, SKEP_PHYSICAL_INT32, .first_unit = SKEP_UNIT_YEAR,
      .last_unit = SKEP_UNIT_MONTH },
    { SKEP_TYPE_DAY_TIME, SKEP_PHYSICAL_INT64, .first_unit = SKEP_UNIT_DAY,
      .last_unit = SKEP_UNIT_SECOND },
    { SKEP_TYPE_INTERVAL, SKEP_PHYSICAL_INT128 },
    { SKEP_TYPE_VARIANT, SKEP_PHYSICAL_STRING },
};

static const char *const type_words[] = {
    "VOID",      "BOOLEAN",       "TINYINT", "SMALLINT", "INT",      "BIGINT",
    "DECIMAL",   "FLOAT",         "DOUBLE",  "STRING",   "BINARY",   "DATE",
    "TIMESTAMP", "TIMESTAMP_NTZ", "TIME",    "INTERVAL", "INTERVAL", "INTERVAL",
    "VARIANT",   "ARRAY",         "MAP",     "STRUCT",
};

static const char *const unit_words[] = { "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND" };

const SkepType *skep_type(SkepTypeId id)
{
    g_assert(id < G_N_ELEMENTS(plain_types));
    return &plain_types[id];
}

static SkepType decimal_types[SKEP_MAX_PRECISION + 1][SKEP_MAX_PRECISION + 1];

__attribute__((constructor)) static void make_decimal_types(void)
{
    for (int precision = 0; precision <= SKEP_MAX_PRECISION; precision++) {
        bool wide = precision > SKEP_MAX_INT64_PRECISION;
        for (int scale = 0; scale <= precision; scale++)
            decimal_types[precision][scale] =
                (SkepType){ SKEP_TYPE_DECIMAL, wide ? SKEP_PHYSICAL_INT128 : SKEP_PHYSICAL_INT64,
                            precision, scale };
    }
}

const SkepType *skep_type_decimal(int precision, int scale)
{
    g_assert(scale >= 0 && scale <= precision && precision <= SKEP_MAX_PRECISION);
    return &decimal_types[precision][scale];
}

static SkepType *copy_of(SkepArena *arena, const SkepType *type)
{
    return skep_arena_copy(arena, type, sizeof(SkepType));
}

const SkepType *skep_type_time(SkepArena *arena, int precision)
{
    SkepType *type = copy_of(arena, skep_type(SKEP_TYPE_TIME));
    type->precision = precision;
    return type;
}

const SkepType *skep_type_interval(SkepArena *arena, SkepIntervalUnit first, SkepIntervalUnit last)
{
    SkepTypeId id = first <= SKEP_UNIT_MONTH ? SKEP_TYPE_YEAR_MONTH : SKEP_TYPE_DAY_TIME;
    SkepType *type = copy_of(arena, skep_type(id));
    type->first_unit = first;
    type->last_unit = last;
    return type;
}

const SkepType *skep_type_varchar(SkepArena *arena, int32_t length, bool padded)
{
    SkepType *type = copy_of(arena, skep_type(SKEP_TYPE_STRING));
    type->bounded = true;
    type->padded = padded;
    type->length = length;
    return type;
}

const SkepType *skep_type_array(SkepArena *arena, const SkepType *element, bool contains_null)
{
    return copy_of(arena, &(SkepType){ SKEP_TYPE_ARRAY, SKEP_PHYSICAL_LIST, .element = element,
                                       .contains_null = contains_null });
}

const SkepType *skep_type_map(SkepArena *arena, const SkepType *key, const SkepType *value,
                              bool contains_null)
{
    const SkepField fields[] = { { "key", key, false }, { "value", value, contains_null } };
    return copy_of(arena, &(SkepType){ SKEP_TYPE_MAP, SKEP_PHYSICAL_LIST,
                                       .element = skep_type_struct(arena, fields, 2),
                                       .contains_null = contains_null });
}

const SkepType *skep_type_struct(SkepArena *arena, const SkepField *fields, size_t n_fields)
{
    const SkepField *copies = skep_arena_copy(arena, fields, n_fields * sizeof(SkepField));
    return copy_of(arena, &(SkepType){ SKEP_TYPE_STRUCT, SKEP_PHYSICAL_STRUCT, .fields = copies,
                                       .n_fields = n_fields });
}

const SkepType *skep_type_copy(SkepArena *arena, const SkepType *type)
{
    if (type->id == SKEP_TYPE_DECIMAL)
        return skep_type_decimal(type->precision, type->scale);
    if (!skep_type_is_nested(type) && type == skep_type(type->id))
        return type;
    SkepType *copy = copy_of(arena, type);
    copy->collation = skep_arena_strdup(arena, type->collation);
    if (type->element != NULL)
        copy->element = skep_type_copy(arena, type->element);
    SkepField *fields = skep_new_array(arena, SkepField, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        const SkepField *field = &type->fields[i];
        fields[i] =
            (SkepField){ skep_arena_strdup(arena, field->name), skep_type_copy(arena, field->type),
                         field->nullable, skep_arena_strdup(arena, field->comment) };
    }
    copy->fields = fields;
    return copy;
}

static bool same_parameters(const SkepType *a, const SkepType *b)
{
    return a->id == b->id && a->precision == b->precision && a->scale == b->scale &&
           a->first_unit == b->first_unit && a->last_unit == b->last_unit &&
           a->bounded == b->bounded && a->padded == b->padded && a->length == b->length &&
           a->n_fields == b->n_fields && g_strcmp0(a->collation, b->collation) == 0;
}

static bool types_match(const SkepType *a, const SkepType *b, bool by_name)
{
    if (a == b)
        return true;
    if (!same_parameters(a, b))
        return false;
    for (size_t i = 0; i < a->n_fields; i++) {
        if (by_name && !skep_identifier_equal(a->fields[i].name, b->fields[i].name))
            return false;
        if (!types_match(a->fields[i].type, b->fields[i].type, by_name))
            return false;
    }
    return a->element == NULL || types_match(a->element, b->element, by_name);
}

bool skep_type_equal(const SkepType *a, const SkepType *b)
{
    return types_match(a, b, true);
}

bool skep_type_same_shape(const SkepType *a, const SkepType *b)
{
    return types_match(a, b, false);
}

typedef struct {
    SkepArena *arena;
    GString *text;
    bool as_sql;
} TypeWriter;

static void write_words(TypeWriter *writer, const char *words)
{
    for (; *words != '\0'; words++)
        g_string_append_c(writer->text, writer->as_sql ? *words : g_ascii_tolower(*words));
}

static void write_type(TypeWriter *writer, const SkepType *type);

static void write_fields(TypeWriter *writer, const SkepType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        const SkepField *field = &type->fields[i];
        if (i > 0)
            g_string_append(writer->text, writer->as_sql ? ", " : ",");
        if (writer->as_sql)
            g_string_append_printf(
                writer->text, "%s: ", skep_identifier_quote_if_needed(writer->arena, field->name));
        else
            g_string_append_printf(writer->text, "%s:", field->name);
        write_type(writer, field->type);
    }
}

static void write_nested(TypeWriter *writer, const SkepType *type)
{
    g_string_append_c(writer->text, '<');
    if (type->id == SKEP_TYPE_ARRAY) {
        write_type(writer, type->element);
    } else if (type->id == SKEP_TYPE_MAP) {
        write_type(writer, skep_map_key_type(type));
        g_string_append(writer->text, writer->as_sql ? ", " : ",");
        write_type(writer, skep_map_value_type(type));
    } else {
        write_fields(writer, type);
    }
    g_string_append_c(writer->text, '>');
}

static void write_type(TypeWriter *writer, const SkepType *type)
{
    if (type->bounded) {
        write_words(writer, type->padded ? "CHAR" : "VARCHAR");
        g_string_append_printf(writer->text, "(%d)", type->length);
    } else {
        write_words(writer, type_words[type->id]);
    }
    if (type->id == SKEP_TYPE_DECIMAL) {
        g_string_append_printf(writer->text, "(%d,%d)", type->precision, type->scale);
    } else if (type->id == SKEP_TYPE_TIME) {
        g_string_append_printf(writer->text, "(%d)", type->precision);
    } else if (skep_type_is_ansi_interval(type)) {
        write_words(writer, " ");
        write_words(writer, unit_words[type->first_unit]);
        if (type->last_unit != type->first_unit) {
            write_words(writer, " TO ");
            write_words(writer, unit_words[type->last_unit]);
        }
    } else if (type->collation != NULL) {
        write_words(writer, " COLLATE ");
        g_string_append(writer->text, type->collation);
    } else if (skep_type_is_nested(type)) {
        write_nested(writer, type);
    }
}

static char *type_text(SkepArena *arena, const SkepType *type, bool as_sql)
{
    g_autoptr(GString) text = g_string_new(NULL);
    write_type(&(TypeWriter){ arena, text, as_sql }, type);
    return skep_arena_strdup(arena, text->str);
}

char *skep_type_sql(SkepArena *arena, const SkepType *type)
{
    return type_text(arena, type, true);
}

char *skep_type_name(SkepArena *arena, const SkepType *type)
{
    return type_text(arena, type, false);
}

bool skep_type_contains(const SkepType *type, SkepTypeId id)
{
    if (type->id == id)
        return true;
    if (type->id == SKEP_TYPE_ARRAY)
        return skep_type_contains(type->element, id);
    const SkepType *parts = type->id == SKEP_TYPE_MAP ? type->element : type;
    for (size_t i = 0; i < parts->n_fields; i++) {
        if (skep_type_contains(parts->fields[i].type, id))
            return true;
    }
    return false;
}

bool skep_type_is_orderable(const SkepType *type)
{
    return !skep_type_contains(type, SKEP_TYPE_MAP) &&
           !skep_type_contains(type, SKEP_TYPE_VARIANT) &&
           !skep_type_contains(type, SKEP_TYPE_INTERVAL);
}

size_t skep_physical_size(SkepPhysical physical)
{
    static const size_t sizes[SKEP_N_PHYSICAL] = {
        [SKEP_PHYSICAL_INT8] = 1,    [SKEP_PHYSICAL_INT16] = 2,
        [SKEP_PHYSICAL_INT32] = 4,   [SKEP_PHYSICAL_INT64] = 8,
        [SKEP_PHYSICAL_INT128] = 16, [SKEP_PHYSICAL_FLOAT] = 4,
        [SKEP_PHYSICAL_DOUBLE] = 8,  [SKEP_PHYSICAL_STRING] = sizeof(SkepString),
        [SKEP_PHYSICAL_LIST] = 8,
    };
    return sizes[physical];
}
