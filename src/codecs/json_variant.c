/* json_variant.c - JSON text as a VARIANT. */
#include "codecs/json_variant.h"

#include "types/decimal.h"
#include "types/text.h"

/* A number stays exact unless it has an exponent or too many digits. */
static void add_number(SkepVariantBuilder *builder, SkepJsonToken token)
{
    int64_t integer;
    if (token.kind == SKEP_JSON_INTEGER &&
        skep_read_integer(token.text, token.length, false, &integer) == SKEP_READ_OK) {
        skep_variant_add_integer(builder, integer);
        return;
    }
    bool plain = !memchr(token.text, 'e', token.length) && !memchr(token.text, 'E', token.length);
    const SkepType *type = plain ? skep_decimal_type_of_text(token.text, token.length) : NULL;
    SkepInt128 unscaled;
    if (type != NULL &&
        skep_read_decimal(token.text, token.length, type, &unscaled) == SKEP_READ_OK) {
        skep_variant_add_decimal(builder, unscaled, type->scale);
        return;
    }
    double value = 0;
    skep_json_double(token, &value);
    skep_variant_add_double(builder, value);
}

static void add_items(SkepJsonScanner *scanner, SkepJsonKind kind, SkepArena *arena,
                      SkepVariantBuilder *builder)
{
    SkepVariantMark mark = skep_variant_open(builder);
    for (size_t i = 0; skep_json_has_item(scanner, kind, i); i++) {
        SkepJsonToken key = { 0 };
        if (kind == SKEP_JSON_OBJECT)
            key = skep_json_unescape(arena, skep_json_next_key(scanner));
        skep_variant_start_item(builder, key.text, key.length);
        skep_json_build_variant(scanner, skep_json_next_value(scanner), arena, builder);
    }
    skep_variant_close(builder, mark, kind == SKEP_JSON_OBJECT);
}

void skep_json_build_variant(SkepJsonScanner *scanner, SkepJsonToken token, SkepArena *arena,
                             SkepVariantBuilder *builder)
{
    token = skep_json_unescape(arena, token);
    if (token.kind <= SKEP_JSON_NULL)
        skep_variant_add_null(builder);
    else if (token.kind == SKEP_JSON_BOOLEAN)
        skep_variant_add_boolean(builder, token.text[0] == 't');
    else if (token.kind == SKEP_JSON_STRING)
        skep_variant_add_string(builder, token.text, token.length);
    else if (token.kind < SKEP_JSON_STRING)
        add_number(builder, token);
    else
        add_items(scanner, token.kind, arena, builder);
}
