/* grants.c - GRANT, REVOKE, roles and owners, as in Hive's SQL-standard authorization. */
#include "parser/statements.h"

static const char *take_role_name(SkepParser *parser)
{
    return skep_identifier_lower(parser->arena, skep_take_whole_identifier(parser));
}

static bool take_principal_type(SkepParser *parser, const char *type)
{
    const SkepToken *name = peek(parser, 1);
    return (is_name(name) || name->kind == SKEP_TOKEN_STRING) && take(parser, type);
}

static void take_principal(SkepParser *parser, SkepGrantClause *clause)
{
    const SkepToken *start = parser->token;
    if (take_principal_type(parser, "GROUP"))
        skep_parser_refuse(parser, start, "a grant to a group; make a role of it");
    SkepWrittenPrincipal written = { .principal.is_role = take_principal_type(parser, "ROLE") };
    written.is_bare = !written.principal.is_role && !take_principal_type(parser, "USER");
    const char *name = at_kind(parser, SKEP_TOKEN_STRING) ? skep_take_string(parser)
                                                          : skep_take_whole_identifier(parser);
    written.principal.name =
        written.principal.is_role ? skep_identifier_lower(parser->arena, name) : name;
    clause->principals = skep_arena_grow_array(parser->arena, clause->principals,
                                               clause->n_principals, sizeof written);
    clause->principals[clause->n_principals++] = written;
}

static void take_principals(SkepParser *parser, SkepGrantClause *clause)
{
    do
        take_principal(parser, clause);
    while (take(parser, ","));
}

static SkepPrivileges take_privilege(SkepParser *parser)
{
    const SkepToken *start = parser->token;
    SkepPrivileges privileges = take_any(parser, "ALL PRIVILEGES,ALL") ? SKEP_MAY_ANYTHING : 0;
    for (SkepPrivilege i = 0; i < SKEP_PRIVILEGE_MEMBERSHIP && privileges == 0; i++)
        privileges = take(parser, skep_privilege_names[i]) ? 1U << i : 0;
    if (privileges == 0)
        skep_syntax_error(parser, "SELECT, INSERT, UPDATE, DELETE, CREATE, CLUSTER or ALL");
    if (at(parser, "("))
        skep_parser_refuse(parser, start,
                           "a privilege on some columns; grant it on a view of them");
    return privileges;
}

/* A word that could begin an object is a table's name if nothing of the object follows. */
static bool take_object_type(SkepParser *parser, const char *types)
{
    const SkepToken *next = peek(parser, 1);
    return is_name(next) && !spells_any(parser, next, "TO,FROM") && take_any(parser, types);
}

static void take_object(SkepParser *parser, SkepCommand *command)
{
    SkepGrantClause *clause = &command->grant;
    const SkepToken *start = parser->token;
    clause->has_object = true;
    if (peek(parser, 1)->kind == SKEP_TOKEN_STRING && take(parser, "URI")) {
        clause->object = SKEP_OBJECT_PATH;
        command->text = skep_take_string(parser);
    } else if (!at(parser, "SERVER .") && take(parser, "SERVER")) {
        clause->object = SKEP_OBJECT_SERVER;
    } else {
        if (take_object_type(parser, "DATABASE,SCHEMA,NAMESPACE"))
            clause->object = SKEP_OBJECT_DATABASE;
        else
            take_object_type(parser, "TABLE,VIEW");
        skep_take_command_name(parser, command);
    }
    if (at_any(parser, "PARTITION,("))
        skep_parser_refuse(parser, start, "a privilege on part of a table; grant it on a view");
}

/* Privileges are followed by ON, and roles are not. */
static bool at_privileges(const SkepParser *parser)
{
    const SkepToken *token = parser->token;
    while (token < parser->end && !spells_any(parser, token, "ON,TO,FROM"))
        token++;
    return spells(parser, token, "ON");
}

static void take_privileges(SkepParser *parser, SkepCommand *command)
{
    do
        command->grant.privileges |= take_privilege(parser);
    while (take(parser, ","));
    skep_expect(parser, "ON");
    take_object(parser, command);
}

static void take_roles(SkepParser *parser, SkepGrantClause *clause)
{
    take_object_type(parser, "ROLE");
    do
        skep_name_add(parser, &clause->roles, take_role_name(parser));
    while (take(parser, ","));
}

void skep_take_grant(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    bool of_privileges = at_privileges(parser);
    if (of_privileges) {
        take_privileges(parser, command);
    } else {
        command->kind = SKEP_COMMAND_GRANT_ROLE;
        take_roles(parser, &command->grant);
    }
    skep_expect(parser, "TO");
    take_principals(parser, &command->grant);
    command->grant.option = take(parser, of_privileges ? "WITH GRANT OPTION" : "WITH ADMIN OPTION");
}

void skep_take_revoke(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (at_privileges(parser)) {
        command->grant.option = take(parser, "GRANT OPTION FOR");
        take_privileges(parser, command);
    } else {
        command->kind = SKEP_COMMAND_REVOKE_ROLE;
        command->grant.option = take(parser, "ADMIN OPTION FOR");
        take_roles(parser, &command->grant);
    }
    skep_expect(parser, "FROM");
    take_principals(parser, &command->grant);
}

void skep_take_role_statement(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (command->kind == SKEP_COMMAND_CREATE_ROLE)
        command->if_not_exists = take(parser, "IF NOT EXISTS");
    if (command->kind == SKEP_COMMAND_DROP_ROLE)
        command->if_exists = take(parser, "IF EXISTS");
    const char *role = take(parser, "ALL") ? "all" : take_role_name(parser);
    command->grant.roles = skep_name_of(parser, role);
}

void skep_take_show_grant(SkepParser *parser, SkepStatement *statement)
{
    SkepCommand *command = statement->command;
    if (!at(parser, "ON") && !at_kind(parser, SKEP_TOKEN_END))
        take_principal(parser, &command->grant);
    if (!take(parser, "ON ALL") && take(parser, "ON"))
        take_object(parser, command);
}

void skep_take_show_role_grant(SkepParser *parser, SkepStatement *statement)
{
    take_principal(parser, &statement->command->grant);
}

void skep_take_owner(SkepParser *parser, SkepCommand *command)
{
    take_principal(parser, &command->grant);
}
