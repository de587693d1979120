/* coercion.c - Spark's tables of conversions and common types, with ANSI on and off. */
#include "types/coercion.h"

#include "base/names.h"
#include "types/decimal.h"

static bool is_string(const SkepType *type)
{
    return type->id == SKEP_TYPE_STRING;
}

static bool is_exact_number(const SkepType *type)
{
    return skep_type_is_integral(type) || type->id == SKEP_TYPE_DECIMAL;
}

static bool is_datetime(const SkepType *type)
{
    return type->id == SKEP_TYPE_DATE || skep_type_is_timestamp(type);
}

static bool is_atomic(const SkepType *type)
{
    return type->id != SKEP_TYPE_NULL && type->id != SKEP_TYPE_INTERVAL &&
           !skep_type_is_nested(type);
}

/* Conversions. */

typedef bool (*PairTest)(const SkepType *from, const SkepType *to);

/* Whether both are nested alike, and `test` holds for each pair of parts, by position. */
static bool holds_for_parts(const SkepType *from, const SkepType *to, PairTest test)
{
    if (from->id != to->id)
        return false;
    if (from->id == SKEP_TYPE_ARRAY)
        return test(from->element, to->element);
    if (from->id == SKEP_TYPE_MAP)
        return holds_for_parts(from->element, to->element, test);
    if (from->n_fields != to->n_fields)
        return false;
    for (size_t i = 0; i < from->n_fields; i++) {
        if (!test(from->fields[i].type, to->fields[i].type))
            return false;
    }
    return true;
}

static bool holds_every_value(const SkepType *decimal, const SkepType *exact_number)
{
    const SkepType *other = skep_decimal_for_type(exact_number);
    return decimal->scale >= other->scale &&
           decimal->precision - decimal->scale >= other->precision - other->scale;
}

/* A VARIANT reads as an object's types, but only to_variant_object makes one from them. */
static bool suits_variant(const SkepType *type, bool objects_too)
{
    switch (type->id) {
    case SKEP_TYPE_ARRAY:
        return suits_variant(type->element, objects_too);
    case SKEP_TYPE_MAP:
        return objects_too && is_string(skep_map_key_type(type)) &&
               suits_variant(skep_map_value_type(type), true);
    case SKEP_TYPE_STRUCT:
        for (size_t i = 0; i < type->n_fields; i++) {
            if (!suits_variant(type->fields[i].type, true))
                return false;
        }
        return objects_too;
    default:
        return type->id != SKEP_TYPE_INTERVAL && !skep_type_is_ansi_interval(type) &&
               type->id != SKEP_TYPE_TIME;
    }
}

static bool can_cast_flat_in_any_mode(const SkepType *from, const SkepType *to)
{
    if (from->id == to->id || is_string(from))
        return to->id != SKEP_TYPE_NULL;
    if (skep_type_is_numeric(from)) {
        return skep_type_is_numeric(to) || to->id == SKEP_TYPE_BOOLEAN ||
               to->id == SKEP_TYPE_TIMESTAMP ||
               (is_exact_number(from) && skep_type_is_ansi_interval(to));
    }
    if (skep_type_is_ansi_interval(from) || from->id == SKEP_TYPE_TIME)
        return is_exact_number(to);
    if (skep_type_is_numeric(to))
        return from->id == SKEP_TYPE_BOOLEAN || from->id == SKEP_TYPE_TIMESTAMP;
    return is_datetime(from) && is_datetime(to);
}

static bool can_cast_flat_without_ansi(const SkepType *from, const SkepType *to)
{
    switch (from->id) {
    case SKEP_TYPE_BOOLEAN:
        return to->id == SKEP_TYPE_TIMESTAMP;
    case SKEP_TYPE_DATE:
        return to->id == SKEP_TYPE_BOOLEAN || skep_type_is_numeric(to);
    case SKEP_TYPE_TIMESTAMP:
        return to->id == SKEP_TYPE_BOOLEAN;
    default:
        return skep_type_is_integral(from) && to->id == SKEP_TYPE_BINARY;
    }
}

/* Whether a cast with ANSI off may turn a value into NULL, which a map's key cannot be. */
static bool may_become_null(const SkepType *from, const SkepType *to)
{
    if (from->id == SKEP_TYPE_NULL || skep_type_equal(from, to) || is_string(to))
        return false;
    if (is_string(from))
        return to->id != SKEP_TYPE_BINARY;
    if (to->id == SKEP_TYPE_DECIMAL)
        return from->id != SKEP_TYPE_BOOLEAN &&
               !(is_exact_number(from) && holds_every_value(to, from));
    if (from->id == SKEP_TYPE_DATE)
        return !skep_type_is_timestamp(to);
    if (skep_type_is_integral(to))
        return skep_type_is_floating(from) || from->id == SKEP_TYPE_DECIMAL ||
               (from->id == SKEP_TYPE_TIMESTAMP && to->id != SKEP_TYPE_BIGINT);
    return skep_type_is_floating(from) && to->id == SKEP_TYPE_TIMESTAMP;
}

static bool can_cast_with_ansi(const SkepType *from, const SkepType *to)
{
    return skep_can_cast(from, to, SKEP_MODE_ANSI);
}

static bool can_cast_without_ansi(const SkepType *from, const SkepType *to)
{
    return skep_can_cast(from, to, SKEP_MODE_LEGACY);
}

bool skep_can_cast(const SkepType *from, const SkepType *to, SkepMode mode)
{
    bool legacy = mode == SKEP_MODE_LEGACY;
    if (from->id == SKEP_TYPE_NULL || is_string(to))
        return true;
    if (from->id == SKEP_TYPE_VARIANT)
        return suits_variant(to, true);
    if (to->id == SKEP_TYPE_VARIANT)
        return suits_variant(from, false);
    if (mode != SKEP_MODE_ANSI && from->id == SKEP_TYPE_MAP && to->id == SKEP_TYPE_MAP &&
        may_become_null(skep_map_key_type(from), skep_map_key_type(to)))
        return false;
    if (skep_type_is_nested(from) || skep_type_is_nested(to))
        return holds_for_parts(from, to, legacy ? can_cast_without_ansi : can_cast_with_ansi);
    return can_cast_flat_in_any_mode(from, to) || (legacy && can_cast_flat_without_ansi(from, to));
}

static bool can_upcast_number(const SkepType *from, const SkepType *to)
{
    if (to->id == SKEP_TYPE_DECIMAL)
        return is_exact_number(from) && holds_every_value(to, from);
    if (from->id == SKEP_TYPE_DECIMAL)
        return skep_type_is_integral(to) && from->scale == 0 &&
               from->precision < skep_decimal_for_type(to)->precision;
    return from->id <= to->id;
}

bool skep_can_upcast(const SkepType *from, const SkepType *to)
{
    if (from->id == SKEP_TYPE_NULL)
        return true;
    if (skep_type_is_nested(from) || skep_type_is_nested(to))
        return holds_for_parts(from, to, skep_can_upcast);
    if (skep_type_is_numeric(from) && skep_type_is_numeric(to))
        return can_upcast_number(from, to);
    if (from->id == to->id || is_string(to))
        return true;
    if (to->id == SKEP_TYPE_TIMESTAMP && from->id == SKEP_TYPE_BIGINT)
        return true;
    if (from->id == SKEP_TYPE_TIMESTAMP && to->id == SKEP_TYPE_BIGINT)
        return true;
    return is_datetime(from) && skep_type_is_timestamp(to);
}

bool skep_can_store(const SkepType *from, const SkepType *to)
{
    if (from->id == SKEP_TYPE_NULL)
        return true;
    if (skep_type_is_nested(from) || skep_type_is_nested(to))
        return holds_for_parts(from, to, skep_can_store);
    return from->id == to->id || is_string(to) || (is_datetime(from) && is_datetime(to)) ||
           (skep_type_is_numeric(from) && skep_type_is_numeric(to));
}

static bool can_cast_implicitly_without_ansi(const SkepType *from, const SkepType *to)
{
    if (from->id == SKEP_TYPE_NULL)
        return true;
    if (skep_type_is_nested(from) || skep_type_is_nested(to))
        return holds_for_parts(from, to, can_cast_implicitly_without_ansi);
    if (is_string(from) && (skep_type_is_numeric(to) || is_datetime(to) ||
                            to->id == SKEP_TYPE_TIME || to->id == SKEP_TYPE_BINARY))
        return true;
    return skep_can_store(from, to) && (from->id != SKEP_TYPE_INTERVAL || !is_string(to));
}

bool skep_can_cast_implicitly(const SkepType *from, const SkepType *to, bool ansi)
{
    if (!ansi)
        return can_cast_implicitly_without_ansi(from, to);
    return (is_string(from) && is_atomic(to)) || skep_can_store(from, to);
}

/* Common types. */

typedef const SkepType *(*Meet)(SkepArena *arena, const SkepType *a, const SkepType *b, bool ansi);

static const SkepType *meet_structs(SkepArena *arena, const SkepType *a, const SkepType *b,
                                    bool ansi, Meet meet)
{
    if (a->n_fields != b->n_fields)
        return NULL;
    SkepField *fields = skep_new_array(arena, SkepField, a->n_fields);
    for (size_t i = 0; i < a->n_fields; i++) {
        const SkepField *left = &a->fields[i];
        const SkepField *right = &b->fields[i];
        if (!skep_identifier_equal(left->name, right->name))
            return NULL;
        const SkepType *type = meet(arena, left->type, right->type, ansi);
        if (type == NULL)
            return NULL;
        fields[i] = *left;
        fields[i].type = type;
        fields[i].nullable = left->nullable || right->nullable ||
                             may_become_null(left->type, type) ||
                             may_become_null(right->type, type);
    }
    return skep_type_struct(arena, fields, a->n_fields);
}

static const SkepType *meet_maps(SkepArena *arena, const SkepType *a, const SkepType *b, bool ansi,
                                 Meet meet)
{
    const SkepType *key = meet(arena, skep_map_key_type(a), skep_map_key_type(b), ansi);
    const SkepType *value = meet(arena, skep_map_value_type(a), skep_map_value_type(b), ansi);
    if (key == NULL || value == NULL || may_become_null(skep_map_key_type(a), key) ||
        may_become_null(skep_map_key_type(b), key))
        return NULL;
    return skep_type_map(arena, key, value,
                         a->contains_null || b->contains_null ||
                             may_become_null(skep_map_value_type(a), value) ||
                             may_become_null(skep_map_value_type(b), value));
}

/* For two nested types of the same id. */
static const SkepType *meet_nested(SkepArena *arena, const SkepType *a, const SkepType *b,
                                   bool ansi, Meet meet)
{
    if (a == b)
        return a;
    if (a->id == SKEP_TYPE_STRUCT)
        return meet_structs(arena, a, b, ansi, meet);
    if (a->id == SKEP_TYPE_MAP)
        return meet_maps(arena, a, b, ansi, meet);
    const SkepType *element = meet(arena, a->element, b->element, ansi);
    if (element == NULL)
        return NULL;
    return skep_type_array(arena, element,
                           a->contains_null || b->contains_null ||
                               may_become_null(a->element, element) ||
                               may_become_null(b->element, element));
}

static bool are_nested_alike(const SkepType *a, const SkepType *b)
{
    return a->id == b->id && skep_type_is_nested(a);
}

/* The default collation yields to any other; two others do not meet. */
static const SkepType *tightest_string(const SkepType *a, const SkepType *b)
{
    if (a->collation != NULL && b->collation != NULL)
        return strcmp(a->collation, b->collation) == 0 ? a : NULL;
    if (a->collation != NULL || b->collation != NULL)
        return a->collation != NULL ? a : b;
    return skep_type(SKEP_TYPE_STRING);
}

static const SkepType *tightest_number(const SkepType *a, const SkepType *b, bool ansi)
{
    const SkepType *lower = a->id < b->id ? a : b;
    const SkepType *higher = a->id < b->id ? b : a;
    if (lower->id == SKEP_TYPE_DECIMAL)
        return NULL;
    if (higher->id == SKEP_TYPE_DECIMAL)
        return holds_every_value(higher, lower) ? higher : NULL;
    /* A FLOAT cannot hold every integer. */
    return ansi && higher->id == SKEP_TYPE_FLOAT ? skep_type(SKEP_TYPE_DOUBLE) : higher;
}

const SkepType *skep_tightest_type(SkepArena *arena, const SkepType *a, const SkepType *b,
                                   bool ansi)
{
    if (are_nested_alike(a, b))
        return meet_nested(arena, a, b, ansi, skep_tightest_type);
    if (b->id == SKEP_TYPE_NULL || skep_type_equal(a, b))
        return a;
    if (a->id == SKEP_TYPE_NULL)
        return b;
    if (skep_type_is_numeric(a) && skep_type_is_numeric(b))
        return tightest_number(a, b, ansi);
    if (is_datetime(a) && is_datetime(b))
        return a->id == SKEP_TYPE_TIMESTAMP || b->id == SKEP_TYPE_DATE ? a : b;
    if (a->id != b->id)
        return NULL;
    if (is_string(a))
        return tightest_string(a, b);
    if (skep_type_is_ansi_interval(a))
        return skep_type_interval(arena, MIN(a->first_unit, b->first_unit),
                                  MAX(a->last_unit, b->last_unit));
    return a->precision >= b->precision ? a : b; /* TIME */
}

/* Past 38 digits it keeps the integer digits, so that no value overflows. */
static const SkepType *wider_number(const SkepType *a, const SkepType *b)
{
    if (skep_type_is_floating(a) || skep_type_is_floating(b))
        return skep_type(SKEP_TYPE_DOUBLE);
    a = skep_decimal_for_type(a);
    b = skep_decimal_for_type(b);
    int integer_digits = MAX(a->precision - a->scale, b->precision - b->scale);
    int scale = MIN(MAX(a->scale, b->scale), SKEP_MAX_PRECISION - integer_digits);
    return skep_type_decimal(integer_digits + scale, scale);
}

const SkepType *skep_wider_type_without_strings(SkepArena *arena, const SkepType *a,
                                                const SkepType *b, bool ansi)
{
    if (are_nested_alike(a, b))
        return meet_nested(arena, a, b, ansi, skep_wider_type_without_strings);
    const SkepType *tightest = skep_tightest_type(arena, a, b, ansi);
    if (tightest == NULL && skep_type_is_numeric(a) && skep_type_is_numeric(b))
        return wider_number(a, b);
    return tightest;
}

/* With ANSI on the string is parsed; with it off the other value is printed. */
static const SkepType *wider_than_string(const SkepType *string, const SkepType *other, bool ansi)
{
    if (!is_atomic(other))
        return NULL;
    if (!ansi)
        return other->id == SKEP_TYPE_BINARY || other->id == SKEP_TYPE_BOOLEAN ? NULL : string;
    if (skep_type_is_numeric(other))
        return skep_type(skep_type_is_integral(other) ? SKEP_TYPE_BIGINT : SKEP_TYPE_DOUBLE);
    return skep_type_is_ansi_interval(other) ? NULL : other;
}

const SkepType *skep_wider_type(SkepArena *arena, const SkepType *a, const SkepType *b, bool ansi)
{
    if (are_nested_alike(a, b))
        return meet_nested(arena, a, b, ansi, skep_wider_type);
    const SkepType *wider = skep_wider_type_without_strings(arena, a, b, ansi);
    if (wider != NULL || is_string(a) == is_string(b))
        return wider;
    return is_string(a) ? wider_than_string(a, b, ansi) : wider_than_string(b, a, ansi);
}

static bool is_string_or_array_of_them(const SkepType *type)
{
    while (type->id == SKEP_TYPE_ARRAY)
        type = type->element;
    return is_string(type);
}

const SkepType *skep_wider_type_of_all(SkepArena *arena, const SkepType *const *types, size_t n,
                                       bool ansi)
{
    const SkepType *wider = skep_type(SKEP_TYPE_NULL);
    /* With ANSI off strings go first: INT and DATE meet only by way of one. */
    for (size_t i = 0; !ansi && i < n && wider != NULL; i++) {
        if (is_string_or_array_of_them(types[i]))
            wider = skep_wider_type(arena, wider, types[i], ansi);
    }
    for (size_t i = 0; i < n && wider != NULL; i++) {
        if (types[i] != wider)
            wider = skep_wider_type(arena, wider, types[i], ansi);
    }
    return wider;
}

static const SkepType *comparison_with_string(const SkepType *string, const SkepType *other,
                                              bool ansi)
{
    if (other->id == SKEP_TYPE_INTERVAL)
        return other;
    if (ansi)
        return wider_than_string(string, other, ansi);
    if (other->id == SKEP_TYPE_DECIMAL)
        return skep_type(SKEP_TYPE_DOUBLE);
    return is_atomic(other) && !skep_type_is_ansi_interval(other) ? other : NULL;
}

const SkepType *skep_comparison_type(SkepArena *arena, const SkepType *a, const SkepType *b,
                                     bool ansi)
{
    if (skep_type_is_numeric(a) && skep_type_is_numeric(b))
        return skep_wider_type_without_strings(arena, a, b, ansi);
    const SkepType *tightest = skep_tightest_type(arena, a, b, ansi);
    if (tightest != NULL)
        return tightest;
    if (is_string(a) != is_string(b))
        return is_string(a) ? comparison_with_string(a, b, ansi)
                            : comparison_with_string(b, a, ansi);
    return skep_type_same_shape(a, b) ? a : NULL; /* structs whose fields differ only in name */
}
