/* quotes.c - finds the quotes and comments in SQL. */
#include "base/quotes.h"

static const char *end_of_quotes(const char *start, const char *end, bool has_escapes)
{
    for (const char *at = start + 1; at < end; at++) {
        if (*at == *start)
            return at + 1;
        at += has_escapes && *at == '\\' && at + 1 < end;
    }
    return end;
}

static const char *end_of_block_comment(const char *start, const char *end)
{
    size_t depth = 0;
    for (const char *at = start; at + 1 < end; at++) {
        if (at[0] == '/' && at[1] == '*') {
            depth++;
            at++;
        } else if (at[0] == '*' && at[1] == '/') {
            at++;
            if (--depth == 0)
                return at + 1;
        }
    }
    return end;
}

/* Where the word begins, if only spaces lie between it and `at`; otherwise NULL. */
static const char *word_before(const char *text, const char *at, const char *word)
{
    while (at > text && g_ascii_isspace(at[-1]))
        at--;
    size_t length = strlen(word);
    bool is_there =
        (size_t) (at - text) >= length && g_ascii_strncasecmp(at - length, word, length) == 0;
    return is_there ? at - length : NULL;
}

bool skep_is_escape_backslash(const char *text, const char *at, const char *end)
{
    if (end - at < 3 || memcmp(at, "'\\'", 3) != 0 || (end - at > 3 && at[3] == '\''))
        return false;
    const char *keyword = word_before(text, at, "ESCAPE");
    return keyword != NULL && word_before(text, keyword, "'") != NULL;
}

const char *skep_end_of_quoted(const char *text, const char *at, const char *end)
{
    if (*at == '\'' || *at == '"') {
        bool raw = at > text && g_ascii_tolower(at[-1]) == 'r' &&
                   (at - 1 == text || !g_ascii_isalnum(at[-2]));
        return end_of_quotes(at, end, !raw && !skep_is_escape_backslash(text, at, end));
    }
    if (*at == '`')
        return end_of_quotes(at, end, false);
    if (end - at >= 2 && at[0] == '/' && at[1] == '*')
        return end_of_block_comment(at, end);
    if (end - at >= 2 && at[0] == '-' && at[1] == '-') {
        const char *line_end = memchr(at, '\n', end - at);
        return line_end != NULL ? line_end : end;
    }
    return at;
}
