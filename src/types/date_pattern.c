/* date_pattern.c - compiles date patterns, and refuses those that Spark refuses. */
#include "types/calendar.h"
#include "types/cursor.h"
#include "types/date_pattern_items.h"

#define MAX_PATTERN_LENGTH 10000
#define MAX_SECTION_DEPTH 100
#define MAX_DIGITS 18

typedef enum {
    POLICY_CORRECTED,
    POLICY_LEGACY,
    POLICY_EXCEPTION,
} Policy;

const SkepSetting skep_setting_time_parser_policy = {
    .name = "spark.sql.legacy.timeParserPolicy",
    .type = SKEP_SETTING_CHOICE,
    .default_value = "CORRECTED",
    .hiveql_default = "LEGACY",
    .choices = (const char *const[]){ "CORRECTED", "LEGACY", "EXCEPTION", NULL },
    .doc = "Whether date patterns are strict (CORRECTED) or Java's old ones (LEGACY), which know "
           "weeks and skip trailing text. EXCEPTION fails on text that only LEGACY reads.",
};

typedef struct {
    SkepArena *arena;
    SkepDatePattern *pattern;
    SkepPatternUse use;
    SkepCursor cursor;
    SkepCondition condition; /* why it was refused */
    const char *reason;
} Compiler;

static bool refuse(Compiler *compiler, SkepCondition condition, const char *reason)
{
    compiler->condition = condition;
    compiler->reason = reason;
    return false;
}

static SkepPatternItem *add_item(Compiler *compiler, SkepPatternItem item)
{
    SkepDatePattern *pattern = compiler->pattern;
    pattern->items =
        skep_arena_grow_array(compiler->arena, pattern->items, pattern->n_items, sizeof item);
    pattern->items[pattern->n_items] = item;
    pattern->room += (size_t) item.count + (item.letter != 0 ? SKEP_PATTERN_FIELD_ROOM : 0);
    return &pattern->items[pattern->n_items++];
}

/* How often a letter may stand; 0 if it is not one of the pattern's. */
static int most_repeats(const Compiler *compiler, char letter)
{
    static const char repeats['z' + 1] = {
        ['G'] = 4, ['y'] = 6, ['D'] = 3, ['M'] = 4,  ['L'] = 4, ['d'] = 2, ['Q'] = 4,
        ['q'] = 4, ['E'] = 4, ['F'] = 1, ['a'] = 1,  ['h'] = 2, ['K'] = 2, ['k'] = 2,
        ['H'] = 2, ['m'] = 2, ['s'] = 2, ['S'] = 9,  ['V'] = 2, ['z'] = 4, ['O'] = 4,
        ['X'] = 5, ['x'] = 5, ['Z'] = 5, ['g'] = 19,
    };
    if (!compiler->pattern->legacy)
        return repeats[(int) letter];
    if (letter == 'X')
        return 3;
    return strchr("GyYMLwWDdFEuaHkKhmsSzZ", letter) != NULL ? MAX_PATTERN_LENGTH : 0;
}

static bool check_field(Compiler *compiler, char letter, int count)
{
    bool only_writes = !compiler->pattern->legacy && strchr("EFqQg", letter) != NULL;
    int most = most_repeats(compiler, letter);
    if (most == 0 || (only_writes && compiler->use == SKEP_PATTERN_READS))
        return refuse(compiler,
                      only_writes || strchr("ABnNp", letter) != NULL
                          ? SKEP_ERROR_INVALID_DATETIME_PATTERN__ILLEGAL_CHARACTER
                          : SKEP_ERROR_INVALID_DATETIME_PATTERN__WITH_SUGGESTION,
                      skep_arena_printf(compiler->arena, "the letter %c is not allowed%s", letter,
                                        only_writes ? " for parsing" : ""));
    if (count > most || (letter == 'V' && count != 2) || (letter == 'O' && count % 3 != 1))
        return refuse(
            compiler,
            letter == 'q' || letter == 'Q' ? SKEP_ERROR_INVALID_DATETIME_PATTERN__LENGTH
                                           : SKEP_ERROR_INVALID_DATETIME_PATTERN__WITH_SUGGESTION,
            skep_arena_printf(compiler->arena, "%c cannot stand %d times", letter, count));
    return true;
}

static void set_digits(SkepPatternItem *item, bool legacy)
{
    bool is_number = strchr("yYwWDdFuHkKhms", item->letter) != NULL ||
                     (item->letter == 'S' && legacy) ||
                     (strchr("MLQq", item->letter) != NULL && item->count <= 2);
    if (!is_number)
        return;
    item->min_digits = legacy ? 1 : item->count;
    item->max_digits = item->count;
    if (legacy || item->count == 1 || (item->letter == 'y' && item->count != 2))
        item->max_digits = MAX_DIGITS;
    else if (item->letter == 'D')
        item->max_digits = 3;
}

static bool take_field(Compiler *compiler)
{
    char letter = skep_cursor_peek(&compiler->cursor);
    int count = 0;
    while (skep_cursor_take(&compiler->cursor, letter))
        count++;
    if (!check_field(compiler, letter, count))
        return false;
    set_digits(add_item(compiler, (SkepPatternItem){ letter, count }), compiler->pattern->legacy);
    compiler->pattern->counts_eras |= letter == 'G';
    return true;
}

static void take_literal_byte(Compiler *compiler)
{
    add_item(compiler, (SkepPatternItem){ .count = 1, .literal = compiler->cursor.next++ });
}

/* Two quotes stand for one, inside quoted text or outside it. */
static bool take_quoted(Compiler *compiler)
{
    SkepCursor *cursor = &compiler->cursor;
    if (skep_cursor_peek(cursor) == '\'') {
        take_literal_byte(compiler);
        return true;
    }
    while (!skep_cursor_at_end(cursor)) {
        if (skep_cursor_take(cursor, '\'') && skep_cursor_peek(cursor) != '\'')
            return true;
        take_literal_byte(compiler);
    }
    return refuse(compiler, SKEP_ERROR_INVALID_DATETIME_PATTERN__WITH_SUGGESTION,
                  "a quote is not closed");
}

static bool take_items(Compiler *compiler, int depth);

static bool take_section(Compiler *compiler, int depth)
{
    size_t index = compiler->pattern->n_items;
    add_item(compiler, (SkepPatternItem){ '[' });
    if (depth == MAX_SECTION_DEPTH)
        return refuse(compiler, SKEP_ERROR_NESTING_TOO_DEEP, "its sections nest too deeply");
    if (!take_items(compiler, depth + 1))
        return false;
    add_item(compiler, (SkepPatternItem){ .literal = "" }); /* parts numbers on either side */
    compiler->pattern->items[index].section_end = compiler->pattern->n_items;
    return true;
}

static bool take_items(Compiler *compiler, int depth)
{
    SkepCursor *cursor = &compiler->cursor;
    bool strict = !compiler->pattern->legacy;
    bool valid = true;
    while (valid && !skep_cursor_at_end(cursor)) {
        char next = *cursor->next;
        if (g_ascii_isalpha(next))
            valid = take_field(compiler);
        else if (skep_cursor_take(cursor, '\''))
            valid = take_quoted(compiler);
        else if (strict && skep_cursor_take(cursor, '['))
            valid = take_section(compiler, depth);
        else if (strict && depth > 0 && skep_cursor_take(cursor, ']'))
            return true;
        else if (strict && next != '\0' && strchr("]{}#", next) != NULL)
            valid = refuse(compiler, SKEP_ERROR_INVALID_DATETIME_PATTERN__WITH_SUGGESTION,
                           skep_arena_printf(compiler->arena, "%c must be quoted", next));
        else
            take_literal_byte(compiler);
    }
    return valid;
}

/* Numbers with nothing between them, as in yyyyMMdd, have to share their digits. */
static void share_digits(SkepDatePattern *pattern)
{
    for (size_t i = pattern->n_items; i-- > 1;) {
        const SkepPatternItem *next = &pattern->items[i];
        SkepPatternItem *item = &pattern->items[i - 1];
        if (item->max_digits == 0 || next->max_digits == 0)
            continue;
        if (pattern->legacy)
            item->max_digits = MIN(item->count, MAX_DIGITS);
        else if (next->min_digits == next->max_digits)
            item->reserved_digits = next->max_digits + next->reserved_digits;
    }
}

static SkepDatePattern *compile(Compiler *compiler, SkepCursor text, bool legacy)
{
    SkepDatePattern *pattern = skep_new(compiler->arena, SkepDatePattern);
    *pattern = (SkepDatePattern){ .legacy = legacy, .counts_eras = legacy, .room = 16 };
    pattern->first_two_digit_year =
        legacy ? skep_date_from_days(skep_day_of(g_get_real_time())).year - 80 : 2000;
    compiler->pattern = pattern;
    compiler->cursor = text;
    if (!take_items(compiler, 0))
        return NULL;
    share_digits(pattern);
    return pattern;
}

/* Spark looks for these before it looks for any other fault. */
static bool has_week_letter(const char *text)
{
    bool quoted = false;
    for (; *text != '\0'; text++) {
        quoted ^= *text == '\'';
        if (!quoted && strchr("YWwuec", *text) != NULL)
            return true;
    }
    return false;
}

const SkepDatePattern *skep_date_pattern_new(SkepArena *arena, const SkepSettings *settings,
                                             const char *text, size_t length, SkepPatternUse use,
                                             GError **error)
{
    if (length > MAX_PATTERN_LENGTH) {
        skep_fail(error, SKEP_ERROR_INVALID_DATETIME_PATTERN__LENGTH,
                  "A date pattern may have at most %d bytes.", MAX_PATTERN_LENGTH);
        return NULL;
    }
    Policy policy = (Policy) skep_settings_number(settings, &skep_setting_time_parser_policy);
    SkepCursor own = skep_cursor(skep_arena_strndup(arena, text, length), length);
    Compiler compiler = { .arena = arena, .use = use };
    Compiler old = compiler;
    SkepDatePattern *pattern = compile(&compiler, own, policy == POLICY_LEGACY);
    if (pattern != NULL) {
        pattern->disputer = policy == POLICY_EXCEPTION ? compile(&old, own, true) : NULL;
        return pattern;
    }
    if (policy != POLICY_LEGACY && has_week_letter(own.next))
        compiler.condition =
            SKEP_ERROR_INCONSISTENT_BEHAVIOR_CROSS_VERSION__DATETIME_WEEK_BASED_PATTERN;
    if (compile(&old, own, true) != NULL)
        skep_fail(error,
                  SKEP_ERROR_INCONSISTENT_BEHAVIOR_CROSS_VERSION__DATETIME_PATTERN_RECOGNITION,
                  "In the date pattern '%s', %s. To use it as it is, set %s to LEGACY.", own.next,
                  compiler.reason, skep_setting_time_parser_policy.name);
    else
        skep_fail(error, compiler.condition, "In the date pattern '%s', %s.", own.next,
                  compiler.reason);
    return NULL;
}

size_t skep_date_pattern_room(const SkepDatePattern *pattern)
{
    return pattern->room;
}

SkepOffsetStyle skep_offset_style(const SkepDatePattern *pattern, const SkepPatternItem *item)
{
    int count = item->count;
    if (item->letter == 'Z' && (pattern->legacy || count <= 3))
        return (SkepOffsetStyle){ .prefix = "" };
    if (item->letter == 'O' || (item->letter == 'Z' && count == 4))
        return (SkepOffsetStyle){ "GMT", "GMT", count == 1, true, count == 1, true };
    return (SkepOffsetStyle){
        .prefix = "",
        .zero = item->letter == 'x' ? NULL : "Z",
        .colons = count == 3 || count == 5,
        .optional_minutes = count == 1,
        .seconds = count >= 4,
    };
}
