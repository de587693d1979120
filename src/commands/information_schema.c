/* information_schema.c - the catalog as the standard's views: columns, schemata, tables, views. */
#include "commands/information_schema.h"

#include "commands/drafts.h"
#include "commands/report.h"
#include "commands/row_writer.h"
#include "commands/rules.h"
#include "parser/parser.h"

static void put_name(SkepRowWriter *row, const SkepTable *table)
{
    skep_put_text(row, SKEP_CATALOG_NAME);
    skep_put_text(row, table->database);
    skep_put_text(row, table->name);
}

static void add_database(SkepRowWriter *row, const SkepDatabase *database)
{
    skep_put_text(row, SKEP_CATALOG_NAME);
    skep_put_text(row, database->name);
    skep_put_text(row, database->owner);
    skep_put_text(row, database->comment);
    skep_put_text(row, skep_format_location(row->arena, database->location));
}

static void add_table(SkepRowWriter *row, const SkepTable *table)
{
    static const char *const types[] = {
        [SKEP_TABLE_MANAGED] = "BASE TABLE",
        [SKEP_TABLE_EXTERNAL] = "BASE TABLE",
        [SKEP_TABLE_VIEW] = "VIEW",
    };
    put_name(row, table);
    skep_put_text(row, types[table->kind]);
    skep_put_text(row, table->kind == SKEP_TABLE_VIEW ? "NO" : "YES");
    skep_put_text(row, table->kind == SKEP_TABLE_EXTERNAL ? "YES" : "NO");
    skep_put_text(row, table->owner);
    skep_put_text(row, table->comment);
    skep_put_number(row, true, table->created);
    skep_put_text(row, table->provider);
    skep_put_text(row, skep_format_location(row->arena, table->location));
}

static void add_columns(SkepRowWriter *row, const SkepTable *table)
{
    size_t n_data_columns = skep_table_n_data_columns(table);
    for (size_t i = 0; i < table->schema->n_fields; i++) {
        const SkepField *column = &table->schema->fields[i];
        const SkepType *type = column->type;
        put_name(row, table);
        skep_put_text(row, column->name);
        skep_put_number(row, true, (int64_t) i + 1);
        skep_put_text(row, skep_table_default(table, i));
        skep_put_text(row, column->nullable ? "YES" : "NO");
        skep_put_text(row, skep_type_name(row->arena, type));
        skep_put_number(row, type->bounded, type->length);
        skep_put_number(row, type->id == SKEP_TYPE_DECIMAL, type->precision);
        skep_put_number(row, type->id == SKEP_TYPE_DECIMAL, type->scale);
        skep_put_number(row, i >= n_data_columns, (int64_t) (i - n_data_columns));
        skep_put_text(row, column->comment);
    }
}

static void add_view(SkepRowWriter *row, const SkepTable *table)
{
    if (table->kind != SKEP_TABLE_VIEW)
        return;
    put_name(row, table);
    skep_put_text(row, table->view_text);
}

#define TABLE_NAME "table_catalog STRING, table_schema STRING, table_name STRING, "

typedef struct {
    const char *name;
    const char *columns;
    void (*add_database)(SkepRowWriter *row, const SkepDatabase *database);
    void (*add_table)(SkepRowWriter *row, const SkepTable *table);
} View;

static const View views[] = {
    { "columns",
      TABLE_NAME "column_name STRING, ordinal_position INT, column_default STRING, "
                 "is_nullable STRING, data_type STRING, character_maximum_length INT, "
                 "numeric_precision INT, numeric_scale INT, partition_index INT, comment STRING",
      .add_table = add_columns },
    { "schemata",
      "catalog_name STRING, schema_name STRING, schema_owner STRING, comment STRING, "
      "location STRING",
      .add_database = add_database },
    { "tables",
      TABLE_NAME "table_type STRING, is_insertable_into STRING, is_external STRING, "
                 "table_owner STRING, comment STRING, created TIMESTAMP_LTZ, provider STRING, "
                 "location STRING",
      .add_table = add_table },
    { "views", TABLE_NAME "view_definition STRING", .add_table = add_view },
};

SkepNameList skep_information_schema_names(SkepArena *arena)
{
    SkepNameList names = { 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        skep_names_add(arena, &names, views[i].name);
    return names;
}

static bool fill(SkepSessionCatalog *catalog, SkepContext *context, const View *view,
                 SkepRows *rows, GError **error)
{
    SkepNameList names;
    if (!skep_session_catalog_list_databases(catalog, context, &names, error))
        return false;
    SkepRowWriter row = { context->arena, rows };
    for (size_t i = 0; i < names.n; i++) {
        const SkepDatabase *database = NULL;
        SkepTableList tables = { 0 };
        bool read =
            view->add_table != NULL
                ? skep_session_catalog_list_tables(catalog, context, names.items[i], &tables, error)
                : skep_warehouse_find_database(catalog->warehouse, context->arena, names.items[i],
                                               &database, error);
        if (!read || !skep_context_check(context, error))
            return false;
        if (database != NULL)
            view->add_database(&row, database);
        for (size_t j = 0; j < tables.n && view->add_table != NULL; j++)
            view->add_table(&row, tables.items[j]);
    }
    return true;
}

static const SkepPlan *read_view(SkepRuleCall *call, const View *view, GError **error)
{
    const SkepType *schema =
        skep_parse_schema(call->context, view->columns, strlen(view->columns), error);
    SkepRows *rows = schema == NULL ? NULL : skep_rows_new(call->arena, schema);
    if (rows == NULL || !fill(skep_rule_catalog(call), call->context, view, rows, error))
        return NULL;
    return skep_plan_of_listing(call->context, rows, SKEP_INFORMATION_SCHEMA, view->name);
}

static const SkepPlan *resolve(SkepRuleCall *call, const SkepPlan *plan, GError **error)
{
    SkepQualifiedName name;
    if (plan->path.n == 0 || !skep_qualify_name(call->context, plan->path, &name, NULL) ||
        strcmp(name.database, SKEP_INFORMATION_SCHEMA) != 0)
        return plan;
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        if (strcmp(views[i].name, name.name) == 0)
            return read_view(call, &views[i], error);
    }
    return plan;
}

const SkepRule skep_resolve_information_schema = {
    .name = "ResolveInformationSchema",
    .on = SKEP_HAS_PLAN(SKEP_PLAN_UNRESOLVED_RELATION),
    .walk = SKEP_BOTTOM_UP,
    .apply = resolve,
};
