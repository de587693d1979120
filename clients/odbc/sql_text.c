/* sql_text.c - finds a statement's kind, its parameter markers and the row of an INSERT. */
#include "clients/odbc/sql_text.h"

#include "base/quotes.h"
#include "types/cursor.h"

typedef struct {
    const SkepCursor *items;
    size_t n;
} Tokens;

static const struct {
    const char *word;
    SkepOdbcSqlKind kind;
} first_words[] = {
    { "SELECT", SKEP_ODBC_SQL_QUERY },    { "WITH", SKEP_ODBC_SQL_QUERY },
    { "VALUES", SKEP_ODBC_SQL_QUERY },    { "FROM", SKEP_ODBC_SQL_QUERY },
    { "TABLE", SKEP_ODBC_SQL_QUERY },     { "(", SKEP_ODBC_SQL_QUERY },
    { "SHOW", SKEP_ODBC_SQL_REPORT },     { "DESC", SKEP_ODBC_SQL_REPORT },
    { "DESCRIBE", SKEP_ODBC_SQL_REPORT }, { "EXPLAIN", SKEP_ODBC_SQL_REPORT },
    { "LIST", SKEP_ODBC_SQL_REPORT },     { "SET", SKEP_ODBC_SQL_SETTING },
    { "RESET", SKEP_ODBC_SQL_SETTING },   { "USE", SKEP_ODBC_SQL_SETTING },
};

/* ODBC's '\' is a whole string, where Spark's would go on. */
static const char *skip_backslash_escape(const char *at, const char *end)
{
    static const char *const parts[] = { "{", "escape", "'\\'", "}" };
    SkepCursor cursor = { at, end };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        skep_cursor_skip_blanks(&cursor);
        if (!skep_cursor_take_word(&cursor, parts[i]))
            return at;
    }
    return cursor.next;
}

const char *skep_odbc_skip_opaque(const char *text, const char *at, const char *end)
{
    if (*at == '{')
        return skip_backslash_escape(at, end);
    if (at[0] == '$' && at[1] == '{') {
        const char *close = at + 1 + strcspn(at + 1, "}$ \t\n");
        return *close == '}' ? close + 1 : at;
    }
    return skep_end_of_quoted(text, at, end);
}

static bool is_in_word(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char) byte >= 0x80;
}

static GArray *tokenize(const char *text)
{
    GArray *tokens = g_array_new(false, false, sizeof(SkepCursor));
    const char *end = text + strlen(text);
    for (const char *at = text; at < end;) {
        SkepCursor token = { at, skep_odbc_skip_opaque(text, at, end) };
        bool is_comment = token.end > at && (*at == '-' || *at == '/');
        if (token.end == at) {
            token.end++;
            while (is_in_word(*at) && is_in_word(*token.end))
                token.end++;
        }
        if (!is_comment && !g_ascii_isspace(*at))
            g_array_append_val(tokens, token);
        at = token.end;
    }
    return tokens;
}

static bool is_at(Tokens tokens, size_t place, const char *word)
{
    return place < tokens.n && skep_cursor_is_word(tokens.items[place], word);
}

/* tokens.n if it is not there. */
static size_t find(Tokens tokens, size_t from, const char *word)
{
    while (from < tokens.n && !is_at(tokens, from, word))
        from++;
    return MIN(from, tokens.n);
}

/* WITH and FROM can lead to a write. */
static bool writes(Tokens tokens)
{
    for (size_t i = 0; i < tokens.n; i++) {
        if (is_at(tokens, i, "INSERT") &&
            (is_at(tokens, i + 1, "INTO") || is_at(tokens, i + 1, "OVERWRITE")))
            return true;
        if ((is_at(tokens, i, "MERGE") && is_at(tokens, i + 1, "INTO")) ||
            (is_at(tokens, i, "DELETE") && is_at(tokens, i + 1, "FROM")))
            return true;
        if (i > 0 && is_at(tokens, i - 1, ")") && is_at(tokens, i, "UPDATE"))
            return true;
    }
    return false;
}

static SkepOdbcSqlKind kind_of(Tokens tokens)
{
    for (size_t i = 0; i < G_N_ELEMENTS(first_words); i++) {
        if (is_at(tokens, 0, first_words[i].word))
            return first_words[i].kind != SKEP_ODBC_SQL_SETTING && writes(tokens)
                       ? SKEP_ODBC_SQL_CHANGE
                       : first_words[i].kind;
    }
    return SKEP_ODBC_SQL_CHANGE;
}

static char *text_of(Tokens tokens, size_t first, size_t last)
{
    return g_strndup(tokens.items[first].next, tokens.items[last].end - tokens.items[first].next);
}

/* INSERT INTO [TABLE] name [(columns)] VALUES (row). The row has no parentheses in it, and so no
 * subquery that could see the rows before it. */
static void find_inserted_row(SkepOdbcSql *sql, Tokens tokens)
{
    size_t first_name = is_at(tokens, 2, "TABLE") ? 3 : 2;
    size_t last_name = first_name;
    while (is_at(tokens, last_name + 1, "."))
        last_name += 2;
    bool has_columns = is_at(tokens, last_name + 1, "(");
    size_t values = (has_columns ? find(tokens, last_name, ")") : last_name) + 1;
    if (!is_at(tokens, 0, "INSERT") || !is_at(tokens, 1, "INTO") ||
        !is_at(tokens, values, "VALUES") || !is_at(tokens, values + 1, "(") ||
        find(tokens, values, ")") != tokens.n - 1 || find(tokens, 0, "?") < values)
        return;
    sql->row_start = tokens.items[values + 1].next - sql->text;
    for (size_t i = values + 2; i < tokens.n - 1; i += 2) {
        if (!is_at(tokens, i, "?") || (i < tokens.n - 2 && !is_at(tokens, i + 1, ",")))
            return;
    }
    g_autofree char *table = text_of(tokens, first_name, last_name);
    g_autofree char *columns =
        values > last_name + 3 ? text_of(tokens, last_name + 2, values - 2) : g_strdup("*");
    sql->target_query = g_strdup_printf("SELECT %s FROM %s LIMIT 0", columns, table);
}

SkepOdbcSql *skep_odbc_sql_new(const char *text)
{
    SkepOdbcSql *sql = g_new0(SkepOdbcSql, 1);
    sql->text = g_strdup(text);
    sql->markers = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) array = tokenize(sql->text);
    Tokens tokens = { (SkepCursor *) array->data, array->len };
    while (tokens.n > 0 && is_at(tokens, tokens.n - 1, ";"))
        tokens.n--;
    for (size_t i = find(tokens, 0, "?"); i < tokens.n; i = find(tokens, i + 1, "?")) {
        size_t offset = tokens.items[i].next - sql->text;
        g_array_append_val(sql->markers, offset);
    }
    sql->length = tokens.n > 0 ? tokens.items[tokens.n - 1].end - sql->text : 0;
    sql->kind = kind_of(tokens);
    sql->is_searched = is_at(tokens, 0, "UPDATE") || is_at(tokens, 0, "DELETE");
    find_inserted_row(sql, tokens);
    return sql;
}

void skep_odbc_sql_free(SkepOdbcSql *sql)
{
    g_free(sql->text);
    g_free(sql->target_query);
    g_array_unref(sql->markers);
    g_free(sql);
}

char *skep_odbc_sql_probe(const SkepOdbcSql *sql)
{
    if (sql->kind != SKEP_ODBC_SQL_QUERY)
        return sql->kind == SKEP_ODBC_SQL_REPORT && sql->markers->len == 0 ? g_strdup(sql->text)
                                                                           : NULL;
    g_autoptr(GArray) array = tokenize(sql->text);
    Tokens tokens = { (SkepCursor *) array->data, array->len };
    GString *probe = g_string_new("(");
    const char *copied_until = sql->text;
    for (size_t i = find(tokens, 0, "?"); i < tokens.n; i = find(tokens, i + 1, "?")) {
        bool is_count = is_at(tokens, i - 1, "LIMIT") || is_at(tokens, i - 1, "OFFSET");
        g_string_append_len(probe, copied_until, tokens.items[i].next - copied_until);
        g_string_append(probe, is_count ? " 0 " : " NULL ");
        copied_until = tokens.items[i].end;
    }
    g_string_append_len(probe, copied_until, sql->text + sql->length - copied_until);
    return g_string_free(g_string_append(probe, ") LIMIT 0"), false);
}
