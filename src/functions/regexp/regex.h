/* regex.h - Java's regular expressions, run by PCRE2 with a limit on backtracking.
 *
 * Order: skep_matcher_for(), skep_matcher_start(), then skep_matcher_find() until it is false. */
#pragma once

#include "functions/string/characters.h"

typedef struct SkepMatcher SkepMatcher;

/* For the pattern in one row of an argument. It is compiled again only when it changes, and is kept
 * in call->local. */
SkepMatcher *skep_matcher_for(SkepCall *call, size_t index, size_t row, GError **error);
/* Marks the call as one that can fail, unless the argument is a constant and a valid pattern. */
void skep_bind_pattern(SkepBinding *binding, size_t index);

/* Returns the text that will be searched: a copy if `text` is not valid UTF-8. */
SkepSlice skep_matcher_start(SkepMatcher *matcher, SkepArena *arena, SkepSlice text);
/* The next match, as Java finds it. False with *error set when the search is too costly. */
bool skep_matcher_find(SkepMatcher *matcher, GError **error);
/* Part of the last match; 0 is all of it. A group that took no part has NULL bytes. */
SkepSlice skep_matcher_group(const SkepMatcher *matcher, size_t number);
size_t skep_matcher_count_groups(const SkepMatcher *matcher);
/* Negative if no group has the name. */
int skep_matcher_group_number(const SkepMatcher *matcher, const char *name);

/* Appends a Java pattern in PCRE2's syntax. */
bool skep_translate_pattern(GString *translated, SkepSlice pattern, GError **error);
