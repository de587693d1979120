/* clauses.c - from the clauses of CREATE and ALTER to the parts of a table's definition. */
#include "commands/clauses.h"

#include "analyzer/analyzer.h"
#include "catalog/table_format.h"
#include "eval/evaluator.h"
#include "functions/cast/assignment.h"
#include "parser/parser.h"
#include "types/collation.h"

const SkepSetting skep_setting_default_source = {
    .name = "spark.sql.sources.default",
    .type = SKEP_SETTING_TEXT,
    .default_value = "parquet",
    .doc = "The format of a table that is created without USING, STORED AS or ROW FORMAT.",
};

const SkepSetting skep_setting_hive_table_by_default = {
    .name = "spark.sql.legacy.createHiveTableByDefault",
    .type = SKEP_SETTING_BOOLEAN,
    .default_value = "false",
    .hiveql_default = "true",
    .doc = "Whether a table that is created without USING is a Hive table.",
};

const SkepSetting skep_setting_hive_file_format = {
    .name = "hive.default.fileformat",
    .type = SKEP_SETTING_TEXT,
    .default_value = "textfile",
    .doc = "The format of a Hive table that is created without STORED AS.",
};

SkepOptions skep_properties_merge(SkepArena *arena, SkepOptions properties, SkepPropertyList more)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    SkepOption *items = skep_new_array(arena, SkepOption, properties.n + more.n);
    size_t n_items = 0;
    for (size_t i = 0; i < properties.n + more.n; i++) {
        const SkepProperty *added = i < properties.n ? NULL : &more.items[i - properties.n];
        SkepOption item = added == NULL
                              ? properties.items[i]
                              : (SkepOption){ added->key, added->value ? added->value : "" };
        SkepOption *place = g_hash_table_lookup(places, item.key);
        if (place == NULL)
            place = &items[n_items++];
        *place = item;
        g_hash_table_insert(places, (char *) item.key, place);
    }
    return (SkepOptions){ items, n_items };
}

bool skep_table_set_properties(SkepArena *arena, SkepTable *table, SkepPropertyList properties,
                               GError **error)
{
    SkepOptions merged = skep_properties_merge(arena, table->properties, properties);
    const char *comment = skep_properties_get(merged, "comment");
    const char *external = skep_properties_get(merged, "EXTERNAL");
    if (comment != NULL)
        table->comment = comment;
    /* Hive's users set this before a DROP that is to keep the files. */
    if (external != NULL && table->kind != SKEP_TABLE_VIEW) {
        if (g_ascii_strcasecmp(external, "true") == 0)
            table->kind = SKEP_TABLE_EXTERNAL;
        else if (table->kind == SKEP_TABLE_EXTERNAL)
            return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__SET_TABLE_PROPERTY,
                             "An external table cannot become a managed one. Copy it with CREATE "
                             "TABLE ... AS SELECT.");
    }
    merged = skep_properties_without(arena, merged, "comment");
    table->properties = skep_properties_without(arena, merged, "EXTERNAL");
    return true;
}

static bool has_hive_clauses(const SkepTableClauses *clauses)
{
    return clauses->stored_as != NULL || clauses->input_format != NULL || clauses->serde != NULL ||
           clauses->delimited;
}

bool skep_clauses_name_storage(const SkepTableClauses *clauses)
{
    return clauses->provider != NULL || has_hive_clauses(clauses);
}

bool skep_table_set_stored_as(SkepTable *table, const char *name, GError **error)
{
    const SkepHiveStorage *storage = skep_hive_storage_find(name);
    if (storage == NULL)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "STORED AS %s is not supported. Use TEXTFILE, JSONFILE, PARQUET or ORC.",
                         name);
    table->serde = storage->serde;
    table->input_format = storage->input_format;
    table->output_format = storage->output_format;
    return true;
}

/* USING hive takes as options what Hive's own syntax has clauses for. */
static SkepTableClauses absorb_hive_options(SkepArena *arena, SkepTableClauses clauses,
                                            SkepOptions *options)
{
    static const SkepOption delimiters[] = {
        { "fieldDelim", "field.delim" },   { "escapeDelim", "escape.delim" },
        { "mapkeyDelim", "mapkey.delim" }, { "collectionDelim", "collection.delim" },
        { "lineDelim", "line.delim" },
    };
    const SkepOptions given = *options;
    *options = (SkepOptions){ 0 };
    for (const SkepOption *option = given.items; option < given.items + given.n; option++) {
        const char *renamed =
            skep_options_get((SkepOptions){ delimiters, G_N_ELEMENTS(delimiters) }, option->key);
        if (skep_identifier_equal(option->key, "fileFormat"))
            clauses.stored_as = option->value;
        else if (skep_identifier_equal(option->key, "inputFormat"))
            clauses.input_format = option->value;
        else if (skep_identifier_equal(option->key, "outputFormat"))
            clauses.output_format = option->value;
        else if (skep_identifier_equal(option->key, "serde"))
            clauses.serde = option->value;
        else
            *options = skep_properties_with(arena, *options, renamed ? renamed : option->key,
                                            option->value);
    }
    return clauses;
}

static bool set_hive_storage(SkepContext *context, SkepTable *table, SkepTableClauses clauses,
                             GError **error)
{
    clauses = absorb_hive_options(context->arena, clauses, &table->options);
    const char *stored_as = clauses.stored_as;
    if (stored_as == NULL)
        stored_as = has_hive_clauses(&clauses)
                        ? "textfile"
                        : skep_settings_text(context->settings, &skep_setting_hive_file_format);
    if (!skep_table_set_stored_as(table, stored_as, error))
        return false;
    table->provider = SKEP_HIVE_PROVIDER;
    if (clauses.serde != NULL)
        table->serde = clauses.serde;
    if (clauses.input_format != NULL)
        table->input_format = clauses.input_format;
    if (clauses.output_format != NULL)
        table->output_format = clauses.output_format;
    table->options =
        skep_properties_merge(context->arena, table->options, clauses.serde_properties);
    return true;
}

static const SkepProperty *find_path_option(const SkepTableClauses *clauses)
{
    for (size_t i = 0; i < clauses->options.n; i++) {
        if (skep_identifier_equal(clauses->options.items[i].key, "path"))
            return &clauses->options.items[i];
    }
    return NULL;
}

const char *skep_clauses_location(const SkepTableClauses *clauses)
{
    const SkepProperty *path = find_path_option(clauses);
    return path == NULL ? clauses->location : path->value;
}

bool skep_table_set_storage(SkepContext *context, SkepTable *table, const SkepTableClauses *clauses,
                            bool hive_by_default, GError **error)
{
    const SkepProperty *path = find_path_option(clauses);
    table->serde = table->input_format = table->output_format = NULL;
    table->options = skep_properties_merge(context->arena, (SkepOptions){ 0 }, clauses->options);
    if (path != NULL && clauses->location != NULL)
        return skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                         "LOCATION and the option 'path' say the same thing. Give only one.");
    if (path != NULL)
        table->options = skep_properties_without(context->arena, table->options, path->key);

    hive_by_default |=
        skep_settings_boolean(context->settings, &skep_setting_hive_table_by_default);
    table->provider = clauses->provider;
    if (table->provider == NULL && !hive_by_default && !has_hive_clauses(clauses))
        table->provider = skep_settings_text(context->settings, &skep_setting_default_source);
    if (table->provider == NULL || skep_identifier_equal(table->provider, SKEP_HIVE_PROVIDER))
        return set_hive_storage(context, table, *clauses, error);
    return true;
}

bool skep_check_unique_names(SkepArena *arena, const SkepType *schema, GError **error)
{
    if (!skep_check_stack(error))
        return false;
    if (schema->element != NULL)
        return skep_check_unique_names(arena, schema->element, error);
    if (schema->n_fields == 0)
        return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    for (const SkepField *field = schema->fields; field < schema->fields + schema->n_fields;
         field++) {
        if (!g_hash_table_add(seen, (char *) field->name))
            return skep_fail(error, SKEP_ERROR_COLUMN_ALREADY_EXISTS,
                             "The column %s already exists. Give one of them another name.",
                             skep_identifier_quote(arena, field->name));
        if (!skep_check_unique_names(arena, field->type, error))
            return false;
    }
    return true;
}

bool skep_check_collations(const SkepType *schema, GError **error)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (skep_type_is_indeterminate(schema->fields[i].type))
            return skep_fail(error, SKEP_ERROR_INDETERMINATE_COLLATION_IN_SCHEMA,
                             "The column `%s` joins strings of different collations. Choose one "
                             "with COLLATE.",
                             schema->fields[i].name);
    }
    return true;
}

const SkepType *skep_with_default_collation(SkepArena *arena, const SkepType *type,
                                            const char *collation)
{
    /* The parser gives the shared type only for a STRING that has no COLLATE. */
    if (collation == NULL || type == skep_type(SKEP_TYPE_STRING))
        return collation == NULL ? type : skep_type_collated(arena, type, collation);
    if (!skep_type_is_nested(type))
        return type;
    SkepType *copy = skep_arena_copy(arena, type, sizeof *type);
    if (type->element != NULL) {
        copy->element = skep_with_default_collation(arena, type->element, collation);
        return copy;
    }
    SkepField *fields = skep_new_array(arena, SkepField, type->n_fields);
    for (size_t i = 0; i < type->n_fields; i++) {
        fields[i] = type->fields[i];
        fields[i].type = skep_with_default_collation(arena, fields[i].type, collation);
    }
    copy->fields = fields;
    return copy;
}

static const SkepExpr *fail_default(GError **error, SkepCondition condition,
                                    const SkepField *column, const char *text, const char *reason)
{
    skep_error_set(error, condition, SKEP_NO_SPAN, "The DEFAULT %s of the column `%s` %s", text,
                   column->name, reason);
    return NULL;
}

const SkepExpr *skep_column_default(SkepSessionCatalog *catalog, SkepContext *context,
                                    const SkepTable *table, size_t column, GError **error)
{
    const SkepField *field = &table->schema->fields[column];
    const char *text = skep_table_default(table, column);
    if (text == NULL)
        return skep_assignment_new(context,
                                   skep_literal_null(context->arena, skep_type(SKEP_TYPE_NULL)),
                                   field->type, field->name, error);
    g_autoptr(GError) failure = NULL;
    const SkepExpr *value = skep_parse_expression(context, text, strlen(text), &failure);
    if (value != NULL && skep_expr_has(value, SKEP_HAS(SKEP_EXPR_SUBQUERY)))
        return fail_default(error, SKEP_ERROR_INVALID_DEFAULT_VALUE__SUBQUERY_EXPRESSION, field,
                            text, "holds a subquery.");
    if (value != NULL)
        value = skep_analyze_expression(context, catalog, value, &failure);
    if (value == NULL)
        return fail_default(
            error, SKEP_ERROR_INVALID_DEFAULT_VALUE__UNRESOLVED_EXPRESSION, field, text,
            skep_arena_printf(context->arena, "is not valid. %s", failure->message));
    if (!skep_expr_is_foldable(value))
        return fail_default(error, SKEP_ERROR_INVALID_DEFAULT_VALUE__NOT_CONSTANT, field, text,
                            "is not a constant.");
    value = skep_assignment_new(context, value, field->type, field->name, &failure);
    if (value != NULL)
        value = skep_evaluate_constant(context, value, &failure);
    if (value == NULL)
        return fail_default(
            error, SKEP_ERROR_INVALID_DEFAULT_VALUE__DATA_TYPE, field, text,
            skep_arena_printf(context->arena, "does not fit. %s", failure->message));
    return value;
}

static bool check_partition_columns(SkepArena *arena, const SkepTable *table, GError **error)
{
    if (table->n_partition_columns > 0 && skep_table_n_data_columns(table) == 0)
        return skep_fail(error, SKEP_ERROR_ALL_PARTITION_COLUMNS_NOT_ALLOWED,
                         "A table needs a column that is no partition column.");
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        const SkepField *column = &skep_table_partition_columns(table)[i];
        SkepTypeId id = column->type->id;
        if (id >= SKEP_TYPE_INTERVAL || id == SKEP_TYPE_NULL)
            return skep_fail(error, SKEP_ERROR_INVALID_PARTITION_COLUMN_DATA_TYPE,
                             "The partition column `%s` cannot be of type %s.", column->name,
                             skep_type_sql(arena, column->type));
    }
    return true;
}

static bool check_bucket_columns(const SkepTable *table, SkepName columns, GError **error)
{
    for (size_t i = 0; i < columns.n; i++) {
        ptrdiff_t index = skep_schema_find(table->schema, columns.parts[i]);
        if (index < 0 || (size_t) index >= skep_table_n_data_columns(table))
            return skep_fail(error, SKEP_ERROR_COLUMN_NOT_DEFINED_IN_TABLE,
                             "The buckets are defined by `%s`, which has to be a column of the "
                             "table, and no partition column.",
                             columns.parts[i]);
    }
    return true;
}

bool skep_table_check(SkepCommandCall *call, const SkepTable *table, GError **error)
{
    SkepContext *context = call->context;
    SkepArena *arena = context->arena;
    const SkepFormat *format = skep_table_format(table, error);
    if (format == NULL || !skep_check_unique_names(arena, table->schema, error) ||
        !skep_check_collations(table->schema, error) ||
        !check_partition_columns(arena, table, error) ||
        !check_bucket_columns(table, table->bucket_columns, error) ||
        !check_bucket_columns(table, table->sort_columns, error))
        return false;
    for (size_t i = 0; i < table->schema->n_fields; i++) {
        if (skep_table_default(table, i) != NULL &&
            skep_column_default(call->catalog, context, table, i, error) == NULL)
            return false;
    }
    /* An external table may be one that can only be read. */
    return table->kind != SKEP_TABLE_MANAGED || format->check_writable == NULL ||
           format->check_writable(format, context, skep_table_data_schema(arena, table),
                                  skep_table_format_options(arena, table), error);
}
