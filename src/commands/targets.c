/* targets.c - finding the table, the view or the partitions that a command is about. */
#include "commands/targets.h"

#include "catalog/partitions.h"
#include "eval/evaluator.h"
#include "functions/bind.h"
#include "functions/cast/assignment.h"
#include "storage/listing.h"
#include "vector/value_text.h"

bool skep_fail_table_not_found(SkepSessionCatalog *catalog, SkepContext *context, SkepName name,
                               SkepSpan span, GError **error)
{
    SkepArena *arena = context->arena;
    SkepQualifiedName qualified;
    SkepNameList known;
    return skep_qualify_name(context, name, &qualified, error) &&
           skep_session_catalog_list_table_names(catalog, context, qualified.database, false,
                                                 &known, error) &&
           skep_fail_at(error, SKEP_ERROR_TABLE_OR_VIEW_NOT_FOUND, span,
                        "The table or view %s cannot be found.%s", skep_name_quote(arena, name),
                        skep_suggest_names(arena, qualified.name, known.items, known.n));
}

bool skep_fail_table_exists(GError **error, SkepArena *arena, const SkepTable *table)
{
    return skep_fail(error, SKEP_ERROR_TABLE_OR_VIEW_ALREADY_EXISTS,
                     "The table or view %s already exists. Choose another name, or drop or replace "
                     "the one that is there.",
                     skep_table_quote(arena, table));
}

bool skep_fail_column_not_found(GError **error, SkepArena *arena, const SkepType *schema,
                                const char *name)
{
    const char **known = skep_new_unset(arena, const char *, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++)
        known[i] = schema->fields[i].name;
    return skep_fail(error, SKEP_ERROR_UNRESOLVED_COLUMN__WITH_SUGGESTION,
                     "A column with name %s cannot be resolved.%s",
                     skep_identifier_quote(arena, name),
                     skep_suggest_names(arena, name, known, schema->n_fields));
}

static unsigned kinds_of(const SkepTable *table)
{
    if (!table->temporary)
        return table->kind == SKEP_TABLE_VIEW ? SKEP_ACCEPT_VIEW : SKEP_ACCEPT_TABLE;
    return SKEP_ACCEPT_TEMPORARY_VIEW |
           (table->kind == SKEP_TABLE_VIEW ? 0 : SKEP_ACCEPT_TEMPORARY_FILES);
}

static bool fail_wrong_kind(SkepArena *arena, const SkepTable *table, SkepSpan span,
                            unsigned accepted, GError **error)
{
    const char *name = skep_table_quote(arena, table);
    if (kinds_of(table) == SKEP_ACCEPT_TABLE)
        return skep_fail_at(error, SKEP_ERROR_EXPECT_VIEW_NOT_TABLE__NO_ALTERNATIVE, span,
                            "This statement expects a view, but %s is a table.", name);
    if (accepted & SKEP_ACCEPT_VIEW)
        return skep_fail_at(error, SKEP_ERROR_EXPECT_PERMANENT_VIEW_NOT_TEMP, span,
                            "This statement expects a permanent view, but %s is temporary.", name);
    return skep_fail_at(error, SKEP_ERROR_EXPECT_TABLE_NOT_VIEW__NO_ALTERNATIVE, span,
                        "This statement expects a table, but %s is a view.", name);
}

const SkepTable *skep_find_target(SkepSessionCatalog *catalog, SkepContext *context, SkepName name,
                                  SkepSpan span, unsigned accepted, GError **error)
{
    const SkepTable *table = NULL;
    if (!skep_session_catalog_find_table(catalog, context, name, true, &table, error))
        return NULL;
    if (table == NULL)
        skep_fail_table_not_found(catalog, context, name, span, error);
    else if ((kinds_of(table) & accepted) == 0)
        fail_wrong_kind(context->arena, table, span, accepted, error);
    else
        return table;
    return NULL;
}

const SkepTable *skep_command_target(SkepCommandCall *call, const SkepCommand *command,
                                     unsigned accepted, GError **error)
{
    return skep_find_target(call->catalog, call->context, command->name, command->name_span,
                            accepted, error);
}

SkepTable *skep_reserve_table(SkepTransaction *transaction, const SkepTable *table, GError **error)
{
    if (table == NULL)
        return NULL;
    skep_transaction_touch(transaction, table);
    if (!skep_transaction_reserve(transaction, error))
        return NULL;
    const SkepTable *current = skep_transaction_refresh(transaction, table, error);
    return current == NULL ? NULL : skep_arena_copy(transaction->arena, current, sizeof *current);
}

bool skep_commit_table(SkepTransaction *transaction, const SkepTable *table, GError **error)
{
    skep_transaction_add(transaction, (SkepChange){ SKEP_CHANGE_PUT_TABLE, .table = table });
    return skep_transaction_commit(transaction, error);
}

SkepTemporaryStore *skep_store_of_view(SkepSessionCatalog *catalog, const SkepTable *view)
{
    return view->database == NULL ? &catalog->views : &catalog->warehouse->global_views;
}

bool skep_check_partitioned(SkepArena *arena, const SkepTable *table, GError **error)
{
    return table->n_partition_columns > 0 ||
           skep_fail(error, SKEP_ERROR_INVALID_PARTITION_OPERATION__PARTITION_SCHEMA_IS_EMPTY,
                     "The table %s is not partitioned.", skep_table_quote(arena, table));
}

static const SkepExpr *partition_literal(SkepContext *context, const SkepField *column,
                                         const char *text, GError **error)
{
    const SkepType *string = skep_type(SKEP_TYPE_STRING);
    bool is_null = text == NULL || text[0] == '\0' || strcmp(text, SKEP_NULL_PARTITION) == 0;
    const SkepExpr *value = is_null ? skep_literal_null(context->arena, string)
                                    : skep_literal_text(context->arena, text);
    if (column->type->id == SKEP_TYPE_STRING)
        value = skep_assignment_new(context, value, column->type, column->name, error);
    else
        value = skep_cast_new_in_mode(context, SKEP_MODE_ANSI, value, column->type, error);
    return value == NULL ? NULL : skep_evaluate_constant(context, value, error);
}

static const char *partition_text(SkepContext *context, const SkepExpr *literal)
{
    if (skep_vector_is_null(literal->value, 0))
        return SKEP_NULL_PARTITION;
    g_autoptr(GString) text = g_string_new(NULL);
    skep_value_append_text(text, literal->value, 0, SKEP_TEXT_CAST, context->time_zone);
    return skep_arena_strdup(context->arena, text->str);
}

bool skep_partition_spec_read(SkepContext *context, const SkepTable *table,
                              const SkepPartitionClause *clause, SkepPartitionSpec *spec,
                              GError **error)
{
    SkepArena *arena = context->arena;
    *spec = (SkepPartitionSpec){
        .texts = skep_new_array(arena, const char *, table->n_partition_columns),
        .values = skep_new_array(arena, const SkepExpr *, table->n_partition_columns),
    };
    for (size_t i = 0; i < clause->n; i++) {
        const SkepPartitionValue *item = &clause->items[i];
        ptrdiff_t column = skep_schema_find(table->schema, item->column);
        ptrdiff_t index = column - (ptrdiff_t) skep_table_n_data_columns(table);
        if (index < 0)
            return skep_fail(
                error, SKEP_ERROR_PARTITIONS_NOT_FOUND, "%s is not a partition column of %s.",
                skep_identifier_quote(arena, item->column), skep_table_quote(arena, table));
        if (spec->values[index] != NULL)
            return skep_fail(error, SKEP_ERROR_DUPLICATE_KEY, "PARTITION names %s twice.",
                             skep_identifier_quote(arena, item->column));
        if (item->value == NULL)
            continue;
        spec->values[index] =
            partition_literal(context, &table->schema->fields[column], item->text, error);
        if (spec->values[index] == NULL)
            return false;
        spec->texts[index] = partition_text(context, spec->values[index]);
        spec->n_given++;
    }
    return true;
}

const char *skep_partition_clause_name(SkepContext *context, const SkepTable *table,
                                       const SkepPartitionClause *clause, GError **error)
{
    SkepPartitionSpec spec;
    if (!skep_check_partitioned(context->arena, table, error) ||
        !skep_partition_spec_read(context, table, clause, &spec, error))
        return NULL;
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        if (spec.texts[i] != NULL)
            continue;
        skep_error_set(error, SKEP_ERROR_INVALID_SQL_SYNTAX__EMPTY_PARTITION_VALUE, SKEP_NO_SPAN,
                       "PARTITION needs a value for each partition column of %s, and has none for "
                       "`%s`.",
                       skep_table_quote(context->arena, table),
                       skep_table_partition_columns(table)[i].name);
        return NULL;
    }
    return skep_partition_name(context->arena, table, spec.texts);
}

static bool matches(SkepArena *arena, const SkepTable *table, const SkepPartitionSpec *spec,
                    const char *name)
{
    const char **texts = skep_partition_texts(arena, table, name);
    for (size_t i = 0; i < table->n_partition_columns; i++) {
        if (spec->texts[i] != NULL && strcmp(spec->texts[i], texts[i]) != 0)
            return false;
    }
    return true;
}

static bool list_matching(SkepSessionCatalog *catalog, SkepContext *context, const SkepTable *table,
                          const SkepPartitionSpec *spec, bool names_only,
                          SkepPartitionList *partitions, GError **error)
{
    SkepWarehouse *warehouse = catalog->warehouse;
    SkepExternalCatalog *external = warehouse->external;
    SkepArena *arena = context->arena;
    *partitions = (SkepPartitionList){ 0 };
    if (spec->n_given == table->n_partition_columns && !table->temporary) {
        SkepPartition only;
        if (!external->get_partition(external, arena, table,
                                     skep_partition_name(arena, table, spec->texts), &only, error))
            return false;
        if (only.name != NULL)
            skep_partitions_add(arena, partitions, only);
        return true;
    }
    SkepPartitionList all;
    if (table->temporary ? !skep_partitions_recover(context, warehouse->fs, table, &all, error)
        : names_only     ? !external->list_partition_names(external, arena, table, &all, error)
                         : !external->list_partitions(external, arena, table, &all, error))
        return false;
    if (spec->n_given == 0) {
        *partitions = all;
        return true;
    }
    for (size_t i = 0; i < all.n; i++) {
        if (matches(arena, table, spec, all.items[i].name))
            skep_partitions_add(arena, partitions, all.items[i]);
    }
    return true;
}

bool skep_list_matching_partitions(SkepSessionCatalog *catalog, SkepContext *context,
                                   const SkepTable *table, const SkepPartitionSpec *spec,
                                   SkepPartitionList *partitions, GError **error)
{
    return list_matching(catalog, context, table, spec, false, partitions, error);
}

bool skep_list_matching_partition_names(SkepSessionCatalog *catalog, SkepContext *context,
                                        const SkepTable *table, const SkepPartitionSpec *spec,
                                        SkepPartitionList *partitions, GError **error)
{
    return list_matching(catalog, context, table, spec, true, partitions, error);
}

bool skep_fail_partition_not_found(GError **error, SkepArena *arena, const SkepTable *table,
                                   const SkepPartitionClause *clause)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < clause->n; i++)
        g_string_append_printf(text, "%s`%s` = %s", i > 0 ? ", " : "", clause->items[i].column,
                               clause->items[i].text == NULL ? "NULL" : clause->items[i].text);
    return skep_fail(error, SKEP_ERROR_PARTITIONS_NOT_FOUND, "The table %s has no PARTITION (%s).",
                     skep_table_quote(arena, table), text->str);
}

bool skep_command_partition(SkepCommandCall *call, const SkepTable *table,
                            const SkepPartitionClause *clause, SkepPartition *partition,
                            GError **error)
{
    SkepExternalCatalog *external = call->catalog->warehouse->external;
    SkepArena *arena = call->context->arena;
    const char *name = skep_partition_clause_name(call->context, table, clause, error);
    return name != NULL &&
           external->get_partition(external, arena, table, name, partition, error) &&
           (partition->name != NULL || skep_fail_partition_not_found(error, arena, table, clause));
}
