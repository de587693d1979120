/* escapes.c - ODBC's {escape sequences} as Spark's SQL.
 *
 * It runs after the parameters have been written in, so it may reorder a function's arguments.
 * Braces that begin no escape stay as they are. */
#include "clients/odbc/sql_text.h"

#include "clients/odbc/types.h"
#include "types/cursor.h"

#define MAX_DEPTH 200
/* A function that repeats an argument can grow exponentially when it is nested. */
#define MAX_LENGTH ((size_t) 256 << 20)

typedef struct {
    SQLHANDLE handle;
    const char *text;
    SkepCursor cursor;
    int depth;
} Translation;

/* The functions that Spark spells otherwise, or that mean something else there. Others pass as they
 * are. #1 is the first argument. One with an optional argument has two rows. */
static const struct {
    const char *name;
    guint n_arguments;
    const char *replacement;
} functions[] = {
    { "CONVERT", 2, "CAST(#1 AS #2)" },
    { "CURDATE", 0, "current_date()" },
    { "CURRENT_TIMESTAMP", 0, "current_timestamp()" },
    { "CURRENT_TIMESTAMP", 1,
      "timestamp_micros(bigint(floor(unix_micros(current_timestamp()), (#1) - 6)))" },
    { "CURTIME", 0, "current_time()" },
    { "DATABASE", 0, "current_database()" },
    { "DAYNAME", 1, "date_format(#1, 'EEEE')" },
    { "INSERT", 4, "overlay(#1 PLACING #4 FROM #2 FOR #3)" },
    { "LENGTH", 1, "length(rtrim(#1))" },
    { "MONTHNAME", 1, "date_format(#1, 'MMMM')" },
    { "TRUNCATE", 2, "if((#1) < 0, ceil(#1, #2), floor(#1, #2))" },
    { "USER", 0, "current_user()" },
    { "WEEK", 1, "weekofyear(#1)" },
};

static const struct {
    const char *odbc, *spark;
} keywords[] = {
    { "d", "DATE " }, { "t", "TIME " },        { "ts", "TIMESTAMP " },
    { "oj", "" },     { "escape", "ESCAPE " }, { "interval", "INTERVAL " },
};

static const struct {
    const char *name;
    SQLSMALLINT id;
} convert_targets[] = {
    { "SQL_BIGINT", SQL_BIGINT },
    { "SQL_BINARY", SQL_BINARY },
    { "SQL_BIT", SQL_BIT },
    { "SQL_CHAR", SQL_CHAR },
    { "SQL_DATE", SQL_DATE },
    { "SQL_DOUBLE", SQL_DOUBLE },
    { "SQL_FLOAT", SQL_FLOAT },
    { "SQL_INTEGER", SQL_INTEGER },
    { "SQL_LONGVARBINARY", SQL_LONGVARBINARY },
    { "SQL_LONGVARCHAR", SQL_LONGVARCHAR },
    { "SQL_REAL", SQL_REAL },
    { "SQL_SMALLINT", SQL_SMALLINT },
    { "SQL_TIMESTAMP", SQL_TIMESTAMP },
    { "SQL_TINYINT", SQL_TINYINT },
    { "SQL_TYPE_DATE", SQL_TYPE_DATE },
    { "SQL_TYPE_TIMESTAMP", SQL_TYPE_TIMESTAMP },
    { "SQL_VARBINARY", SQL_VARBINARY },
    { "SQL_VARCHAR", SQL_VARCHAR },
    { "SQL_WCHAR", SQL_WCHAR },
    { "SQL_WLONGVARCHAR", SQL_WLONGVARCHAR },
    { "SQL_WVARCHAR", SQL_WVARCHAR },
};

static bool translate_until(Translation *translation, const char *stops, GString *output);

static bool fail(Translation *translation, const char *state, const char *message)
{
    skep_odbc_report(translation->handle, state, "%s", message);
    return false;
}

static SkepCursor take_word(SkepCursor *cursor)
{
    skep_cursor_skip_blanks(cursor);
    SkepCursor word = *cursor;
    while (g_ascii_isalnum(skep_cursor_peek(cursor)) || skep_cursor_peek(cursor) == '_')
        cursor->next++;
    word.end = cursor->next;
    skep_cursor_skip_blanks(cursor);
    return word;
}

static bool expect(Translation *translation, char closer)
{
    return skep_cursor_take(&translation->cursor, closer) ||
           fail(translation, "42000", "An escape sequence is not closed.");
}

static bool take_arguments(Translation *translation, GPtrArray *arguments)
{
    skep_cursor_skip_blanks(&translation->cursor);
    if (skep_cursor_take(&translation->cursor, ')'))
        return true;
    do {
        g_autoptr(GString) argument = g_string_new(NULL);
        if (!translate_until(translation, ",)", argument))
            return false;
        g_ptr_array_add(arguments, g_strchug(g_string_free(g_steal_pointer(&argument), false)));
    } while (skep_cursor_take(&translation->cursor, ','));
    return expect(translation, ')');
}

static bool rename_type(Translation *translation, char **argument)
{
    for (size_t i = 0; i < G_N_ELEMENTS(convert_targets); i++) {
        if (g_ascii_strcasecmp(g_strchomp(*argument), convert_targets[i].name) == 0) {
            g_free(*argument);
            *argument = g_strdup(skep_odbc_sql_type(convert_targets[i].id)->name);
            return true;
        }
    }
    skep_odbc_report(translation->handle, "HYC00", "CONVERT to %s is not supported. Use CAST.",
                     *argument);
    return false;
}

static bool translate_call(Translation *translation, size_t function, GString *output)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    if (skep_cursor_take(&translation->cursor, '(') && !take_arguments(translation, arguments))
        return false;
    if (arguments->len != functions[function].n_arguments &&
        function + 1 < G_N_ELEMENTS(functions) &&
        strcmp(functions[function + 1].name, functions[function].name) == 0)
        function++;
    if (arguments->len != functions[function].n_arguments) {
        skep_odbc_report(translation->handle, "42000", "{fn %s} takes %u arguments.",
                         functions[function].name, functions[function].n_arguments);
        return false;
    }
    if (strcmp(functions[function].name, "CONVERT") == 0 &&
        !rename_type(translation, (char **) &arguments->pdata[1]))
        return false;
    for (const char *at = functions[function].replacement; *at != '\0'; at++) {
        if (*at == '#')
            g_string_append(output, arguments->pdata[*++at - '1']);
        else
            g_string_append_c(output, *at);
        if (output->len > MAX_LENGTH)
            return fail(translation, "54000",
                        "Its escape sequences make the statement longer than 256 MB.");
    }
    return true;
}

/* It may leave the rest of the call to be copied. */
static bool translate_function(Translation *translation, GString *output)
{
    SkepCursor *cursor = &translation->cursor;
    SkepCursor start = *cursor;
    SkepCursor name = take_word(cursor);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (skep_cursor_is_word(name, functions[i].name))
            return translate_call(translation, i, output);
    }
    bool has_arguments = skep_cursor_take(cursor, '(');
    skep_cursor_skip_blanks(cursor);
    if (!has_arguments || !skep_cursor_take_word(cursor, "SQL_TSI_")) {
        *cursor = start;
        return true;
    }
    g_string_append_len(output, name.next, (gssize) skep_cursor_left(&name));
    g_string_append_c(output, '(');
    return true;
}

static bool translate_rest(Translation *translation, GString *output)
{
    if (!translate_until(translation, "}", output))
        return false;
    g_string_append_c(output, ' ');
    return expect(translation, '}');
}

/* The cursor is after the brace. */
static bool translate_escape(Translation *translation, GString *output)
{
    SkepCursor start = translation->cursor;
    SkepCursor word = take_word(&translation->cursor);
    if (skep_cursor_is_word(word, "fn"))
        return translate_function(translation, g_string_append_c(output, ' ')) &&
               translate_rest(translation, output);
    if (skep_cursor_is_word(word, "call") || skep_cursor_is_word(word, "guid"))
        return fail(translation, "HYC00",
                    "The escape sequences {call} and {guid} are not supported.");
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (skep_cursor_is_word(word, keywords[i].odbc))
            return translate_rest(
                translation, g_string_append(g_string_append_c(output, ' '), keywords[i].spark));
    }
    translation->cursor = start;
    g_string_append_c(output, '{');
    return true;
}

/* Stops at the end, or at one of `stops` that closes nothing opened here. */
static bool translate_until(Translation *translation, const char *stops, GString *output)
{
    if (++translation->depth > MAX_DEPTH)
        return fail(translation, "54001", "Escape sequences are nested too deeply.");
    SkepCursor *cursor = &translation->cursor;
    size_t n_open = 0;
    while (!skep_cursor_at_end(cursor) && (n_open > 0 || strchr(stops, *cursor->next) == NULL)) {
        const char *at = cursor->next;
        cursor->next = MAX(skep_odbc_skip_opaque(translation->text, at, cursor->end), at + 1);
        if (*at != '{')
            g_string_append_len(output, at, cursor->next - at);
        else if (cursor->next > at + 1)
            g_string_append(output, " ESCAPE r'\\' ");
        else if (!translate_escape(translation, output))
            return false;
        n_open += *at == '(';
        n_open -= *at == ')' && n_open > 0;
    }
    translation->depth--;
    return true;
}

char *skep_odbc_translate_escapes(SQLHANDLE handle, const char *text)
{
    if (strchr(text, '{') == NULL)
        return g_strdup(text);
    Translation translation = { handle, text, skep_cursor(text, strlen(text)) };
    GString *output = g_string_new(NULL);
    return g_string_free(output, !translate_until(&translation, "", output));
}
