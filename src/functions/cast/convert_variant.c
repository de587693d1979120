/* convert_variant.c - casts to and from VARIANT. */
#include "functions/cast/convert_variant.h"

#include "functions/cast/converters.h"

struct SkepVariantReader {
    SkepArena *arena;
    SkepCastRules rules;
    SkepVariantBuilder *parts;
    const SkepConversion *last; /* values at one place mostly have one type */
};

SkepVariantReader *skep_variant_reader_new(SkepArena *arena, SkepCastRules rules)
{
    SkepVariantReader *reader = skep_new(arena, SkepVariantReader);
    *reader = (SkepVariantReader){ arena, rules, skep_variant_builder_new(arena) };
    return reader;
}

static bool reject(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out, GError **error)
{
    if (reader->rules.mode == SKEP_MODE_TRY) {
        skep_builder_append_null(out);
        return true;
    }
    g_autoptr(GString) json = g_string_new(NULL);
    skep_variant_append_json(json, variant, reader->rules.time_zone);
    return skep_fail(error, SKEP_ERROR_INVALID_VARIANT_CAST,
                     "The variant value %.200s cannot be cast to %s. Use try_variant_get to get "
                     "NULL instead.",
                     json->str, skep_type_sql(reader->arena, out->vector->type));
}

static bool append_scalar(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out,
                          GError **error)
{
    SkepVariantScalar scalar;
    const SkepVector *value = skep_variant_scalar(variant, &scalar);
    const SkepType *to = out->vector->type;
    SkepVector converted = *value;
    if (value->type->id == SKEP_TYPE_BIGINT && skep_type_is_integral(to) &&
        skep_integral_holds(to, scalar.storage.integer)) {
        skep_builder_append_integer(out, scalar.storage.integer);
        return true;
    }
    if (value->type != to) {
        if (!skep_can_cast(value->type, to, SKEP_MODE_TRY))
            return reject(reader, variant, out, error);
        if (reader->last == NULL || reader->last->from != value->type || reader->last->to != to)
            reader->last =
                skep_conversion_new(reader->arena, value->type, to,
                                    (SkepCastRules){ SKEP_MODE_TRY, reader->rules.time_zone });
        if (!skep_convert(reader->last, reader->arena, value, 1, &converted, error))
            return false;
    }
    if (skep_vector_is_null(&converted, 0))
        return reject(reader, variant, out, error);
    skep_builder_append_row(out, &converted, 0);
    return true;
}

static bool append_fields(SkepVariantReader *reader, SkepVariant object, SkepBuilder *out,
                          GError **error)
{
    const SkepType *type = out->vector->type;
    for (size_t i = 0; i < type->n_fields; i++) {
        SkepString key = skep_string(type->fields[i].name, strlen(type->fields[i].name));
        SkepVariant field;
        if (!skep_variant_find(object, &key, &field))
            skep_builder_append_null(&out->children[i]);
        else if (!skep_variant_reader_append(reader, field, &out->children[i], error))
            return false;
    }
    skep_builder_end_nested(out);
    return true;
}

static bool append_items(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out,
                         GError **error)
{
    bool is_map = out->vector->type->id == SKEP_TYPE_MAP;
    SkepBuilder *values = is_map ? &out->children->children[1] : out->children;
    for (size_t i = 0, count = skep_variant_count(variant); i < count; i++) {
        if (!skep_variant_reader_append(reader, skep_variant_item(variant, i), values, error))
            return false;
        if (is_map) {
            SkepString key = skep_variant_key(variant, i);
            skep_builder_append_bytes(out->children->children, skep_string_bytes(&key), key.length);
            skep_builder_end_nested(out->children);
        }
    }
    skep_builder_end_nested(out);
    return true;
}

static bool append_part(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out,
                        GError **error)
{
    SkepString stored;
    skep_variant_add_variant(reader->parts, variant);
    if (!skep_variant_builder_finish(reader->parts, reader->arena, &stored, error))
        return false;
    skep_builder_append_borrowing(
        out, &(SkepVector){ out->vector->type, &stored, .physical = SKEP_PHYSICAL_STRING }, 1);
    return true;
}

bool skep_variant_reader_append(SkepVariantReader *reader, SkepVariant variant, SkepBuilder *out,
                                GError **error)
{
    SkepTypeId kind = skep_variant_kind(variant);
    SkepTypeId wanted = out->vector->type->id;
    if (wanted == SKEP_TYPE_VARIANT)
        return append_part(reader, variant, out, error);
    if (kind == SKEP_TYPE_NULL) {
        skep_builder_append_null(out);
        return true;
    }
    if (kind < SKEP_TYPE_ARRAY)
        return append_scalar(reader, variant, out, error);
    if (wanted == SKEP_TYPE_STRING) {
        g_autoptr(GString) json = g_string_new(NULL);
        skep_variant_append_json(json, variant, reader->rules.time_zone);
        skep_builder_append_bytes(out, json->str, json->len);
        return true;
    }
    if (kind != (wanted == SKEP_TYPE_MAP ? SKEP_TYPE_STRUCT : wanted))
        return reject(reader, variant, out, error);
    return wanted == SKEP_TYPE_STRUCT ? append_fields(reader, variant, out, error)
                                      : append_items(reader, variant, out, error);
}

static bool from_variant(SkepConverting *run)
{
    SkepVariantReader *reader = skep_variant_reader_new(run->arena, run->conversion->rules);
    SkepBuilder *out = skep_builder_new(run->arena, run->conversion->to);
    for (size_t row = 0; row < run->n_rows; row++) {
        if (skep_vector_is_null(run->in, row))
            skep_builder_append_null(out);
        else if (!skep_variant_reader_append(reader, skep_variant(skep_vector_string(run->in, row)),
                                             out, run->error))
            return false;
    }
    *run->out = *out->vector;
    return true;
}

static bool to_variant(SkepConverting *run)
{
    SkepVariantBuilder *builder = skep_variant_builder_new(run->arena);
    for (size_t row = 0; row < run->n_rows; row++) {
        if (skep_vector_is_null(run->in, row))
            continue;
        skep_variant_add_row(builder, run->in, row);
        if (!skep_variant_builder_finish(builder, run->arena, (SkepString *) run->out->data + row,
                                         run->error))
            return false;
    }
    return true;
}

void skep_choose_variant_conversion(SkepConversion *conversion)
{
    if (conversion->from->id == conversion->to->id) {
        conversion->convert = skep_convert_by_relabeling;
        return;
    }
    conversion->may_give_null = conversion->from->id == SKEP_TYPE_VARIANT;
    conversion->convert = conversion->may_give_null ? from_variant : to_variant;
    conversion->may_fail = true;
}
