/* partition_value.c - a partition column's value as a folder's name holds it. */
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "storage/listing.h"

char *skep_partition_escape(SkepArena *arena, const char *text)
{
    static const char special[] = "\"#%'*/:=?\\\x7f{[]^";
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const unsigned char *next = (const unsigned char *) text; *next != '\0'; next++) {
        if (*next < ' ' || strchr(special, *next) != NULL)
            g_string_append_printf(escaped, "%%%02X", *next);
        else
            g_string_append_c(escaped, (char) *next);
    }
    return skep_arena_strdup(arena, escaped->str);
}

/* Unlike in a URI, a percent sign that starts no escape stands for itself. */
char *skep_partition_unescape(SkepArena *arena, const char *text)
{
    char *plain = skep_arena_alloc(arena, strlen(text) + 1);
    size_t length = 0;
    while (*text != '\0') {
        if (text[0] == '%' && g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])) {
            plain[length++] =
                (char) (g_ascii_xdigit_value(text[1]) * 16 + g_ascii_xdigit_value(text[2]));
            text += 3;
        } else {
            plain[length++] = *text++;
        }
    }
    plain[length] = '\0';
    return plain;
}

bool skep_partition_value(SkepContext *context, const SkepField *column, const char *text,
                          SkepVector *value, GError **error)
{
    SkepArena *arena = context->arena;
    if (strcmp(text, SKEP_NULL_PARTITION) == 0 || column->type->id == SKEP_TYPE_NULL) {
        *value = skep_vector_null(arena, column->type);
        return true;
    }
    const SkepExpr *literal = NULL;
    if (column->type->id == SKEP_TYPE_STRING) {
        literal = skep_literal_bytes(arena, column->type, text, strlen(text));
    } else {
        const SkepExpr *cast = skep_cast_new_in_mode(
            context, SKEP_MODE_ANSI, skep_literal_text(arena, text), column->type, NULL);
        literal = cast == NULL ? NULL : skep_evaluate_constant(context, cast, NULL);
    }
    if (literal == NULL)
        return skep_fail(error, SKEP_ERROR_INVALID_PARTITION_VALUE,
                         "The partition value '%s' of the column %s is not a valid %s.", text,
                         skep_identifier_quote(arena, column->name),
                         skep_type_sql(arena, column->type));
    *value = *literal->value;
    value->lasting = true;
    return true;
}
