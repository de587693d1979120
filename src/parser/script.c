/* script.c - SQL scripts: blocks, conditions, loops and handlers.
 *
 * Each `;` is made an END token, and the parser's `end` is the next of them. So the rules for
 * single statements see a text that ends where their statement does. */
#include "plan/script.h"

#include "parser/statements.h"

/* The blocks and loops around a statement, from the innermost out. */
typedef struct Enclosure {
    const SkepScriptNode *node;
    SkepName conditions; /* those that it declares */
    struct Enclosure *outer;
} Enclosure;

typedef struct {
    SkepParser *parser;
    const SkepToken *last; /* the END of the whole text */
    Enclosure *enclosure;
} Script;

static SkepScriptNode *take_node(Script *script);

static SkepScriptNode *node_new(SkepParser *parser, SkepScriptKind kind)
{
    SkepScriptNode *node = skep_new(parser->arena, SkepScriptNode);
    node->kind = kind;
    return node;
}

static void find_end(SkepParser *parser)
{
    for (parser->end = parser->token; parser->end->kind != SKEP_TOKEN_END;)
        parser->end++;
}

static void mark_as_end(const SkepToken *token)
{
    *(SkepToken *) token = (SkepToken){ .span = token->span };
}

/* Takes the `;`. */
static void end_statement(Script *script)
{
    SkepParser *parser = script->parser;
    if (parser->token != parser->end || parser->end == script->last)
        skep_syntax_error(parser, "';'");
    if (parser->error != NULL)
        return;
    parser->token++;
    find_end(parser);
}

static const char *take_label(SkepParser *parser)
{
    return skep_identifier_lower(parser->arena, skep_take_identifier(parser));
}

static const SkepPlan *query_of(SkepParser *parser, const SkepToken *start, const SkepExpr *value)
{
    return skep_make_plan_over(parser, start, SKEP_PLAN_PROJECT,
                               list_of(parser, skep_make_alias(parser, start, value, "condition")),
                               skep_one_row_new(parser->arena));
}

/* With a `subject`, the condition is that the expression equals it. */
static const SkepPlan *take_condition(SkepParser *parser, const SkepExpr *subject)
{
    const SkepToken *start = parser->token;
    const SkepExpr *value = skep_take_expression(parser);
    if (subject != NULL)
        value = skep_make_operator(parser, start, "=", subject, value);
    return query_of(parser, start, value);
}

static bool is_command(const SkepScriptNode *node, SkepCommandKind kind)
{
    return node->kind == SKEP_SCRIPT_STATEMENT && node->plan->kind == SKEP_PLAN_COMMAND &&
           node->plan->command->kind == kind;
}

/* Statements, each with its `;`, up to the word that ends their list. */
static const SkepScriptNode *take_body(Script *script, bool in_block)
{
    SkepParser *parser = script->parser;
    const SkepScriptNode *first = NULL;
    const SkepScriptNode **link = &first;
    while (parser->error == NULL && !at_any(parser, "END,ELSE,ELSEIF,WHEN,UNTIL")) {
        if (at_any(parser, "DECLARE EXIT HANDLER"))
            skep_parser_fail(
                parser, SKEP_ERROR_INVALID_HANDLER_DECLARATION__WRONG_PLACE_OF_DECLARATION,
                parser->token->span,
                "A handler stands after a block's variables, and before its statements.");
        if (at(parser, "DECLARE"))
            skep_parser_fail(parser,
                             in_block
                                 ? SKEP_ERROR_INVALID_VARIABLE_DECLARATION__ONLY_AT_BEGINNING
                                 : SKEP_ERROR_INVALID_VARIABLE_DECLARATION__NOT_ALLOWED_IN_SCOPE,
                             parser->token->span, "Variables are declared right after BEGIN.");
        SkepScriptNode *node = take_node(script);
        end_statement(script);
        *link = node;
        link = &node->next;
    }
    if (first == NULL && !in_block)
        skep_syntax_error(parser, "a statement");
    return first;
}

/* Handlers. */

static bool is_error_class(const char *name)
{
    static const char *const classes[] = {
#define SKEP_CONDITION(name, sqlstate) #name,
#include "base/errors.def"
#undef SKEP_CONDITION
    };
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    g_autofree char *spelled = g_strjoinv("__", parts);
    size_t length = strlen(spelled);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (strncmp(classes[i], spelled, length) == 0 &&
            (classes[i][length] == '\0' || g_str_has_prefix(classes[i] + length, "__")))
            return true;
    }
    return false;
}

static bool is_declared_condition(const Script *script, const char *name)
{
    for (const Enclosure *each = script->enclosure; each != NULL; each = each->outer) {
        for (size_t i = 0; i < each->conditions.n; i++) {
            if (skep_identifier_equal(each->conditions.parts[i], name))
                return true;
        }
    }
    return false;
}

static const char *take_sqlstate(SkepParser *parser)
{
    take(parser, "VALUE");
    const SkepToken *start = parser->token;
    const char *state = skep_take_string(parser);
    if (!g_regex_match_simple("^(?!00|01|XX)[0-9A-Z]{5}$", state, 0, 0))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_SQLSTATE, span_from(parser, start),
                         "A SQLSTATE has five digits or capitals, and starts with none of 00, 01 "
                         "and XX.");
    return state;
}

static const char *take_handled_condition(const Script *script)
{
    SkepParser *parser = script->parser;
    const SkepToken *start = parser->token;
    if (take(parser, "SQLSTATE"))
        return take_sqlstate(parser);
    if (take(parser, SKEP_ANY_EXCEPTION))
        return SKEP_ANY_EXCEPTION;
    if (take(parser, SKEP_NO_DATA))
        return SKEP_NO_DATA;
    g_autofree char *name = g_ascii_strup(skep_take_property_key(parser), -1);
    if (!is_error_class(name) && !is_declared_condition(script, name))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_HANDLER_DECLARATION__CONDITION_NOT_FOUND,
                         span_from(parser, start), "There is no error class or condition %s.",
                         name);
    return skep_arena_strdup(parser->arena, name);
}

static const SkepScriptNode *take_handlers(Script *script)
{
    SkepParser *parser = script->parser;
    const SkepScriptNode *handlers = NULL;
    while (take(parser, "DECLARE EXIT HANDLER FOR")) {
        SkepScriptNode *handler = node_new(parser, SKEP_SCRIPT_HANDLER);
        do
            skep_name_add(parser, &handler->conditions, take_handled_condition(script));
        while (take(parser, ","));
        handler->body = take_node(script);
        end_statement(script);
        handler->next = handlers;
        handlers = handler;
    }
    if (at(parser, "DECLARE CONTINUE HANDLER"))
        skep_parser_refuse(parser, parser->token, "CONTINUE handlers; use EXIT");
    return handlers;
}

/* Blocks and loops. Each rule starts after its first word. */

static bool try_condition_declaration(Script *script)
{
    SkepParser *parser = script->parser;
    if (!spells(parser, peek(parser, 2), "CONDITION"))
        return false;
    advance(parser);
    skep_name_add(parser, &script->enclosure->conditions, skep_take_identifier(parser));
    advance(parser);
    if (take(parser, "FOR SQLSTATE"))
        take_sqlstate(parser);
    return true;
}

static void take_block(Script *script, SkepScriptNode *block)
{
    SkepParser *parser = script->parser;
    const SkepScriptNode **link = &block->body;
    take(parser, "NOT ATOMIC");
    while (at(parser, "DECLARE") && !spells(parser, peek(parser, 2), "HANDLER FOR")) {
        if (at(parser, "DECLARE OR REPLACE"))
            skep_parser_fail(parser,
                             SKEP_ERROR_INVALID_VARIABLE_DECLARATION__REPLACE_LOCAL_VARIABLE,
                             parser->token->span, "A script's variable cannot be replaced.");
        if (!try_condition_declaration(script)) {
            SkepScriptNode *declaration = take_node(script);
            *link = declaration;
            link = &declaration->next;
        }
        end_statement(script);
    }
    block->handlers = take_handlers(script);
    *link = take_body(script, true);
    skep_expect(parser, "END");
}

static void take_while(Script *script, SkepScriptNode *loop)
{
    loop->plan = take_condition(script->parser, NULL);
    skep_expect(script->parser, "DO");
    loop->body = take_body(script, false);
    skep_expect(script->parser, "END WHILE");
}

static void take_loop(Script *script, SkepScriptNode *loop)
{
    loop->body = take_body(script, false);
    skep_expect(script->parser, "END LOOP");
}

static void take_repeat(Script *script, SkepScriptNode *loop)
{
    loop->body = take_body(script, false);
    skep_expect(script->parser, "UNTIL");
    loop->plan = take_condition(script->parser, NULL);
    skep_expect(script->parser, "END REPEAT");
}

/* The query must not take DO for an alias, so that word ends its text. */
static void take_for(Script *script, SkepScriptNode *loop)
{
    SkepParser *parser = script->parser;
    if (spells(parser, peek(parser, 1), "AS")) {
        loop->row_name = take_label(parser);
        advance(parser);
    }
    const SkepToken *word = parser->token;
    while (word < parser->end && !spells(parser, word, "DO"))
        word = word->initial == '(' ? after_closing(parser, word) : word + 1;
    if (word >= parser->end) {
        skep_syntax_error(parser, "a query, and then DO");
        return;
    }
    mark_as_end(word);
    parser->end = word;
    loop->plan = skep_take_query(parser);
    end_statement(script);
    loop->body = take_body(script, false);
    skep_expect(parser, "END FOR");
}

static const struct {
    const char *word;
    SkepScriptKind kind;
    void (*take_rest)(Script *script, SkepScriptNode *node);
} enclosures[] = {
    { "BEGIN", SKEP_SCRIPT_BLOCK, take_block }, { "WHILE", SKEP_SCRIPT_WHILE, take_while },
    { "LOOP", SKEP_SCRIPT_WHILE, take_loop },   { "REPEAT", SKEP_SCRIPT_REPEAT, take_repeat },
    { "FOR", SKEP_SCRIPT_FOR, take_for },
};

static const SkepScriptNode *find_label(const Script *script, const char *label)
{
    for (const Enclosure *each = script->enclosure; each != NULL; each = each->outer) {
        if (g_strcmp0(each->node->label, label) == 0)
            return each->node;
    }
    return NULL;
}

static const char *try_start_label(const Script *script)
{
    SkepParser *parser = script->parser;
    const SkepToken *start = parser->token;
    if (!is_name(start) || !spells(parser, peek(parser, 1), ":"))
        return NULL;
    const char *label = take_label(parser);
    advance(parser);
    if (find_label(script, label) != NULL)
        skep_parser_fail(parser, SKEP_ERROR_LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS, start->span,
                         "The label `%s` is already in use here.", label);
    return label;
}

static void take_end_label(SkepParser *parser, const char *label)
{
    const SkepToken *start = parser->token;
    if (is_name(start) && g_strcmp0(take_label(parser), label) != 0)
        skep_parser_fail(parser,
                         label == NULL ? SKEP_ERROR_END_LABEL_WITHOUT_BEGIN_LABEL
                                       : SKEP_ERROR_LABELS_MISMATCH,
                         start->span, "A label after END must repeat the one at the start.");
}

static SkepScriptNode *try_enclosure(Script *script)
{
    SkepParser *parser = script->parser;
    const char *label = try_start_label(script);
    for (size_t i = 0; i < G_N_ELEMENTS(enclosures); i++) {
        if (!take(parser, enclosures[i].word))
            continue;
        SkepScriptNode *node = node_new(parser, enclosures[i].kind);
        Enclosure enclosure = { .node = node, .outer = script->enclosure };
        node->label = label;
        script->enclosure = &enclosure;
        enclosures[i].take_rest(script, node);
        script->enclosure = enclosure.outer;
        take_end_label(parser, label);
        return node;
    }
    if (label != NULL)
        skep_syntax_error(parser, "a block or a loop after the label");
    return NULL;
}

/* Other statements. */

/* From the first condition on. `again` is the word before each further one. */
static SkepScriptNode *take_branches(Script *script, const SkepExpr *subject, const char *again,
                                     const char *end)
{
    SkepParser *parser = script->parser;
    SkepScriptNode *first = node_new(parser, SKEP_SCRIPT_IF);
    SkepScriptNode *branch = first;
    for (;;) {
        branch->plan = take_condition(parser, subject);
        skep_expect(parser, "THEN");
        branch->body = take_body(script, false);
        if (!take(parser, again))
            break;
        SkepScriptNode *next = node_new(parser, SKEP_SCRIPT_IF);
        branch->otherwise = next;
        branch = next;
    }
    if (take(parser, "ELSE"))
        branch->otherwise = take_body(script, false);
    skep_expect(parser, end);
    return first;
}

static SkepScriptNode *take_case(Script *script)
{
    SkepParser *parser = script->parser;
    const SkepExpr *subject = at(parser, "WHEN") ? NULL : skep_take_expression(parser);
    skep_expect(parser, "WHEN");
    return take_branches(script, subject, "WHEN", "END CASE");
}

static SkepScriptNode *take_jump(const Script *script)
{
    SkepParser *parser = script->parser;
    const SkepToken *start = advance(parser);
    SkepScriptNode *jump =
        node_new(parser, start->initial == 'L' ? SKEP_SCRIPT_LEAVE : SKEP_SCRIPT_ITERATE);
    jump->target = find_label(script, take_label(parser));
    if (jump->target == NULL)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_LABEL_USAGE__DOES_NOT_EXIST,
                         span_from(parser, start), "No block or loop around this has that label.");
    else if (jump->kind == SKEP_SCRIPT_ITERATE && jump->target->kind == SKEP_SCRIPT_BLOCK)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_LABEL_USAGE__ITERATE_IN_COMPOUND,
                         span_from(parser, start), "ITERATE needs a loop's label, not a block's.");
    return jump;
}

/* Here SET assigns to variables, with or without the word VARIABLE. */
static const SkepPlan *take_assignment(SkepParser *parser)
{
    SkepStatement statement = { advance(parser), skep_new(parser->arena, SkepCommand), { 0 } };
    if (!spells_any(parser, peek(parser, 1), "=,."))
        take_any(parser, "VARIABLE,VAR");
    statement.command->kind = SKEP_COMMAND_SET_VARIABLE;
    skep_take_set_variable(parser, &statement);
    return skep_make_command(parser, &statement);
}

static SkepScriptNode *take_unenclosed(Script *script)
{
    SkepParser *parser = script->parser;
    const SkepToken *start = parser->token;
    if (take(parser, "IF"))
        return take_branches(script, NULL, "ELSEIF", "END IF");
    if (take(parser, "CASE"))
        return take_case(script);
    if (at_any(parser, "LEAVE,ITERATE"))
        return take_jump(script);
    SkepScriptNode *node = node_new(parser, SKEP_SCRIPT_STATEMENT);
    node->plan = at(parser, "SET") ? take_assignment(parser) : skep_take_statement(parser);
    if (is_command(node, SKEP_COMMAND_DROP_VARIABLE))
        skep_parser_refuse(parser, start, "dropping a variable in a script; use EXECUTE IMMEDIATE");
    return node;
}

static SkepScriptNode *take_node(Script *script)
{
    skep_parser_enter(script->parser);
    SkepScriptNode *node = try_enclosure(script);
    if (node == NULL)
        node = take_unenclosed(script);
    skep_parser_leave(script->parser);
    return node;
}

const SkepPlan *skep_take_script(SkepParser *parser)
{
    SkepStatement statement = { parser->token, skep_new(parser->arena, SkepCommand), { 0 } };
    Script script = { .parser = parser, .last = parser->end };
    for (const SkepToken *token = parser->token; token < script.last; token++) {
        if (token->initial == ';')
            mark_as_end(token);
    }
    find_end(parser);
    statement.command->kind = SKEP_COMMAND_SCRIPT;
    statement.command->script = take_node(&script);
    if (parser->end != script.last)
        skep_syntax_error(parser, "nothing after the script's END");
    return skep_make_command(parser, &statement);
}
