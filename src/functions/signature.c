/* signature.c - reads an overload's signature, and says which types its parameters take. */
#include "functions/signature.h"

#include "types/decimal.h"

static const char *const type_words[] = {
    [SKEP_TYPE_NULL] = "VOID",
    [SKEP_TYPE_BOOLEAN] = "BOOLEAN",
    [SKEP_TYPE_TINYINT] = "TINYINT",
    [SKEP_TYPE_SMALLINT] = "SMALLINT",
    [SKEP_TYPE_INT] = "INT",
    [SKEP_TYPE_BIGINT] = "BIGINT",
    [SKEP_TYPE_DECIMAL] = "DECIMAL",
    [SKEP_TYPE_FLOAT] = "FLOAT",
    [SKEP_TYPE_DOUBLE] = "DOUBLE",
    [SKEP_TYPE_STRING] = "STRING",
    [SKEP_TYPE_BINARY] = "BINARY",
    [SKEP_TYPE_DATE] = "DATE",
    [SKEP_TYPE_TIMESTAMP] = "TIMESTAMP",
    [SKEP_TYPE_TIMESTAMP_NTZ] = "TIMESTAMP_NTZ",
    [SKEP_TYPE_TIME] = "TIME",
    [SKEP_TYPE_YEAR_MONTH] = "YEAR_MONTH",
    [SKEP_TYPE_DAY_TIME] = "DAY_TIME",
    [SKEP_TYPE_INTERVAL] = "INTERVAL",
    [SKEP_TYPE_VARIANT] = "VARIANT",
    [SKEP_TYPE_ARRAY] = "ARRAY",
    [SKEP_TYPE_MAP] = "MAP",
    [SKEP_TYPE_STRUCT] = "STRUCT",
    [SKEP_FAMILY_NUMERIC] = "NUMERIC",
    [SKEP_FAMILY_INTEGRAL] = "INTEGRAL",
    [SKEP_FAMILY_ANY] = "ANY",
    [SKEP_FAMILY_SAME] = "SAME",
    [SKEP_FAMILY_LAMBDA] = "LAMBDA",
};

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || text[length] == '_')
        length++;
    return length;
}

/* -1 if the text does not start with a type. */
static int read_type_word(const char **text)
{
    size_t length = word_length(*text);
    for (size_t i = 0; i < G_N_ELEMENTS(type_words); i++) {
        const char *word = type_words[i];
        if (word[0] == **text && strncmp(word, *text, length) == 0 && word[length] == '\0') {
            *text += length;
            return (int) i;
        }
    }
    return -1;
}

static bool skip(const char **text, const char *expected)
{
    size_t length = strlen(expected);
    if (strncmp(*text, expected, length) != 0)
        return false;
    *text += length;
    return true;
}

static const char *read_default(SkepArena *arena, const char **text)
{
    const char *start = *text;
    *text += *start == '\'' ? strcspn(start + 1, "'") + 2 : strcspn(start, ",)");
    return skep_arena_strndup(arena, start, (size_t) (*text - start));
}

static bool read_parameter(SkepArena *arena, const char **text, SkepParameter *parameter)
{
    *parameter = (SkepParameter){ .constant = skip(text, "const ") };
    parameter->name = skep_arena_strndup(arena, *text, word_length(*text));
    *text += word_length(*text);
    if (!skip(text, " "))
        return false;
    parameter->constant |= skip(text, "const ");

    const char *types = *text;
    do {
        int alternative = read_type_word(text);
        if (alternative < 0 || parameter->n_alternatives == SKEP_MAX_ALTERNATIVES)
            return false;
        parameter->alternatives[parameter->n_alternatives++] = (uint8_t) alternative;
    } while (skip(text, "|"));
    parameter->type_text = skep_arena_strndup(arena, types, (size_t) (*text - types));

    parameter->exact = skip(text, "!");
    parameter->optional = skip(text, "?");
    parameter->repeated = skip(text, "...");
    if (skip(text, " = "))
        parameter->default_text = read_default(arena, text);
    return true;
}

bool skep_signature_parse(SkepArena *arena, const char *text, SkepSignature *signature,
                          GError **error)
{
    *signature = (SkepSignature){ 0 };
    const char *next = text;
    bool well_formed = skip(&next, "(");
    while (well_formed && !skip(&next, ") -> ")) {
        size_t index = signature->n_parameters++;
        signature->parameters =
            skep_arena_grow_array(arena, signature->parameters, index, sizeof(SkepParameter));
        well_formed = (index == 0 || skip(&next, ", ")) &&
                      read_parameter(arena, &next, &signature->parameters[index]);
    }
    signature->result = next;
    return well_formed || skep_fail(error, SKEP_ERROR_INTERNAL_ERROR,
                                    "The signature %s is malformed at \"%s\".", text, next);
}

ptrdiff_t skep_signature_find(const SkepSignature *signature, const char *name)
{
    for (size_t i = 0; i < signature->n_parameters; i++) {
        if (skep_identifier_equal(signature->parameters[i].name, name))
            return (ptrdiff_t) i;
    }
    return -1;
}

const SkepType *skep_signature_result(SkepArena *arena, const SkepSignature *signature)
{
    const char *text = signature->result;
    bool is_array = skip(&text, "ARRAY<");
    int id = read_type_word(&text);
    if (id < 0 || id >= SKEP_TYPE_ARRAY)
        return NULL;
    return is_array ? skep_type_array(arena, skep_type(id), true) : skep_type(id);
}

const SkepExpr *skep_parameter_default(SkepArena *arena, const SkepParameter *parameter)
{
    const char *text = parameter->default_text;
    if (text[0] == '\'')
        return skep_literal_bytes(arena, skep_type(SKEP_TYPE_STRING), text + 1, strlen(text) - 2);
    if (g_str_equal(text, "NULL"))
        return skep_literal_null(arena, skep_type(SKEP_TYPE_NULL));
    if (g_ascii_isalpha(text[0]))
        return skep_literal_boolean(arena, g_str_equal(text, "true"));
    int64_t value = g_ascii_strtoll(text, NULL, 10);
    SkepTypeId id = value == (int32_t) value ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT;
    return skep_literal_integer(arena, skep_type(id), value);
}

static bool accepts(int alternative, const SkepType *type)
{
    switch (alternative) {
    case SKEP_FAMILY_NUMERIC:
        return skep_type_is_numeric(type);
    case SKEP_FAMILY_INTEGRAL:
        return skep_type_is_integral(type);
    default:
        return alternative >= SKEP_FAMILY_ANY || alternative == (int) type->id;
    }
}

/* What a bare NULL, or a string, becomes. */
static const SkepType *usual_type(SkepArena *arena, int alternative)
{
    const SkepType *null = skep_type(SKEP_TYPE_NULL);
    switch (alternative) {
    case SKEP_FAMILY_NUMERIC:
        return skep_type(SKEP_TYPE_DOUBLE);
    case SKEP_FAMILY_INTEGRAL:
        return skep_type(SKEP_TYPE_INT);
    case SKEP_TYPE_DECIMAL:
        return skep_type_decimal(SKEP_MAX_PRECISION, 18);
    case SKEP_TYPE_ARRAY:
        return skep_type_array(arena, null, true);
    case SKEP_TYPE_MAP:
        return skep_type_map(arena, null, null, true);
    case SKEP_TYPE_STRUCT:
        return skep_type_struct(arena, NULL, 0);
    default:
        return skep_type(alternative);
    }
}

static const SkepType *convert(const SkepContext *context, int alternative, const SkepType *given)
{
    if (alternative == SKEP_TYPE_DECIMAL && skep_type_is_numeric(given))
        return skep_decimal_for_type(given);
    if (alternative == SKEP_TYPE_DECIMAL || alternative == SKEP_FAMILY_NUMERIC)
        return given->id == SKEP_TYPE_STRING ? usual_type(context->arena, alternative) : NULL;
    if (alternative >= SKEP_TYPE_ARRAY)
        return NULL;
    const SkepType *wanted = skep_type(alternative);
    return skep_can_cast_implicitly(given, wanted, context->ansi) ? wanted : NULL;
}

const SkepType *skep_parameter_fit(const SkepContext *context, const SkepParameter *parameter,
                                   const SkepType *given)
{
    for (size_t i = 0; i < parameter->n_alternatives; i++) {
        if (accepts(parameter->alternatives[i], given))
            return given;
    }
    if (given->id == SKEP_TYPE_NULL)
        return usual_type(context->arena, parameter->alternatives[0]);
    for (size_t i = 0; !parameter->exact && i < parameter->n_alternatives; i++) {
        const SkepType *type = convert(context, parameter->alternatives[i], given);
        if (type != NULL)
            return type;
    }
    return NULL;
}
