/* url.c - the parts of a URL, by the rules of Java's URI, and the encoding of HTML forms. */
#include "functions/string/characters.h"

typedef enum {
    PROTOCOL,
    AUTHORITY,
    USERINFO,
    HOST,
    PATH,
    QUERY,
    FILE_PART,
    REF,
    N_PARTS,
} Part;

static const char *const part_names[N_PARTS] = { "PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                                 "PATH",     "QUERY",     "FILE",     "REF" };

static bool is_one_of(char byte, const char *set)
{
    return byte != '\0' && strchr(set, byte) != NULL;
}

/* Takes from `rest` what comes before the first of `stops`. */
static SkepSlice take_until(SkepSlice *rest, const char *stops)
{
    SkepSlice head = skep_slice_between(*rest, 0, 0);
    while (head.length < rest->length && !is_one_of(rest->bytes[head.length], stops))
        head.length++;
    *rest = skep_slice_from(*rest, head.length);
    return head;
}

static bool skip(SkepSlice *rest, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = rest->length >= length && memcmp(rest->bytes, prefix, length) == 0;
    *rest = skep_slice_from(*rest, found ? length : 0);
    return found;
}

static bool is_made_of(SkepSlice text, const char *marks)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!g_ascii_isalnum(text.bytes[i]) && !is_one_of(text.bytes[i], marks))
            return false;
    }
    return text.length > 0;
}

static bool has_escape_at(SkepSlice text, size_t percent)
{
    return percent + 2 < text.length && g_ascii_isxdigit(text.bytes[percent + 1]) &&
           g_ascii_isxdigit(text.bytes[percent + 2]);
}

static bool is_legal(SkepSlice text, const char *also_forbidden)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.bytes[i];
        if (byte <= ' ' || byte == 0x7f || (byte == '%' && !has_escape_at(text, i)))
            return false;
        if (!g_ascii_isalnum(byte) &&
            (is_one_of((char) byte, "\"<>\\^`{|}#") || is_one_of((char) byte, also_forbidden)))
            return false;
    }
    return true;
}

/* Labels of letters, digits and inner hyphens. The last of several starts with a letter, unless
 * they are the four numbers of an address. */
static bool is_host_name(SkepSlice name)
{
    size_t n_labels = 0;
    bool numeric = true;
    SkepSlice label;
    do {
        label = take_until(&name, ".");
        if (!is_made_of(label, "-") || label.bytes[0] == '-' ||
            label.bytes[label.length - 1] == '-')
            return false;
        for (size_t i = 0; i < label.length; i++)
            numeric &= g_ascii_isdigit(label.bytes[i]);
        n_labels++;
    } while (skip(&name, ".") && name.length > 0);
    return n_labels == 1 || g_ascii_isalpha(label.bytes[0]) || (numeric && n_labels == 4);
}

/* An authority that is no [user@]host[:port] is legal, but has neither part. */
static void split_authority(SkepSlice *parts)
{
    SkepSlice rest = parts[AUTHORITY];
    SkepSlice user = take_until(&rest, "@");
    if (!skip(&rest, "@")) {
        rest = user;
        user.bytes = NULL;
    }
    bool bracketed = rest.length > 0 && rest.bytes[0] == '[';
    SkepSlice host = take_until(&rest, bracketed ? "]" : ":");
    host.length += bracketed && skip(&rest, "]");
    if (skip(&rest, ":")) {
        while (rest.length > 0 && g_ascii_isdigit(rest.bytes[0]))
            rest = skep_slice_from(rest, 1);
    }
    if (rest.length == 0 && (bracketed || is_host_name(host))) {
        parts[USERINFO] = user;
        parts[HOST] = host;
    }
}

static bool split_hierarchy(SkepSlice rest, SkepSlice *parts)
{
    if (skip(&rest, "//")) {
        SkepSlice authority = take_until(&rest, "/?");
        if (authority.length == 0 && rest.length == 0)
            return false;
        if (authority.length > 0) {
            parts[AUTHORITY] = authority;
            split_authority(parts);
        }
    }
    parts[FILE_PART] = rest;
    parts[PATH] = take_until(&rest, "?");
    if (skip(&rest, "?"))
        parts[QUERY] = rest;
    return is_legal(parts[PATH], "[]");
}

/* A part that is absent has no bytes. */
static bool split_url(SkepSlice url, SkepSlice *parts)
{
    SkepSlice body = take_until(&url, "#");
    if (skip(&url, "#"))
        parts[REF] = url;
    if (!is_legal(body, "") || !is_legal(url, ""))
        return false;
    SkepSlice rest = body;
    SkepSlice scheme = take_until(&rest, ":/?");
    if (!skip(&rest, ":"))
        return split_hierarchy(body, parts);
    parts[PROTOCOL] = scheme;
    if (!is_made_of(scheme, "+-.") || !g_ascii_isalpha(scheme.bytes[0]) || rest.length == 0)
        return false;
    return rest.bytes[0] != '/' || split_hierarchy(rest, parts);
}

static SkepSlice query_value(SkepSlice query, SkepSlice key)
{
    do {
        SkepSlice pair = take_until(&query, "&");
        if (pair.length > key.length && pair.bytes[key.length] == '=' &&
            skep_slice_equal(skep_slice_between(pair, 0, key.length), key))
            return skep_slice_from(pair, key.length + 1);
    } while (skip(&query, "&"));
    return (SkepSlice){ 0 };
}

static bool parse_url(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice url = skep_text_arg(call, 0, row);
        SkepSlice name = skep_text_arg(call, 1, row);
        Part part = 0;
        while (part < N_PARTS &&
               !skep_slice_equal(name, (SkepSlice){ part_names[part], strlen(part_names[part]) }))
            part++;
        SkepSlice parts[N_PARTS + 1] = { 0 };
        if (call->n_args > 2 && part != QUERY) {
            part = N_PARTS;
        } else if (!split_url(url, parts)) {
            if (!skep_call_reject(
                    call, out, row, error, SKEP_ERROR_INVALID_URL,
                    "'%.*s' is not a valid URL. Use try_parse_url to get NULL instead.",
                    skep_slice_shown(url), url.bytes))
                return false;
            continue;
        }
        SkepSlice result = parts[part];
        if (call->n_args > 2 && result.bytes != NULL)
            result = query_value(result, skep_text_arg(call, 2, row));
        if (result.bytes == NULL)
            skep_call_set_null(call, out, row);
        else
            skep_set_text(out, row, result);
    }
    skep_share_bytes(out, &call->args[0]);
    return true;
}

static bool url_encode(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        char *bytes = skep_reserve_text(call, 3 * text.length, error);
        if (bytes == NULL)
            return false;
        char *end = bytes;
        for (size_t i = 0; i < text.length; i++) {
            char byte = text.bytes[i];
            if (g_ascii_isalnum(byte) || is_one_of(byte, ".-*_ ")) {
                *end++ = byte == ' ' ? '+' : byte;
            } else {
                *end++ = '%';
                end += skep_write_hex(end, skep_slice_between(text, i, i + 1), "0123456789ABCDEF")
                           .length;
            }
        }
        skep_set_text(out, row, (SkepSlice){ bytes, end - bytes });
    }
    return true;
}

static bool unescape(SkepArena *arena, SkepSlice *text)
{
    char *bytes = skep_arena_alloc(arena, text->length);
    size_t length = 0;
    for (size_t i = 0; i < text->length; i++) {
        char byte = text->bytes[i];
        if (byte != '%') {
            bytes[length++] = byte == '+' ? ' ' : byte;
            continue;
        }
        if (!has_escape_at(*text, i))
            return false;
        bytes[length++] = (char) (16 * g_ascii_xdigit_value(text->bytes[i + 1]) +
                                  g_ascii_xdigit_value(text->bytes[i + 2]));
        i += 2;
    }
    *text = skep_make_valid_utf8(arena, (SkepSlice){ bytes, length });
    return true;
}

static bool url_decode(SkepCall *call, SkepVector *out, GError **error)
{
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (unescape(call->arena, &text))
            skep_set_text(out, row, text);
        else if (call->mode == SKEP_MODE_TRY)
            skep_call_set_null(call, out, row);
        else
            return skep_fail(error, SKEP_ERROR_CANNOT_DECODE_URL,
                             "In '%.*s', a %% is not followed by two hexadecimal digits.",
                             skep_slice_shown(text), text.bytes);
    }
    return true;
}

static const SkepOverload parsing[] = {
    { .signature = "(url STRING, part STRING, key STRING?) -> STRING", .kernel = parse_url },
    { 0 },
};

const SkepFunction skep_url_functions[] = {
    {
        .name = "parse_url",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_FAILS_IF_ANSI,
        .doc =
            "The PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, QUERY, FILE or REF of a URL, or with "
            "QUERY and a key, that parameter's value. An invalid URL fails in ANSI mode.",
        .examples =
            SKEP_EXAMPLES({ "parse_url('https://example.org/a?b=1&c=2', 'QUERY', 'c')", "2" }),
        .overloads = parsing,
    },
    {
        .name = "try_parse_url",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_TRY_MODE,
        .doc = "Like parse_url, but NULL for an invalid URL.",
        .examples =
            SKEP_EXAMPLES({ "try_parse_url('https://example.org:8/', 'HOST')", "example.org" }),
        .overloads = parsing,
    },
    {
        .name = "url_encode",
        .doc = "str as an HTML form sends it: + for a space, and %XX for most other marks.",
        .examples = SKEP_EXAMPLES({ "url_encode('a b&é')", "a+b%26%C3%A9" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .kernel = url_encode }),
    },
    {
        .name = "url_decode",
        .flags = SKEP_FAILS,
        .doc = "The inverse of url_encode.",
        .examples = SKEP_EXAMPLES({ "url_decode('a+b%26')", "a b&" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .kernel = url_decode }),
    },
    {
        .name = "try_url_decode",
        .flags = SKEP_MAY_GIVE_NULL | SKEP_TRY_MODE,
        .doc = "Like url_decode, but NULL for malformed text.",
        .examples = SKEP_EXAMPLES({ "try_url_decode('100%') IS NULL", "true" }),
        .overloads =
            SKEP_OVERLOADS({ .signature = "(str STRING) -> STRING", .kernel = url_decode }),
    },
    { 0 },
};
