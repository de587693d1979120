/* csv_split.c - cuts a CSV record into fields.
 *
 * Inside quotes, a doubled quote is a quote, and so is one behind the escape character. A field
 * that goes on after its closing quote is taken as it stands, as Spark takes it. */
#include "codecs/csv.h"

static bool escapes_next(const SkepCsvSyntax *syntax, const char *at, const char *end)
{
    if (at + 1 == end)
        return false;
    if (*at == syntax->quote)
        return at[1] == syntax->quote;
    return *at == syntax->escape && *at != '\0' && (at[1] == syntax->quote || at[1] == *at);
}

const char *skep_csv_closing_quote(const SkepCsvSyntax *syntax, const char *start, const char *end)
{
    for (const char *next = start; next < end;) {
        const char *quote = memchr(next, syntax->quote, (size_t) (end - next));
        if (quote == NULL)
            break;
        const char *escapes = quote;
        while (escapes > next && escapes[-1] == syntax->escape && syntax->escape != '\0')
            escapes--;
        if ((quote - escapes) % 2 == 1)
            next = quote + 1;
        else if (escapes_next(syntax, quote, end))
            next = quote + 2;
        else
            return quote;
    }
    return NULL;
}

static SkepSlice unescape(const SkepCsvSyntax *syntax, SkepArena *arena, const char *start,
                          const char *end)
{
    size_t length = (size_t) (end - start);
    if (memchr(start, syntax->quote, length) == NULL &&
        memchr(start, syntax->escape, length) == NULL)
        return (SkepSlice){ start, length };
    char *text = skep_arena_alloc(arena, length);
    for (length = 0; start < end; start++) {
        start += escapes_next(syntax, start, end);
        text[length++] = *start;
    }
    return (SkepSlice){ text, length };
}

static const char *find_delimiter(const SkepCsvSyntax *syntax, SkepByteFinder *finder,
                                  const char *from)
{
    size_t length = syntax->delimiter_length;
    for (;;) {
        const char *found = skep_byte_finder_next(finder);
        if (found == finder->end ||
            (found >= from && (length == 1 || ((size_t) (finder->end - found) >= length &&
                                               memcmp(found, syntax->delimiter, length) == 0))))
            return found;
    }
}

static const char *skip_blanks(const SkepCsvSyntax *syntax, const char *next, const char *end)
{
    while (next < end && (uint8_t) *next <= ' ' && *next != syntax->delimiter[0])
        next++;
    return next;
}

/* Returns the field's end. */
static const char *take_any_field(const SkepCsvSyntax *syntax, SkepArena *arena,
                                  SkepByteFinder *finder, const char *start, SkepSlice *field,
                                  bool *unclosed)
{
    const char *end = finder->end, *stop;
    if (syntax->trims_leading)
        start = skip_blanks(syntax, start, end);
    if (start < end && *start == syntax->quote && *start != '\0') {
        const char *closing = skep_csv_closing_quote(syntax, start + 1, end);
        *unclosed = closing == NULL;
        stop = closing != NULL ? find_delimiter(syntax, finder, closing + 1) : end;
        if (closing == NULL || skip_blanks(syntax, closing + 1, stop) == stop) {
            *field = unescape(syntax, arena, start + 1, closing != NULL ? closing : end);
            return stop;
        }
    } else {
        stop = find_delimiter(syntax, finder, start);
    }
    const char *last = stop;
    while (syntax->trims_trailing && last > start && (uint8_t) last[-1] <= ' ')
        last--;
    *field = (SkepSlice){ last > start ? start : NULL, (size_t) (last - start) };
    return stop;
}

size_t skep_csv_split(const SkepCsvSyntax *syntax, SkepArena *arena, SkepSlice record,
                      SkepSlice *fields, size_t capacity, bool *unclosed)
{
    const char *start = record.bytes, *end = start + record.length;
    SkepByteFinder finder = skep_byte_finder(start, end, syntax->delimiter[0]);
    size_t step = syntax->delimiter_length;
    char quote = syntax->quote;
    uint8_t highest_blank = syntax->trims_leading ? ' ' : 0;
    bool trims_trailing = syntax->trims_trailing;
    *unclosed = false;
    for (size_t n_fields = 0;; n_fields++) {
        SkepSlice field;
        const char *stop;
        if (G_LIKELY(step == 1 && *start != quote && (uint8_t) *start > highest_blank)) {
            const char *last = stop = skep_byte_finder_next(&finder);
            while (trims_trailing && last > start && (uint8_t) last[-1] <= ' ')
                last--;
            field = (SkepSlice){ last > start ? start : NULL, (size_t) (last - start) };
        } else { /* through copies, so that the originals stay in registers */
            SkepByteFinder moved = finder;
            SkepSlice taken;
            stop = take_any_field(syntax, arena, &moved, start, &taken, unclosed);
            finder = moved;
            field = taken;
        }
        if (n_fields < capacity)
            fields[n_fields] = field;
        if (stop == end)
            return n_fields + 1;
        start = stop + step;
    }
}

SkepSlice *skep_csv_split_all(const SkepCsvSyntax *syntax, SkepArena *arena, SkepSlice record,
                              size_t *n_fields, GError **error)
{
    bool unclosed;
    *n_fields = skep_csv_split(syntax, arena, record, NULL, 0, &unclosed);
    SkepSlice *fields = skep_arena_try_alloc(arena, *n_fields * sizeof(SkepSlice), error);
    if (fields != NULL)
        skep_csv_split(syntax, arena, record, fields, *n_fields, &unclosed);
    return fields;
}
