/* lexer.c - splits a statement into tokens, and pairs its parentheses for the grammar. */
#include "parser/lexer.h"

#include "base/quotes.h"
#include "parser/parser.h"

#define TOKENS_PER_CHECK 65536 /* their list can be many times larger than the text */

typedef struct {
    const char *sql;
    size_t length;
    SkepLexerOptions options;
    bool in_hint;
} Lexer;

static char byte_at(const Lexer *lexer, size_t at)
{
    return at < lexer->length ? lexer->sql[at] : '\0';
}

static bool has_text(const Lexer *lexer, size_t at, const char *text)
{
    size_t length = strlen(text);
    return length <= lexer->length - at && memcmp(lexer->sql + at, text, length) == 0;
}

/* Text pasted from documents brings no-break and other wide spaces, which Spark takes too. */
static size_t space_length(const Lexer *lexer, size_t at)
{
    const char *text = lexer->sql + at;
    if ((unsigned char) *text < 0x80)
        return g_ascii_isspace(*text) || *text == '\v';
    gunichar character = g_utf8_get_char_validated(text, MIN(lexer->length - at, 4));
    bool is_space = character == 0xfeff || (character < 0x10000 && g_unichar_isspace(character));
    return is_space ? (size_t) (g_utf8_next_char(text) - text) : 0;
}

static bool is_word_byte(const Lexer *lexer, size_t at)
{
    char byte = byte_at(lexer, at);
    if ((unsigned char) byte >= 0x80)
        return space_length(lexer, at) == 0;
    return g_ascii_isalnum(byte) || byte == '_';
}

static size_t line_comment_end(const Lexer *lexer, size_t at)
{
    while (at < lexer->length && lexer->sql[at] != '\n' && lexer->sql[at] != '\r')
        at += has_text(lexer, at, "\\\n") ? 2 : 1;
    return at;
}

/* 0 if it is not closed. Comments nest, but a hint inside one does not count. */
static size_t bracketed_comment_end(const Lexer *lexer, size_t at)
{
    size_t depth = 1;
    for (at += 2; at < lexer->length; at++) {
        if (has_text(lexer, at, "*/")) {
            at++;
            if (--depth == 0)
                return at + 1;
        } else if (has_text(lexer, at, "/*") && byte_at(lexer, at + 2) != '+') {
            at++;
            depth++;
        }
    }
    return 0;
}

/* Stops at a comment that is not closed. */
static size_t skip_blanks(const Lexer *lexer, size_t at, bool hint_allowed)
{
    while (at < lexer->length) {
        size_t end = at + space_length(lexer, at);
        if (has_text(lexer, at, "--"))
            end = line_comment_end(lexer, at);
        else if (has_text(lexer, at, "/*") && !(hint_allowed && byte_at(lexer, at + 2) == '+'))
            end = bracketed_comment_end(lexer, at);
        if (end <= at)
            break;
        at = end;
    }
    return at;
}

size_t skep_skip_comments(const char *sql, size_t length)
{
    return skip_blanks(&(Lexer){ .sql = sql, .length = length }, 0, false);
}

static size_t digits_end(const Lexer *lexer, size_t at)
{
    while (g_ascii_isdigit(byte_at(lexer, at)))
        at++;
    return at;
}

static size_t word_end(const Lexer *lexer, size_t at)
{
    while (is_word_byte(lexer, at))
        at++;
    return at;
}

/* 0 if no number starts here: 1st is a name, and so is the 2b of t.2b. */
static size_t number_end(const Lexer *lexer, size_t start)
{
    size_t whole_end = digits_end(lexer, start);
    size_t end = whole_end;
    if (byte_at(lexer, end) == '.' && (end > start || g_ascii_isdigit(byte_at(lexer, end + 1))))
        end = digits_end(lexer, end + 1);
    if (end == start)
        return 0;
    bool has_point = end > whole_end;
    if (g_ascii_toupper(byte_at(lexer, end)) == 'E') {
        char sign = byte_at(lexer, end + 1);
        size_t exponent = end + 1 + (sign == '+' || sign == '-');
        if (g_ascii_isdigit(byte_at(lexer, exponent)))
            end = digits_end(lexer, exponent);
    }
    char suffix = g_ascii_toupper(byte_at(lexer, end));
    if (suffix == 'B' && g_ascii_toupper(byte_at(lexer, end + 1)) == 'D')
        end += 2;
    else if (suffix != '\0' && strchr(end == whole_end ? "LSYDF" : "DF", suffix) != NULL)
        end++;
    if (!is_word_byte(lexer, end))
        return end;
    return has_point && whole_end > start ? whole_end : 0;
}

/* 0 if the quote is not closed. */
static size_t quoted_end(const Lexer *lexer, size_t start, bool backslashes, bool doubling)
{
    char quote = lexer->sql[start];
    for (size_t at = start + 1; at < lexer->length; at++) {
        if (lexer->sql[at] == quote && !(doubling && byte_at(lexer, at + 1) == quote))
            return at + 1;
        if (lexer->sql[at] == quote || (backslashes && lexer->sql[at] == '\\'))
            at++;
    }
    return 0;
}

static size_t symbol_end(Lexer *lexer, size_t at)
{
    static const char *const symbols[] = { "<=>", "<>", "<=", "<<", ">=", "==", "=>",
                                           "!=",  "!>", "!<", "||", "|>", "::", "->" };
    if (has_text(lexer, at, "/*+")) {
        lexer->in_hint = true;
        return at + 3;
    }
    if (lexer->in_hint && has_text(lexer, at, "*/")) {
        lexer->in_hint = false;
        return at + 2;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (symbols[i][0] == lexer->sql[at] && has_text(lexer, at, symbols[i]))
            return at + strlen(symbols[i]);
    }
    return at + 1;
}

/* Its span is empty or reversed if it is a quote that is never closed. */
static SkepToken read_token(Lexer *lexer, size_t at)
{
    char first = lexer->sql[at];
    char second = byte_at(lexer, at + 1);
    SkepToken token = { .span.start = at, .kind = SKEP_TOKEN_STRING };
    if (first == '`' || (first == '"' && lexer->options.double_quoted_names)) {
        token.kind = SKEP_TOKEN_QUOTED_NAME;
        token.span.end = quoted_end(lexer, at, false, true);
    } else if (first == '\'' &&
               skep_is_escape_backslash(lexer->sql, lexer->sql + at, lexer->sql + lexer->length)) {
        token.span.end = at + strlen("'\\'");
    } else if (first == '\'' || first == '"') {
        token.span.end = quoted_end(lexer, at, true, !lexer->options.adjacent_quotes_split);
    } else if ((first == 'r' || first == 'R') && (second == '\'' || second == '"')) {
        token.span.end = quoted_end(lexer, at + 1, false, false);
    } else if ((token.span.end = number_end(lexer, at)) != 0) {
        token.kind = SKEP_TOKEN_NUMBER;
    } else {
        bool is_word = is_word_byte(lexer, at);
        token.kind = is_word ? SKEP_TOKEN_WORD : SKEP_TOKEN_SYMBOL;
        token.span.end = is_word ? word_end(lexer, at) : symbol_end(lexer, at);
        token.initial = g_ascii_toupper(first);
    }
    return token;
}

static bool may_precede_hint(const Lexer *lexer, const SkepToken *token)
{
    const char *text = lexer->sql + token->span.start;
    size_t length = token->span.end - token->span.start;
    if (token->initial == '*')
        return length == 2;
    return length == 6 && g_ascii_strncasecmp(text, "SELECT", length) == 0;
}

/* While a parenthesis is open, its `closing` links to the one around it. */
static void pair_parentheses(SkepTokenList *tokens)
{
    uint32_t open = UINT32_MAX;
    for (uint32_t i = 0; i < tokens->n; i++) {
        SkepToken *token = &tokens->items[i];
        if (token->initial == '(') {
            token->closing = open;
            open = i;
        }
        while (open != UINT32_MAX && (token->initial == ')' || token->kind == SKEP_TOKEN_END)) {
            uint32_t outer = tokens->items[open].closing;
            tokens->items[open].closing = i;
            open = outer;
            if (token->initial == ')')
                break;
        }
    }
}

static void add_token(SkepArena *arena, SkepTokenList *tokens, SkepToken token)
{
    tokens->items = skep_arena_grow_array(arena, tokens->items, tokens->n, sizeof token);
    tokens->items[tokens->n++] = token;
}

bool skep_tokenize(SkepArena *arena, const char *sql, size_t length, SkepLexerOptions options,
                   SkepTokenList *tokens, GError **error)
{
    if (length > SKEP_MAX_STATEMENT_BYTES)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED, "A statement may have at most %d MB.",
                         SKEP_MAX_STATEMENT_BYTES >> 20);
    Lexer lexer = { .sql = sql, .length = length, .options = options };
    *tokens = (SkepTokenList){ 0 };
    bool hint_allowed = false;
    size_t n_before_semicolons = 0;
    for (size_t at = 0; (at = skip_blanks(&lexer, at, hint_allowed)) < length;) {
        SkepSpan here = { at, at + 1 };
        if (has_text(&lexer, at, "/*") && !(hint_allowed && byte_at(&lexer, at + 2) == '+'))
            return skep_fail_at(error, SKEP_ERROR_UNCLOSED_BRACKETED_COMMENT, here,
                                "This comment is never closed. End it with */.");
        SkepToken token = read_token(&lexer, at);
        if (token.span.end <= at)
            return skep_fail_at(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, here,
                                "Syntax error: this quote is never closed.");
        add_token(arena, tokens, token);
        if (tokens->n % TOKENS_PER_CHECK == 0 && arena->memory != NULL &&
            !skep_memory_check(arena->memory, error))
            return false;
        if (token.initial != ';')
            n_before_semicolons = tokens->n;
        hint_allowed = may_precede_hint(&lexer, &token);
        at = token.span.end;
    }
    add_token(arena, tokens, (SkepToken){ 0 });
    tokens->n = n_before_semicolons + 1;
    uint32_t end = tokens->n == 1 ? 0 : tokens->items[tokens->n - 2].span.end;
    tokens->items[tokens->n - 1] = (SkepToken){ .span = { end, end } };
    pair_parentheses(tokens);
    return true;
}
