/* collation.c - reads collations' names, and compares strings by them. */
#include "types/collation.h"

#include <unicode/uchar.h>
#include <unicode/ucol.h>
#include <unicode/uiter.h>
#include <unicode/uloc.h>
#include <xxhash.h>

#define CAPITAL_I_WITH_DOT 0x130
#define COMBINING_DOT 0x307
#define FINAL_SIGMA 0x3c2

/* Made when first named, and kept: there are only so many. */
typedef struct {
    char *name;
    SkepCollationTraits traits;
    UCollator *collator;
} Collation;

static GMutex lock;
static GHashTable *collations; /* by canonical name */

static char *name_of_locale(const char *locale)
{
    UErrorCode status = U_ZERO_ERROR;
    char language[ULOC_LANG_CAPACITY];
    char script[ULOC_SCRIPT_CAPACITY];
    uloc_getLanguage(locale, language, sizeof language, &status);
    uloc_getScript(locale, script, sizeof script, &status);
    const char *country = uloc_getISO3Country(locale);
    return g_strconcat(language, *script == '\0' ? "" : "_", script, *country == '\0' ? "" : "_",
                       country, NULL);
}

char *skep_collation_base_at(size_t index, const char **locale)
{
    static const char *const own_names[] = { "UTF8_BINARY", "UTF8_LCASE", "UNICODE" };
    if (index < G_N_ELEMENTS(own_names)) {
        *locale = index + 1 == G_N_ELEMENTS(own_names) ? "" : NULL;
        return g_strdup(own_names[index]);
    }
    index -= G_N_ELEMENTS(own_names);
    if (index >= (size_t) ucol_countAvailable())
        return NULL;
    *locale = ucol_getAvailable((int32_t) index);
    return name_of_locale(*locale);
}

/* Gives the canonical spelling, which the caller frees. */
static char *find_base(const char *written, const char **locale)
{
    for (size_t i = 0;; i++) {
        g_autofree char *name = skep_collation_base_at(i, locale);
        if (name == NULL || g_ascii_strcasecmp(written, name) == 0)
            return g_steal_pointer(&name);
    }
}

/* Takes the modifiers off the end of `name`, and says whether any was about case or accents. */
static bool strip_modifiers(char *name, SkepCollationTraits *traits)
{
    bool has_case = false;
    bool has_accents = false;
    for (char *last; (last = strrchr(name, '_')) != NULL; *last = '\0') {
        if (!traits->ignores_trailing_spaces && strcmp(last, "_RTRIM") == 0) {
            traits->ignores_trailing_spaces = true;
        } else if (!has_case && (strcmp(last, "_CI") == 0 || strcmp(last, "_CS") == 0)) {
            has_case = true;
            traits->ignores_case = last[2] == 'I';
        } else if (!has_accents && (strcmp(last, "_AI") == 0 || strcmp(last, "_AS") == 0)) {
            has_accents = true;
            traits->ignores_accents = last[2] == 'I';
        } else {
            break;
        }
    }
    return has_case || has_accents;
}

static UCollator *open_collator(const char *locale, SkepCollationTraits traits)
{
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = ucol_open(locale, &status);
    if (traits.ignores_accents || traits.ignores_case)
        ucol_setAttribute(collator, UCOL_STRENGTH,
                          traits.ignores_accents ? UCOL_PRIMARY : UCOL_SECONDARY, &status);
    if (traits.ignores_accents && !traits.ignores_case)
        ucol_setAttribute(collator, UCOL_CASE_LEVEL, UCOL_ON, &status);
    return collator;
}

/* With the lock held. NULL if there is no such collation. */
static const Collation *load(const char *written)
{
    g_autofree char *upper = g_ascii_strup(written, -1);
    Collation draft = { 0 };
    bool needs_locale = strip_modifiers(upper, &draft.traits);
    const char *locale;
    g_autofree char *base = find_base(upper, &locale);
    if (base == NULL || (needs_locale && locale == NULL))
        return NULL;
    draft.traits.locale = locale;
    draft.traits.linguistic = locale != NULL;
    draft.traits.lower_case = strcmp(base, "UTF8_LCASE") == 0;
    g_autofree char *name = g_strconcat(base, draft.traits.ignores_case ? "_CI" : "",
                                        draft.traits.ignores_accents ? "_AI" : "",
                                        draft.traits.ignores_trailing_spaces ? "_RTRIM" : "", NULL);
    Collation *collation = g_hash_table_lookup(collations, name);
    if (collation != NULL)
        return collation;
    if (locale != NULL && (draft.collator = open_collator(locale, draft.traits)) == NULL)
        return NULL;
    draft.name = g_steal_pointer(&name);
    collation = g_memdup2(&draft, sizeof draft);
    g_hash_table_insert(collations, collation->name, collation);
    return collation;
}

static const Collation *find(const char *name)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (collations == NULL)
        collations = g_hash_table_new(g_str_hash, g_str_equal);
    const Collation *known = g_hash_table_lookup(collations, name);
    return known != NULL ? known : load(name);
}

/* Asked for every row, so each thread remembers its last few and takes no lock for them. */
static const Collation *get(const char *name)
{
    static const Collation unknown = { .name = "" }; /* a stored name that this ICU lacks */
    static const Collation indeterminate = { .name = SKEP_INDETERMINATE_COLLATION };
    static _Thread_local const Collation *recent[8];
    static _Thread_local size_t n_found;
    for (size_t i = 0; i < MIN(n_found, G_N_ELEMENTS(recent)); i++) {
        if (strcmp(recent[i]->name, name) == 0)
            return recent[i];
    }
    const Collation *found = strcmp(name, indeterminate.name) == 0 ? &indeterminate : find(name);
    return recent[n_found++ % G_N_ELEMENTS(recent)] = found != NULL ? found : &unknown;
}

bool skep_collation_find(const char *written, const char **collation, GError **error)
{
    const Collation *found = find(written);
    if (found == NULL)
        return skep_fail(
            error, SKEP_ERROR_COLLATION_INVALID_NAME,
            "There is no collation %s. Use UTF8_BINARY, UTF8_LCASE, UNICODE or a locale "
            "such as de or fr_CAN. The last two take _CI and _AI, and all take _RTRIM.",
            written);
    *collation = strcmp(found->name, "UTF8_BINARY") == 0 ? NULL : found->name;
    return true;
}

const SkepType *skep_type_collated(SkepArena *arena, const SkepType *string, const char *collation)
{
    if (g_strcmp0(string->collation, collation) == 0)
        return string;
    SkepType *type = skep_arena_copy(arena, string, sizeof *string);
    type->collation = collation;
    return type;
}

SkepCollationTraits skep_collation_traits(const char *collation)
{
    return collation == NULL ? (SkepCollationTraits){ 0 } : get(collation)->traits;
}

bool skep_type_is_indeterminate(const SkepType *type)
{
    for (size_t i = 0; i < type->n_fields; i++) {
        if (skep_type_is_indeterminate(type->fields[i].type))
            return true;
    }
    if (type->element != NULL)
        return skep_type_is_indeterminate(type->element);
    return g_strcmp0(type->collation, SKEP_INDETERMINATE_COLLATION) == 0;
}

static SkepSlice trim(const Collation *collation, SkepSlice text)
{
    while (collation->traits.ignores_trailing_spaces && text.length > 0 &&
           text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}

SkepSlice skep_collation_trim(const char *collation, SkepSlice text)
{
    return trim(get(collation), text);
}

/* Reads a string's characters, in lower case if the collation says so. */
typedef struct {
    const Collation *collation;
    SkepSlice text;
    size_t offset;
    bool owes_dot; /* İ becomes two characters */
} Reader;

/* Negative at the end. */
static UChar32 next_character(Reader *reader)
{
    if (reader->owes_dot) {
        reader->owes_dot = false;
        return COMBINING_DOT;
    }
    if (reader->offset == reader->text.length)
        return -1;
    const uint8_t *bytes = (const uint8_t *) reader->text.bytes;
    if (!reader->collation->traits.lower_case)
        return bytes[reader->offset++];
    UChar32 character;
    U8_NEXT_OR_FFFD(bytes, reader->offset, reader->text.length, character);
    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
    reader->owes_dot = character == CAPITAL_I_WITH_DOT;
    return character == FINAL_SIGMA ? character + 1 : u_tolower(character);
}

static int compare(const Collation *collation, SkepSlice a, SkepSlice b)
{
    UErrorCode status = U_ZERO_ERROR;
    if (collation->collator != NULL)
        return ucol_strcollUTF8(collation->collator, a.bytes, (int32_t) a.length, b.bytes,
                                (int32_t) b.length, &status);
    Reader a_reader = { .collation = collation, .text = a };
    Reader b_reader = { .collation = collation, .text = b };
    for (;;) {
        UChar32 a_next = next_character(&a_reader);
        UChar32 b_next = next_character(&b_reader);
        if (a_next != b_next || a_next < 0)
            return (a_next > b_next) - (a_next < b_next);
    }
}

int skep_collation_compare(const char *collation, SkepSlice a, SkepSlice b)
{
    const Collation *rules = get(collation);
    return compare(rules, trim(rules, a), trim(rules, b));
}

/* Only the start of ICU's key, since it makes each further part from the start again. */
static uint64_t hash_sort_key(const UCollator *collator, SkepSlice text, uint64_t seed)
{
    UErrorCode status = U_ZERO_ERROR;
    UCharIterator characters;
    uiter_setUTF8(&characters, text.bytes, (int32_t) text.length);
    uint8_t key[4096];
    int32_t length =
        ucol_nextSortKeyPart(collator, &characters, (uint32_t[2]){ 0 }, key, sizeof key, &status);
    return XXH3_64bits_withSeed(key, length, seed);
}

uint64_t skep_collation_hash(const char *collation, SkepSlice text, uint64_t seed)
{
    Reader reader = { .collation = get(collation) };
    reader.text = trim(reader.collation, text);
    if (reader.collation->collator != NULL)
        return hash_sort_key(reader.collation->collator, reader.text, seed);
    UChar32 block[64];
    for (size_t n = G_N_ELEMENTS(block); n == G_N_ELEMENTS(block);) {
        for (n = 0; n < G_N_ELEMENTS(block) && (block[n] = next_character(&reader)) >= 0;)
            n++;
        seed = XXH3_64bits_withSeed(block, n * sizeof *block, seed);
    }
    return seed;
}

/* The longest equal start, so that it takes in the accents that do not count. No character weighs
 * as much as more than a few others, which bounds the search. */
static size_t match_by_collator(const Collation *collation, SkepSlice text, SkepSlice part)
{
    size_t matched = SIZE_MAX;
    size_t limit = MIN(text.length, 4 * part.length + 8);
    for (size_t end = 0; end < limit;) {
        U8_FWD_1((const uint8_t *) text.bytes, end, text.length);
        int order = compare(collation, (SkepSlice){ text.bytes, end }, part);
        if (order > 0)
            break;
        matched = order == 0 ? end : matched;
    }
    return matched;
}

size_t skep_collation_match(const char *collation, SkepSlice text, SkepSlice part)
{
    const Collation *rules = get(collation);
    if (rules->collator != NULL && part.length > 0)
        return match_by_collator(rules, text, part);
    Reader text_reader = { .collation = rules, .text = text };
    Reader part_reader = { .collation = rules, .text = part };
    for (UChar32 wanted; (wanted = next_character(&part_reader)) >= 0;) {
        if (next_character(&text_reader) != wanted)
            return SIZE_MAX;
    }
    return text_reader.owes_dot ? SIZE_MAX : text_reader.offset;
}
