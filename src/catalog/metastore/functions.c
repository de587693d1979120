/* functions.c - SQL functions in the metastore, in Spark's form: a JSON object of texts, cut into
 * numbered pieces that stand where a Java function has its files. */
#include "base/json_tree.h"
#include "catalog/metastore/metastore.h"
#include "parser/parser.h"
#include "plan/command.h"
#include "storage/formats/spark_schema.h"

#define PREFIX "sqlFunction." /* also the name of its class */
#define LONGEST_PIECE 3500
#define PIECE_NUMBER_DIGITS 3

/* Writing. */

static void append_string_literal(GString *sql, const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "'", "\\'", 0);
    g_string_append_printf(sql, "'%s'", escaped->str);
}

static const char *write_columns(SkepArena *arena, const SkepType *columns,
                                 const char *const *defaults)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < columns->n_fields; i++) {
        const SkepField *field = &columns->fields[i];
        g_string_append_printf(sql, "%s%s %s", i > 0 ? "," : "",
                               skep_identifier_quote(arena, field->name),
                               skep_type_sql(arena, field->type));
        if (defaults != NULL && defaults[i] != NULL)
            g_string_append_printf(sql, " DEFAULT %s", defaults[i]);
        if (field->comment != NULL)
            append_string_literal(g_string_append(sql, " COMMENT "), field->comment);
    }
    return columns->n_fields == 0 ? NULL : skep_arena_strdup(arena, sql->str);
}

static const char *boolean_text(bool value)
{
    return value ? "true" : "false";
}

static const char *write_json(SkepArena *arena, const SkepSqlFunction *function)
{
    const SkepOption own[] = {
        { "inputParam", write_columns(arena, function->parameters, function->defaults) },
        { "returnType", function->returns_table ? write_columns(arena, function->result, NULL)
                                                : skep_type_sql(arena, function->result) },
        { function->body_is_query ? "query" : "expression", function->body },
        { "comment", function->comment },
        { "deterministic", boolean_text(function->deterministic) },
        { "containsSQL", boolean_text(!function->reads_data) },
        { "isTableFunc", boolean_text(function->returns_table) },
    };
    SkepOptions properties = { 0 };
    skep_parameters_add_all(arena, &properties, PREFIX, (SkepOptions){ own, G_N_ELEMENTS(own) });
    skep_surroundings_add(arena, &properties, "", function->body_database, function->settings);
    g_autoptr(GString) json = g_string_new("{");
    for (size_t i = 0; i < properties.n; i++)
        skep_json_append_pair(json, properties.items[i].key, properties.items[i].value);
    return skep_arena_printf(arena, "%s}", json->str);
}

SkepWireValue skep_function_to_metastore(SkepArena *arena, const SkepSqlFunction *function)
{
    SkepName pieces = skep_text_split(arena, write_json(arena, function), LONGEST_PIECE);
    SkepWireValue *resources = skep_new_unset(arena, SkepWireValue, pieces.n);
    for (size_t i = 0; i < pieces.n; i++) {
        const char *text =
            skep_arena_printf(arena, "%0*zu%s", PIECE_NUMBER_DIGITS, i, pieces.parts[i]);
        resources[i] =
            SKEP_WIRE_STRUCT(arena, 0, skep_wire_number(RESOURCE_TYPE, T_I32, RESOURCE_IS_FILE),
                             skep_wire_text(RESOURCE_URI, text));
    }
    return SKEP_WIRE_STRUCT(
        arena, 0, skep_wire_text(FUNCTION_NAME, function->name),
        skep_wire_text(FUNCTION_DATABASE, function->database),
        skep_wire_text(FUNCTION_CLASS, PREFIX), skep_wire_text(FUNCTION_OWNER, function->owner),
        skep_wire_number(FUNCTION_OWNER_TYPE, T_I32, PRINCIPAL_USER),
        skep_wire_number(FUNCTION_CREATED, T_I32, function->created / G_USEC_PER_SEC),
        skep_wire_number(FUNCTION_TYPE, T_I32, FUNCTION_IN_JAVA),
        skep_wire_list(FUNCTION_RESOURCES, T_STRUCT, resources, pieces.n));
}

/* Reading. */

static SkepOptions read_properties(SkepArena *arena, SkepWireValue resources)
{
    SkepNameList pieces = { 0 };
    for (size_t i = 0; i < resources.n_items; i++)
        skep_names_add(arena, &pieces, skep_required_text(resources.items[i], RESOURCE_URI));
    skep_names_sort(&pieces);
    for (size_t i = 0; i < pieces.n; i++)
        pieces.items[i] += strnlen(pieces.items[i], PIECE_NUMBER_DIGITS);
    yajl_val json =
        skep_json_parse_tree(skep_text_join(arena, (SkepName){ pieces.items, pieces.n }));
    SkepOptions properties = { 0 };
    for (size_t i = 0; YAJL_IS_OBJECT(json) && i < json->u.object.len; i++)
        skep_parameters_add(arena, &properties, skep_arena_strdup(arena, json->u.object.keys[i]),
                            skep_arena_strdup(arena, YAJL_GET_STRING(json->u.object.values[i])));
    yajl_tree_free(json);
    return skep_properties_sorted(arena, properties);
}

/* Only in a statement does the parser take columns with defaults. */
static const SkepType *read_columns(SkepContext *context, const char *text,
                                    const char *const **defaults)
{
    SkepArena *arena = context->arena;
    SkepColumnList columns = { 0 };
    if (text != NULL) {
        const char *sql = skep_arena_printf(arena, "CREATE TABLE t (%s)", text);
        const SkepPlan *plan = skep_parse_statement(context, sql, strlen(sql), NULL);
        if (plan == NULL)
            return NULL;
        columns = plan->command->table.columns;
    }
    SkepField *fields = skep_new_array(arena, SkepField, columns.n);
    const char **texts = skep_new_array(arena, const char *, columns.n);
    for (size_t i = 0; i < columns.n; i++) {
        const SkepColumnDefinition *column = &columns.items[i];
        if (column->type == NULL)
            return NULL;
        fields[i] = (SkepField){ column->name, column->type, true, column->comment };
        texts[i] = column->default_text;
        if (texts[i] != NULL && defaults != NULL)
            *defaults = texts;
    }
    return skep_type_struct(arena, fields, columns.n);
}

static bool has_value(SkepOptions properties, const char *key, const char *value)
{
    return g_strcmp0(skep_properties_get(properties, key), value) == 0;
}

static bool read_definition(SkepContext *context, SkepWireValue stored, SkepSqlFunction *function)
{
    SkepArena *arena = context->arena;
    SkepOptions properties = read_properties(arena, skep_wire_field(stored, FUNCTION_RESOURCES));
    SkepOptions own = skep_parameters_under(arena, properties, PREFIX);
    const char *query = skep_properties_get(own, "query");
    const char *result = skep_properties_get(own, "returnType");
    function->body_is_query = query != NULL;
    function->body = query != NULL ? query : skep_properties_get(own, "expression");
    function->comment = skep_properties_get(own, "comment");
    function->returns_table = has_value(own, "isTableFunc", "true");
    function->deterministic = !has_value(own, "deterministic", "false");
    function->reads_data = has_value(own, "containsSQL", "false");
    skep_surroundings_read(arena, properties, "", &function->body_database, &function->settings);
    function->parameters =
        read_columns(context, skep_properties_get(own, "inputParam"), &function->defaults);
    if (result != NULL)
        function->result = function->returns_table
                               ? read_columns(context, result, NULL)
                               : skep_parse_type(context, result, strlen(result), NULL);
    return function->body != NULL && function->parameters != NULL && function->result != NULL;
}

bool skep_metastore_get_function(SkepExternalCatalog *catalog, SkepArena *arena,
                                 const char *database, const char *name,
                                 const SkepSqlFunction **function, GError **error)
{
    SkepMetastore *metastore = skep_metastore_of(catalog);
    SkepWireValue stored;
    *function = NULL;
    if (!skep_metastore_call(
            metastore->client, arena, GET_FUNCTION,
            SKEP_ARGUMENTS(arena, skep_text_argument(database), skep_text_argument(name)), &stored,
            error))
        return false;
    if (!skep_wire_is_present(stored))
        return true;
    const char *class_name = skep_required_text(stored, FUNCTION_CLASS);
    if (strcmp(class_name, PREFIX) != 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The function `%s`.`%s` is the Java class %s, which Skep cannot run.",
                         database, name, class_name);
    SkepSqlFunction *found = skep_new(arena, SkepSqlFunction);
    found->database = found->body_database = skep_required_text(stored, FUNCTION_DATABASE);
    found->name = skep_required_text(stored, FUNCTION_NAME);
    found->owner = skep_required_text(stored, FUNCTION_OWNER);
    found->created = skep_wire_field(stored, FUNCTION_CREATED).number * G_USEC_PER_SEC;
    if (!read_definition(skep_metastore_context(metastore, arena), stored, found))
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "The definition of the function `%s`.`%s` cannot be read.", database,
                         name);
    *function = found;
    return true;
}
