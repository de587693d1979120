/* hive_text.c - the `hivetext` format and its SerDe properties. */
#include "storage/formats/text/hive_text.h"

/* Hive takes a number as a byte's value, and anything else by its first character. */
static void read_byte(SkepOptions options, const char *key, char *byte)
{
    const char *value = skep_options_get(options, key);
    gint64 number;
    if (value == NULL || *value == '\0')
        return;
    *byte = g_ascii_string_to_signed(value, 10, INT8_MIN, INT8_MAX, &number, NULL) ? (char) number
                                                                                   : *value;
}

static size_t count_levels(const SkepType *type)
{
    size_t deepest = type->element != NULL ? count_levels(type->element) : 0;
    for (size_t i = 0; i < type->n_fields; i++) {
        size_t levels = count_levels(type->fields[i].type);
        deepest = MAX(deepest, levels);
    }
    return deepest + skep_type_is_nested(type);
}

bool skep_hive_syntax_init(HiveSyntax *syntax, SkepArena *arena, const SkepContext *context,
                           const SkepType *schema, SkepOptions options, GError **error)
{
    const char *null_text = skep_options_get(options, "serialization.null.format");
    *syntax = (HiveSyntax){
        .separators = { 1,  2,  3,  4,  5,  6,  7,  8,  11, 14, 15, 16,
                        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 28, 29 },
        .has_escape = skep_options_get(options, "escape.delim") != NULL,
        .escape = '\\',
        .null_text = skep_slice_of_text(null_text != NULL ? null_text : "\\N"),
        .chose_null_text = null_text != NULL,
        .formats = skep_value_formats(arena, context),
    };
    read_byte(options, "serialization.format", &syntax->separators[0]);
    read_byte(options, "field.delim", &syntax->separators[0]);
    read_byte(options, "colelction.delim", &syntax->separators[1]); /* as Hive 2 spells it */
    read_byte(options, "collection.delim", &syntax->separators[1]);
    read_byte(options, "mapkey.delim", &syntax->separators[2]);
    read_byte(options, "escape.delim", &syntax->escape);
    const char *pattern = skep_options_get(options, "timestamp.formats");
    if (pattern != NULL &&
        (!skep_value_formats_set(&syntax->formats, "timestampFormat", pattern, error) ||
         !skep_value_formats_prepare(&syntax->formats, arena, SKEP_PATTERN_READS, error)))
        return false;
    if (schema->n_fields > 0 &&
        !skep_format_check_types("Hive text", schema, skep_hive_has_type, error))
        return false;
    if (count_levels(schema) > HIVE_N_SEPARATORS)
        return skep_fail(error, SKEP_ERROR_NESTING_TOO_DEEP,
                         "Hive text has separators for %d levels of nesting.", HIVE_N_SEPARATORS);
    return skep_options_flag(options, "serialization.escape.crlf", &syntax->escapes_line_breaks,
                             error) &&
           skep_options_flag(options, "serialization.last.column.takes.rest",
                             &syntax->last_takes_rest, error) &&
           skep_options_flag(options, "hive.lazysimple.extended_boolean_literal",
                             &syntax->lenient_booleans, error);
}

static void *open_printer(SkepArena *arena, const SkepContext *context, const SkepType *schema,
                          SkepOptions options, GError **error)
{
    HiveSyntax *syntax = skep_new(arena, HiveSyntax);
    return skep_hive_syntax_init(syntax, arena, context, schema, options, error) ? syntax : NULL;
}

static const TextDialect dialect = {
    .describe_layout = skep_text_describe_hive_lines,
    .leniency = SKEP_HIVE_LENIENCY,
    .line_break_remedy = "Give the table ESCAPED BY and the SerDe property "
                         "serialization.escape.crlf = true, or use another format.",
    .open_parser = skep_hive_open_parser,
    .parse = skep_hive_parse,
    .open_printer = open_printer,
    .print_plainly = skep_hive_print_plainly,
    .print = skep_hive_print,
};

const SkepFormat skep_format_hive_text = {
    .name = "hivetext",
    .extension = "",
    .dialect = &dialect,
    .infer_schema = skep_hive_infer_schema,
    SKEP_TEXT_FORMAT_PARTS,
};
