/* collation.h - the orders of strings other than by their bytes.
 *
 * A collation is known by its canonical name, as a STRING type holds it: UTF8_BINARY or UTF8_LCASE,
 * or UNICODE or a locale such as sr_Cyrl_SRB with any of _CI and _AI, and then perhaps _RTRIM. NULL
 * stands for UTF8_BINARY, and none of the functions that compare takes it. All are thread-safe. */
#pragma once

#include "types/slice.h"
#include "types/type.h"

/* Of a string that is made of others whose collations differ. It can be carried, but not compared.
 */
#define SKEP_INDETERMINATE_COLLATION "null"

typedef struct {
    const char *locale; /* ICU's id of it; NULL unless it is linguistic */
    bool lower_case;    /* UTF8_LCASE */
    bool linguistic;    /* by ICU's rules for a locale */
    bool ignores_case, ignores_accents, ignores_trailing_spaces;
} SkepCollationTraits;

/* Reads a name in any letter case. The canonical one is never freed. */
bool skep_collation_find(const char *written, const char **collation, GError **error);
const SkepType *skep_type_collated(SkepArena *arena, const SkepType *string, const char *collation);
SkepCollationTraits skep_collation_traits(const char *collation);
/* Whether any string within the type has the indeterminate collation. */
bool skep_type_is_indeterminate(const SkepType *type);

/* Of each collation that has no modifiers: the canonical name, which the caller frees, and ICU's id
 * of its locale or NULL. NULL past the last. */
char *skep_collation_base_at(size_t index, const char **locale);

int skep_collation_compare(const char *collation, SkepSlice a, SkepSlice b);
/* Equal for strings that compare equal. */
uint64_t skep_collation_hash(const char *collation, SkepSlice text, uint64_t seed);
/* The length of a start of `text` that equals `part`, in which trailing spaces count; or SIZE_MAX.
 */
size_t skep_collation_match(const char *collation, SkepSlice text, SkepSlice part);
/* Without the trailing spaces, if the collation ignores them. */
SkepSlice skep_collation_trim(const char *collation, SkepSlice text);
