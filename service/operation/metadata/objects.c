/* objects.c - the metadata results that come from the catalog. */
#include "functions/bind.h"
#include "service/operation/metadata/listing.h"

/* JDBC's DatabaseMetaData.functionResultUnknown, which Spark gives for every function. */
#define FUNCTION_RESULT_UNKNOWN 0

typedef void (*TableVisitor)(SkepListing *listing, const SkepTable *table);

static bool matching_databases(SkepListing *listing, SkepNameList *matches, GError **error)
{
    SkepArena *arena = listing->context->arena;
    SkepNameList all;
    if (!skep_session_catalog_list_databases(listing->catalog, listing->context, &all, error))
        return false;
    *matches = (SkepNameList){ skep_new_array(arena, const char *, all.n + 1), 0 };
    for (size_t i = 0; i <= all.n; i++) {
        const char *name = i < all.n ? all.items[i] : SKEP_GLOBAL_TEMPORARY_DATABASE;
        if (skep_name_pattern_matches(listing->schemas, name))
            matches->items[matches->n++] = name;
    }
    return true;
}

bool skep_list_schemas(SkepListing *listing, GError **error)
{
    SkepNameList databases;
    if (!matching_databases(listing, &databases, error))
        return false;
    for (size_t i = 0; i < databases.n; i++) {
        skep_listing_set_text(listing, "TABLE_SCHEM", databases.items[i]);
        skep_listing_set_text(listing, "TABLE_CATALOG", "");
        skep_listing_end_row(listing);
    }
    return true;
}

static bool visit_database(SkepListing *listing, const char *database, TableVisitor visit,
                           GError **error)
{
    SkepTableList tables;
    if (!skep_session_catalog_list_tables(listing->catalog, listing->context, database, &tables,
                                          error)) {
        if (!g_error_matches(*error, SKEP_ERROR, SKEP_ERROR_SCHEMA_NOT_FOUND))
            return false;
        g_clear_error(error); /* it was dropped meanwhile */
        return true;
    }
    for (size_t i = 0; i < tables.n; i++) {
        if (skep_name_pattern_matches(listing->names, tables.items[i]->name))
            visit(listing, tables.items[i]);
    }
    return skep_context_check(listing->context, error);
}

/* As in Spark, the session's temporary views come whatever the pattern of schemas. */
static bool visit_tables(SkepListing *listing, TableVisitor visit, GError **error)
{
    SkepNameList databases;
    if (!matching_databases(listing, &databases, error))
        return false;
    for (size_t i = 0; i < databases.n; i++) {
        if (!visit_database(listing, databases.items[i], visit, error))
            return false;
    }
    return visit_database(listing, NULL, visit, error);
}

static bool is_wanted_type(const SkepListing *listing, const char *type)
{
    for (char **wanted = listing->table_types; *wanted != NULL; wanted++) {
        if (g_ascii_strcasecmp(*wanted, type) == 0)
            return true;
    }
    return listing->table_types[0] == NULL;
}

static void add_table(SkepListing *listing, const SkepTable *table)
{
    const char *type = table->kind == SKEP_TABLE_VIEW || table->temporary ? "VIEW" : "TABLE";
    if (!is_wanted_type(listing, type))
        return;
    skep_listing_set_text(listing, "TABLE_CAT", "");
    skep_listing_set_text(listing, "TABLE_SCHEM", table->database);
    skep_listing_set_text(listing, "TABLE_NAME", table->name);
    skep_listing_set_text(listing, "TABLE_TYPE", type);
    skep_listing_set_text(listing, "REMARKS", table->comment != NULL ? table->comment : "");
    skep_listing_end_row(listing);
}

bool skep_list_tables(SkepListing *listing, GError **error)
{
    return visit_tables(listing, add_table, error);
}

bool skep_list_table_types(SkepListing *listing, GError **error)
{
    skep_listing_set_text(listing, "TABLE_TYPE", "TABLE");
    skep_listing_set_text(listing, "TABLE_TYPE", "VIEW");
    return true;
}

static void add_columns(SkepListing *listing, const SkepTable *table)
{
    for (size_t i = 0; i < table->schema->n_fields; i++) {
        const SkepField *field = &table->schema->fields[i];
        if (!skep_name_pattern_matches(listing->columns, field->name))
            continue;
        skep_listing_set_text(listing, "TABLE_SCHEM", table->database);
        skep_listing_set_text(listing, "TABLE_NAME", table->name);
        skep_listing_set_text(listing, "COLUMN_NAME", field->name);
        skep_listing_set_type(listing, field->type);
        skep_listing_set_number(listing, "NULLABLE", field->nullable);
        skep_listing_set_text(listing, "REMARKS", field->comment != NULL ? field->comment : "");
        skep_listing_set_text(listing, "COLUMN_DEF", skep_table_default(table, i));
        skep_listing_set_number(listing, "ORDINAL_POSITION", (int64_t) i + 1);
        skep_listing_set_text(listing, "IS_NULLABLE", field->nullable ? "YES" : "NO");
        skep_listing_set_text(listing, "IS_AUTO_INCREMENT", "NO");
        skep_listing_end_row(listing);
    }
}

bool skep_list_columns(SkepListing *listing, GError **error)
{
    return visit_tables(listing, add_columns, error);
}

static void add_function(SkepListing *listing, const char *database, const char *name,
                         const char *remarks)
{
    if (!skep_name_pattern_matches(listing->names, name))
        return;
    skep_listing_set_text(listing, "FUNCTION_CAT", "");
    skep_listing_set_text(listing, "FUNCTION_SCHEM", database);
    skep_listing_set_text(listing, "FUNCTION_NAME", name);
    skep_listing_set_text(listing, "REMARKS", remarks);
    skep_listing_set_number(listing, "FUNCTION_TYPE", FUNCTION_RESULT_UNKNOWN);
    skep_listing_set_text(listing, "SPECIFIC_NAME", name);
    skep_listing_end_row(listing);
}

/* `owner` is NULL for the session's temporary functions. */
static bool add_sql_functions(SkepListing *listing, const char *database, const char *owner,
                              GError **error)
{
    SkepNameList names;
    if (!skep_session_catalog_list_functions(listing->catalog, listing->context, owner, &names,
                                             error))
        return false;
    for (size_t i = 0; i < names.n; i++)
        add_function(listing, database, names.items[i], "");
    return true;
}

/* As in Spark, each schema lists all that can be called in it. */
bool skep_list_functions(SkepListing *listing, GError **error)
{
    SkepNameList databases;
    if (!matching_databases(listing, &databases, error))
        return false;
    for (size_t i = 0; i < databases.n; i++) {
        const char *database = databases.items[i];
        if (strcmp(database, SKEP_GLOBAL_TEMPORARY_DATABASE) == 0)
            continue;
        for (const char *const *name = skep_function_names(); *name != NULL; name++)
            add_function(listing, database, *name, skep_function_find(*name)->doc);
        if (!add_sql_functions(listing, database, database, error) ||
            !add_sql_functions(listing, database, NULL, error) ||
            !skep_context_check(listing->context, error))
            return false;
    }
    return true;
}
