/* lexer.h - SQL text to tokens. Keywords are plain words: only the grammar tells them apart. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define SKEP_MAX_STATEMENT_BYTES (256 << 20)

typedef enum {
    SKEP_TOKEN_END,
    SKEP_TOKEN_WORD,
    SKEP_TOKEN_QUOTED_NAME,
    SKEP_TOKEN_STRING,
    SKEP_TOKEN_NUMBER,
    SKEP_TOKEN_SYMBOL, /* `>>` is two of them, since it may close two types */
} SkepTokenKind;

typedef struct {
    SkepSpan span;
    uint32_t closing; /* of a `(`: the index of its `)`, or else of the END */
    uint8_t kind;
    char initial; /* of a WORD, in upper case, or of a SYMBOL; else 0 */
} SkepToken;

typedef struct {
    SkepToken *items; /* the last one is the END, and semicolons before it are left out */
    size_t n;
} SkepTokenList;

typedef struct {
    bool double_quoted_names;
    bool adjacent_quotes_split; /* 'a''b' is two strings */
} SkepLexerOptions;

bool skep_tokenize(SkepArena *arena, const char *sql, size_t length, SkepLexerOptions options,
                   SkepTokenList *tokens, GError **error);
