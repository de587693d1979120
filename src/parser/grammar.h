/* grammar.h - what the parser's files share.
 *
 * The parser is recursive descent over a list of tokens, and never backs up. A rule is called
 * skep_take_*: it consumes its tokens and gives its node.
 *
 * Rules do not check each other for failure. The first error is kept, and moves the parser to the
 * end of the text, where every loop stops and every rule gives a harmless node. */
#pragma once

#include "parser/lexer.h"
#include "parser/parser.h"
#include "plan/syntax.h"

typedef struct {
    SkepContext *context;
    SkepArena *arena;
    const char *sql;
    const SkepToken *first, *token, *end; /* `token` is the next to be taken */
    GError *error;
    unsigned nesting;
    double most_copies;          /* that simple CASEs have made of any one expression */
    SkepExprList computed_names; /* of the command at hand */

    bool reserves_keywords;
    bool keeps_backslashes;
    bool quotes_patterns;
} SkepParser;

bool skep_parser_begin(SkepParser *parser, SkepContext *context, const char *sql, size_t length,
                       GError **error);

/* Tokens. A phrase is words and symbols in upper case with a space between each two: "GROUP BY".
 * Phrases joined by commas are alternatives, where a function says "any". */

/* How many tokens from `token` on spell the phrase; 0 if they do not. */
size_t skep_phrase_length(const SkepParser *parser, const SkepToken *token, const char *phrase);
size_t skep_any_phrase_length(const SkepParser *parser, const SkepToken *token,
                              const char *phrases);

static inline const SkepToken *peek(const SkepParser *parser, size_t ahead)
{
    return ahead < (size_t) (parser->end - parser->token) ? parser->token + ahead : parser->end;
}

static inline const SkepToken *advance(SkepParser *parser)
{
    return parser->token < parser->end ? parser->token++ : parser->end;
}

static inline bool spells(const SkepParser *parser, const SkepToken *token, const char *phrase)
{
    return token->initial == phrase[0] && skep_phrase_length(parser, token, phrase) > 0;
}

static inline bool spells_any(const SkepParser *parser, const SkepToken *token, const char *phrases)
{
    return skep_any_phrase_length(parser, token, phrases) > 0;
}

static inline bool at(const SkepParser *parser, const char *phrase)
{
    return spells(parser, parser->token, phrase);
}

static inline bool at_any(const SkepParser *parser, const char *phrases)
{
    return spells_any(parser, parser->token, phrases);
}

static inline bool at_kind(const SkepParser *parser, SkepTokenKind kind)
{
    return parser->token->kind == kind;
}

static inline bool is_name(const SkepToken *token)
{
    return token->kind == SKEP_TOKEN_WORD || token->kind == SKEP_TOKEN_QUOTED_NAME;
}

/* The token after the `)` that closes `open`. */
static inline const SkepToken *after_closing(const SkepParser *parser, const SkepToken *open)
{
    const SkepToken *closing = parser->first + open->closing;
    return closing < parser->end ? closing + 1 : closing;
}

static inline bool take(SkepParser *parser, const char *phrase)
{
    if (parser->token->initial != phrase[0])
        return false;
    size_t length = skep_phrase_length(parser, parser->token, phrase);
    parser->token += length;
    return length > 0;
}

static inline bool take_any(SkepParser *parser, const char *phrases)
{
    size_t length = skep_any_phrase_length(parser, parser->token, phrases);
    parser->token += length;
    return length > 0;
}

/* From `start` to the last token that was taken. */
static inline SkepSpan span_from(const SkepParser *parser, const SkepToken *start)
{
    if (parser->token <= start)
        return start->span;
    return (SkepSpan){ start->span.start, parser->token[-1].span.end };
}

void skep_expect(SkepParser *parser, const char *phrase);
const char *skep_token_text(SkepParser *parser, const SkepToken *token);
const char *skep_text_from(SkepParser *parser, const SkepToken *start);

/* Failing. */

void skep_parser_fail(SkepParser *parser, SkepCondition condition, SkepSpan span,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);
void skep_parser_adopt_error(SkepParser *parser, GError *error, SkepSpan span);
/* At the next token. `expected` may be NULL. */
void skep_syntax_error(SkepParser *parser, const char *expected);
void skep_parser_refuse(SkepParser *parser, const SkepToken *start, const char *feature);

/* Around every rule that can come back to itself. Past the limit the parser fails. */
void skep_parser_enter(SkepParser *parser);
static inline void skep_parser_leave(SkepParser *parser)
{
    parser->nesting--;
}

/* Nodes, which span from `start` to the last token taken. */

const SkepExpr *skep_make_expr(SkepParser *parser, const SkepToken *start, SkepExpr draft);
const SkepExpr *skep_make_node(SkepParser *parser, const SkepToken *start, SkepExprKind kind,
                               SkepExprList children);
const SkepExpr *skep_make_call(SkepParser *parser, const SkepToken *start, const char *name,
                               SkepExprList args);
/* Of one operand if `right` is NULL. */
const SkepExpr *skep_make_operator(SkepParser *parser, const SkepToken *start, const char *name,
                                   const SkepExpr *left, const SkepExpr *right);
const SkepExpr *skep_make_alias(SkepParser *parser, const SkepToken *start, const SkepExpr *child,
                                const char *name);
const SkepExpr *skep_make_null(SkepParser *parser);
/* With `child`, if it is not NULL, as the only child. */
const SkepPlan *skep_make_plan(SkepParser *parser, const SkepToken *start, SkepPlan draft,
                               const SkepPlan *child);
const SkepPlan *skep_make_plan_over(SkepParser *parser, const SkepToken *start, SkepPlanKind kind,
                                    SkepExprList exprs, const SkepPlan *child);
const SkepSyntax *skep_make_syntax(SkepParser *parser, SkepSyntax draft);

static inline SkepExprList list_of(SkepParser *parser, const SkepExpr *only)
{
    return skep_exprs_of(parser->arena, only, NULL);
}

/* names.c and keywords.c */

bool skep_word_is_reserved(const char *word);
void skep_name_add(SkepParser *parser, SkepName *name, const char *part);
SkepName skep_name_of(SkepParser *parser, const char *part);
const char *skep_take_identifier(SkepParser *parser);
/* The same, with a clear error for my-table. */
const char *skep_take_whole_identifier(SkepParser *parser);
void skep_take_name_part(SkepParser *parser, SkepName *name);
SkepName skep_take_name(SkepParser *parser);
SkepName skep_take_identifiers(SkepParser *parser);          /* a, b */
SkepName skep_take_enclosed_identifiers(SkepParser *parser); /* (a, b) */
/* At IDENTIFIER( with more than string literals inside, which only the analyzer can read. */
bool skep_at_computed_name(const SkepParser *parser);
const SkepExpr *skep_take_name_expression(SkepParser *parser); /* what is inside it */
/* Whether the next word, which no AS precedes, names what came before or starts a clause. */
bool skep_at_column_alias(const SkepParser *parser);
bool skep_at_table_alias(const SkepParser *parser);

/* literals.c, intervals.c and types.c */

const char *skep_take_string(SkepParser *parser);
const char *skep_take_one_string(SkepParser *parser); /* without those that follow it */
const SkepExpr *skep_take_string_literal(SkepParser *parser);
const SkepExpr *skep_take_number(SkepParser *parser); /* with its minus sign */
int64_t skep_take_integer(SkepParser *parser);
const SkepExpr *skep_try_literal(SkepParser *parser); /* NULL if none is next */
bool skep_at_interval(const SkepParser *parser);
const SkepExpr *skep_take_interval(SkepParser *parser);
bool skep_try_interval_unit(SkepParser *parser, SkepIntervalUnit *unit);
/* Takes any TO and its unit. */
const SkepType *skep_take_interval_range(SkepParser *parser, SkepIntervalUnit first,
                                         SkepCondition if_unknown);
const SkepType *skep_take_type(SkepParser *parser);
const SkepType *skep_take_fields(SkepParser *parser); /* a INT, b: STRING */
const char *skep_take_collation(SkepParser *parser);  /* as written */
const SkepType *skep_parser_timestamp_type(const SkepParser *parser);

/* expressions.c, primaries.c, calls.c and windows.c */

const SkepExpr *skep_take_expression(SkepParser *parser);
const SkepExpr *skep_take_value(SkepParser *parser); /* without AND, OR, NOT, IN, LIKE and IS */
const SkepExpr *skep_take_primary(SkepParser *parser);
const SkepExpr *skep_take_column(SkepParser *parser); /* a NAME */
const SkepExpr *skep_make_cast(SkepParser *parser, const SkepToken *start, const SkepExpr *value,
                               const SkepType *type, SkepMode mode);
const SkepExpr *skep_take_named_expression(SkepParser *parser);
const SkepExpr *skep_take_sort_order(SkepParser *parser);
/* One or more, with commas between. */
SkepExprList skep_take_list(SkepParser *parser, const SkepExpr *(*take_item)(SkepParser *) );
const SkepExpr *skep_take_subquery(SkepParser *parser, const SkepToken *start,
                                   SkepSubqueryKind kind, SkepExprList values);
/* Under spark.sql.parser.quotedRegexColumnNames, for a select item or an argument just taken. */
const SkepExpr *skep_star_if_pattern(SkepParser *parser, const SkepToken *start,
                                     const SkepExpr *item);
bool skep_is_row_constructor(const SkepExpr *expr);
const SkepExpr *skep_take_argument(SkepParser *parser);
const SkepExpr *skep_try_special_call(SkepParser *parser);
/* From the `(` on. `call` has the function's name, or the expression that gives it. */
const SkepExpr *skep_take_call(SkepParser *parser, const SkepToken *start, SkepExpr call);
const SkepExpr *skep_take_window(SkepParser *parser, const SkepToken *start,
                                 const SkepExpr *function);
/* Fills the draft of a WINDOW_DEFINITIONS node, if a WINDOW clause is next. */
bool skep_try_window_definitions(SkepParser *parser, SkepPlan *definitions);

/* queries.c, select.c, relations.c, reshaping.c and pipes.c */

bool skep_starts_query(const SkepParser *parser, const SkepToken *token);
const SkepPlan *skep_take_query(SkepParser *parser);
const SkepPlan *skep_take_enclosed_query(SkepParser *parser);
/* The definitions after WITH, as the draft of a node that still lacks its last child. */
SkepPlan skep_take_ctes(SkepParser *parser);
const SkepPlan *skep_make_with(SkepParser *parser, const SkepToken *start, SkepPlan ctes,
                               const SkepPlan *body);
/* The rest of a query whose leading FROM clause has been taken. */
const SkepPlan *skep_take_query_after_from(SkepParser *parser, const SkepToken *start,
                                           const SkepPlan *from);
const SkepPlan *skep_take_query_primary(SkepParser *parser);
const SkepPlan *skep_take_set_operation(SkepParser *parser, const SkepPlan *left,
                                        const SkepPlan *(*take_operand)(SkepParser *) );
/* The count or the offset may be NULL. */
const SkepPlan *skep_make_limit(SkepParser *parser, const SkepToken *start, const SkepExpr *count,
                                const SkepExpr *offset, const SkepPlan *query);
SkepExprList skep_take_select_list(SkepParser *parser);
const SkepPlan *skep_take_organization(SkepParser *parser, const SkepPlan *query);
/* `from` is NULL unless the FROM clause came first. */
const SkepPlan *skep_take_select(SkepParser *parser, const SkepPlan *from);

SkepPlanList skep_take_hints(SkepParser *parser);
const SkepPlan *skep_apply_hints(SkepParser *parser, SkepPlanList hints, const SkepPlan *query);
const SkepPlan *skep_take_from(SkepParser *parser);
const SkepPlan *skep_take_relation_primary(SkepParser *parser);
const SkepPlan *skep_take_table_name(SkepParser *parser);
const SkepPlan *skep_take_inline_table(SkepParser *parser);
const SkepPlan *skep_make_table_alias(SkepParser *parser, const SkepToken *start, const char *name,
                                      SkepName column_names, const SkepPlan *child);
/* These give `input` itself if their clause is not next. */
const SkepPlan *skep_try_table_alias(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_join(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_sample(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_lateral_views(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_pivot(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_unpivot(SkepParser *parser, const SkepPlan *input);
const SkepPlan *skep_try_pipes(SkepParser *parser, const SkepPlan *input);

/* statements.c, script.c and properties.c */

const SkepPlan *skep_take_script(SkepParser *parser);
const SkepPlan *skep_take_statement(SkepParser *parser);
SkepPropertyList skep_take_properties(SkepParser *parser); /* each with a value */
SkepPropertyList skep_take_property_keys(SkepParser *parser);
const char *skep_take_property_key(SkepParser *parser);
void skep_property_add(SkepParser *parser, SkepPropertyList *list, const char *key,
                       const char *value);
const char *skep_literal_as_string(SkepParser *parser, const SkepExpr *literal); /* or NULL */
