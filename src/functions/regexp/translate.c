/* translate.c - Java's pattern syntax to PCRE2's.
 *
 * They differ in \u, in the names of properties, in some flags, and in character classes, which
 * Java can nest and intersect. PCRE2's verbs, which could lift its limits, are refused. */
#include "functions/regexp/regex.h"

typedef struct {
    const char *next, *end;
    SkepSlice pattern;
    bool wants_unicode_classes;
} Reader;

static const struct {
    const char *java;
    const char *pcre; /* in lower case for a POSIX class */
} properties[] = {
    { "Lower", "lower" },        { "Upper", "upper" },      { "ASCII", "ascii" },
    { "Alpha", "alpha" },        { "Digit", "digit" },      { "Alnum", "alnum" },
    { "Punct", "punct" },        { "Graph", "graph" },      { "Print", "print" },
    { "Blank", "blank" },        { "Cntrl", "cntrl" },      { "XDigit", "xdigit" },
    { "Space", "space" },        { "javaLowerCase", "Ll" }, { "javaUpperCase", "Lu" },
    { "javaLetter", "L" },       { "javaDigit", "Nd" },     { "javaLetterOrDigit", "Xan" },
    { "javaWhitespace", "Xsp" }, { "IsLetter", "L" },       { "IsDigit", "Nd" },
    { "IsPunctuation", "P" },    { "IsControl", "Cc" },     { "InBasicLatin", "ascii" },
};

static bool skip(Reader *reader, const char *text)
{
    size_t length = strlen(text);
    bool found =
        length <= (size_t) (reader->end - reader->next) && memcmp(reader->next, text, length) == 0;
    reader->next += found ? length : 0;
    return found;
}

static bool fail_pattern(const Reader *reader, const char *reason, GError **error)
{
    return skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__PATTERN,
                     "The regular expression '%.*s' is not valid: %s.",
                     skep_slice_shown(reader->pattern), reader->pattern.bytes, reason);
}

static void translate_property(Reader *reader, GString *out, bool negated, bool in_class)
{
    const char *start = reader->next;
    while (reader->next < reader->end && *reader->next != '}')
        reader->next++;
    g_autofree char *written = g_strndup(start, reader->next - start);
    const char *name = strchr(written, '=') != NULL ? strchr(written, '=') + 1 : written;
    const char *closing = skip(reader, "}") ? "}" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        if (strcmp(written, properties[i].java) == 0)
            name = properties[i].pcre;
    }
    if (name == written && g_str_has_prefix(name, "Is"))
        name += 2;
    if (name != written && g_ascii_islower(name[0]) && strchr(written, '=') == NULL)
        g_string_append_printf(out, in_class ? "[:%s%s:]" : "[[:%s%s:]]", negated ? "^" : "", name);
    else
        g_string_append_printf(out, "\\%c{%s%s", negated ? 'P' : 'p', name, closing);
}

static int32_t read_code_unit(Reader *reader)
{
    int32_t unit = 0;
    for (int i = 0; i < 4; i++) {
        if (reader->next == reader->end || !g_ascii_isxdigit(*reader->next))
            return -1;
        unit = 16 * unit + g_ascii_xdigit_value(*reader->next++);
    }
    return unit;
}

static void translate_code(Reader *reader, GString *out)
{
    int32_t code = read_code_unit(reader);
    if (code >> 10 == 0xd800 >> 10 && skip(reader, "\\u"))
        code = 0x10000 + ((code & 0x3ff) << 10) + (read_code_unit(reader) & 0x3ff);
    g_string_append_printf(out, "\\x{%x}", (unsigned) code);
}

/* After the backslash. */
static void translate_escape(Reader *reader, GString *out, bool in_class)
{
    const char *start = reader->next - 1;
    if (skip(reader, "u")) {
        translate_code(reader, out);
    } else if (skip(reader, "p{") || skip(reader, "P{")) {
        translate_property(reader, out, start[1] == 'P', in_class);
    } else if (!in_class && (skip(reader, "b") || skip(reader, "B"))) {
        /* Java 17 counts every letter to a word here, though not for \w. */
        const char *word = "[\\p{L}\\p{Nd}_]";
        g_string_append_printf(
            out, start[1] == 'b' ? "(?(?<=%s)(?!%s)|(?=%s))" : "(?(?<=%s)(?=%s)|(?!%s))", word,
            word, word);
    } else if (skip(reader, "0")) {
        g_string_append(out, "\\o{");
        for (int i = 0; i < 3 && reader->next < reader->end && (*reader->next & ~7) == '0'; i++)
            g_string_append_c(out, *reader->next++);
        g_string_append_c(out, '}');
    } else {
        bool quotes = skip(reader, "Q");
        while (quotes && reader->next < reader->end && !skip(reader, "\\E"))
            reader->next++;
        reader->next += !quotes && reader->next < reader->end;
        g_string_append_len(out, start, reader->next - start);
    }
}

static bool translate_class(Reader *reader, GString *out, GError **error);

/* Up to && or ]. Nested classes go to `out`, each with a | after it, and the rest to `members`. */
static bool translate_union(Reader *reader, GString *out, GString *members, bool is_first,
                            GError **error)
{
    for (; reader->next < reader->end; is_first = false) {
        if ((*reader->next == ']' && !is_first) ||
            (*reader->next == '&' && reader->next + 1 < reader->end && reader->next[1] == '&'))
            return true;
        char byte = *reader->next++;
        if (byte == '[') {
            if (!translate_class(reader, out, error))
                return false;
            g_string_append_c(out, '|');
        } else if (byte == '\\') {
            translate_escape(reader, members, true);
        } else {
            /* PCRE2 would take a hyphen after \w for a range, and [:a:] for a POSIX class. */
            bool after_set = members->len >= 2 && members->str[members->len - 2] == '\\' &&
                             strchr("dDwWsShHvV", members->str[members->len - 1]) != NULL;
            if ((byte == '-' && after_set) || (byte != '\0' && strchr("]^:.=", byte) != NULL))
                g_string_append_c(members, '\\');
            g_string_append_c(members, byte);
        }
    }
    return fail_pattern(reader, "a character class is not closed", error);
}

/* After the bracket. [a[b]&&[^c]] becomes (?:(?=[b]|[a])(?=[^c])(?s:.)). */
static bool translate_class(Reader *reader, GString *out, GError **error)
{
    if (!skep_check_stack(error))
        return false;
    bool negated = skip(reader, "^");
    g_autoptr(GString) tests = g_string_new(NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    do {
        size_t start = tests->len;
        g_string_append(tests, "(?=");
        if (!translate_union(reader, tests, g_string_truncate(members, 0), start == 0, error))
            return false;
        if (tests->len == strlen("(?=") && skip(reader, "]")) {
            g_string_append_printf(out, "[%s%s]", negated ? "^" : "", members->str);
            return true;
        }
        g_string_append_printf(tests, members->len > 0 ? "[%s])" : "%s(?!))", members->str);
    } while (skip(reader, "&&"));
    skip(reader, "]");
    g_string_append_printf(out, negated ? "(?:(?!%s)(?s:.))" : "(?:%s(?s:.))", tests->str);
    return true;
}

/* After "(?". PCRE2 always folds case by Unicode, and has no d or u; its U means something else. */
static void translate_flags(Reader *reader, GString *out)
{
    g_string_append(out, "(?");
    for (; reader->next < reader->end && *reader->next != '\0' && strchr("idmsuxU-", *reader->next);
         reader->next++) {
        reader->wants_unicode_classes |= *reader->next == 'U';
        if (strchr("duU", *reader->next) == NULL)
            g_string_append_c(out, *reader->next);
    }
}

bool skep_translate_pattern(GString *translated, SkepSlice pattern, GError **error)
{
    Reader reader = { pattern.bytes, pattern.bytes + pattern.length, pattern, false };
    while (reader.next < reader.end) {
        if (skip(&reader, "(*"))
            return fail_pattern(&reader, "a * has nothing to repeat", error);
        if (skip(&reader, "\\"))
            translate_escape(&reader, translated, false);
        else if (skip(&reader, "(?"))
            translate_flags(&reader, translated);
        else if (!skip(&reader, "["))
            g_string_append_c(translated, *reader.next++);
        else if (!translate_class(&reader, translated, error))
            return false;
    }
    if (reader.wants_unicode_classes)
        g_string_prepend(translated, "(*UCP)");
    return true;
}
