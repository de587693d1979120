/* names.h - identifiers: comparing them, quoting them, and finding the nearest to a wrong one. */
#pragma once

#include "base/arena.h"

/* A dotted name, such as database.table.column. */
typedef struct {
    const char *const *parts;
    size_t n;
} SkepName;

/* Equality, and a hash to go with it, that ignore letter case. They suit GHashTable. */
gboolean skep_identifier_equal(gconstpointer a, gconstpointer b);
guint skep_identifier_hash(gconstpointer identifier);
char *skep_identifier_lower(SkepArena *arena, const char *identifier);

/* `a`, and `a`.`b`: the forms that messages use. */
char *skep_identifier_quote(SkepArena *arena, const char *identifier);
char *skep_name_quote(SkepArena *arena, SkepName name);
/* With backticks only if it is more than letters, digits and underscores. */
const char *skep_identifier_quote_if_needed(SkepArena *arena, const char *identifier);

/* How many bytes must be added, dropped or replaced to make one the other, in any letter case. */
size_t skep_edit_distance(const char *a, const char *b);
/* " Did you mean one of these? [`a`, `b`]", nearest first; "" when there are no candidates. */
const char *skep_suggest_names(SkepArena *arena, const char *wrong, const char *const *candidates,
                               size_t n_candidates);
