/* keys.h - a group's key as a run of words, at the start of its row.
 *
 * The first word is the key's hash, but for its low bits, which say which keys are NULL. Then come
 * the values that are equal exactly when their bytes are, and last those that refer to memory
 * elsewhere. A NULL's bytes are zero. */
#pragma once

#include "plan/expr.h"
#include "vector/builder.h"

#define SKEP_KEY_NULL_BITS 16

typedef enum {
    SKEP_KEY_PLAIN,
    SKEP_KEY_STRING,    /* a SkepString */
    SKEP_KEY_REFERENCE, /* a SkepKeyReference: nested values, and strings with a collation */
} SkepKeyKind;

typedef struct {
    const SkepVector *vector;
    size_t row;
} SkepKeyReference;

typedef struct {
    const SkepType *type;
    SkepKeyKind kind;
    size_t offset;
    size_t null_bit;
} SkepKeyField;

typedef struct {
    SkepKeyField *fields;
    size_t n_fields;
    size_t n_plain_words;
    size_t n_words;
} SkepKeyLayout;

SkepKeyLayout skep_key_layout_new(SkepArena *arena, SkepExprList keys);

/* n_words for each row. They refer to `keys`, which may have any layout. */
uint64_t *skep_keys_encode(const SkepKeyLayout *layout, SkepArena *arena, const SkepVector *keys,
                           size_t n_rows);
/* A flat vector of one key of the listed groups. */
SkepVector skep_keys_decode(const SkepKeyLayout *layout, SkepArena *arena, size_t key,
                            char *const *groups, size_t n_groups);

/* For keys whose plain words are equal. */
bool skep_key_references_equal(const SkepKeyLayout *layout, const uint64_t *a, const uint64_t *b);
/* Makes a key that was encoded from `keys` refer to copies. `copies` has a place for each field,
 * NULL at first. A lasting string is copied only if the key `is_compared` with others, since copies
 * lie closer together, and never from a dictionary, whose strings are equal by their address. */
void skep_key_keep(const SkepKeyLayout *layout, SkepArena *arena, SkepBuilder **copies,
                   const SkepVector *keys, bool is_compared, uint64_t *key);
