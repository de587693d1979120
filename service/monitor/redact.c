/* redact.c - hides what may be secret in a statement, which need not be one that parses. */
#include "service/monitor/redact.h"

#include "base/settings.h"
#include "parser/parser.h"

#define HIDDEN "***"

static bool has_url_with_password(const char *text)
{
    for (const char *url = strstr(text, "://"); url != NULL; url = strstr(url, "://")) {
        url += strlen("://");
        size_t length = strcspn(url, "@/'\"` \n");
        if (url[length] == '@' && memchr(url, ':', length) != NULL)
            return true;
    }
    return false;
}

bool skep_text_may_hold_secret(const char *text)
{
    return skep_setting_is_secret(text) || strcasestr(text, "aes_") != NULL ||
           has_url_with_password(text);
}

/* Just past the closing quote, or at the end of a text that has none. */
static const char *skip_quoted(const char *start, bool has_escapes)
{
    const char *at = start + 1;
    while (*at != '\0' && *at != *start)
        at += has_escapes && at[0] == '\\' && at[1] != '\0' ? 2 : 1;
    return *at != '\0' ? at + 1 : at;
}

static bool is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static bool ends_in_raw_prefix(const GString *text)
{
    return text->len > 0 && g_ascii_tolower(text->str[text->len - 1]) == 'r' &&
           (text->len == 1 || !is_word_character(text->str[text->len - 2]));
}

static const char *take_quoted(GString *shown, const char *start)
{
    bool is_name = *start == '`';
    const char *end = skip_quoted(start, !is_name && !ends_in_raw_prefix(shown));
    if (is_name && memchr(start, '@', end - start) == NULL)
        g_string_append_len(shown, start, end - start);
    else
        g_string_append_printf(shown, "%c" HIDDEN "%c", *start, *start);
    return end;
}

static char *hide_values(const char *text)
{
    const char *end = text + strlen(text);
    const char *at = text + skep_skip_comments(text, end - text);
    bool is_set = g_ascii_strncasecmp(at, "SET", 3) == 0;
    GString *shown = g_string_new(NULL);
    while (at < end) {
        size_t n_skipped = skep_skip_comments(at, end - at);
        if (n_skipped > 0) {
            g_string_append_c(shown, memchr(at, '\n', n_skipped) != NULL ? '\n' : ' ');
            at += n_skipped;
        } else if (g_str_has_prefix(at, "/*") && at[2] != '+') {
            at = end; /* a comment that is not closed */
        } else if (strchr("'\"`", *at) != NULL) {
            at = take_quoted(shown, at);
        } else if ((is_set && *at == '=') || g_str_has_prefix(at, "://")) {
            g_string_append_printf(shown, "%c" HIDDEN, *at);
            at = is_set ? end : at + strcspn(at, " \t\n");
        } else {
            g_string_append_c(shown, *at++);
        }
    }
    return g_string_free(shown, false);
}

char *skep_redact_statement(const char *text)
{
    g_autofree char *hidden = skep_text_may_hold_secret(text) ? hide_values(text) : NULL;
    return g_utf8_make_valid(hidden != NULL ? hidden : text, -1);
}
