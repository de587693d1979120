/* create_table.c - CREATE and REPLACE TABLE, with LIKE and AS SELECT, and temporary views over
 * files. */
#include "catalog/partitions.h"
#include "catalog/statement.h"
#include "catalog/table_format.h"
#include "commands/clauses.h"
#include "commands/drop.h"
#include "commands/views.h"
#include "commands/write.h"
#include "storage/fs/access.h"
#include "storage/listing.h"

typedef struct {
    SkepCommandCall *call;
    SkepArena *arena;
    const SkepPlan *plan;
    SkepTransaction *transaction;
    SkepTable *table;
    const SkepTable *replaced;
    const SkepPlan *query; /* in the table's order of columns */
    bool partitions_are_inferred;
    bool may_share_folder; /* with another table, or with files that are there already */
} Creation;

/* Columns. */

static void set_columns(SkepArena *arena, SkepTable *table, const SkepTableClauses *clauses,
                        const SkepType *given)
{
    size_t n_fields = given == NULL ? 0 : given->n_fields;
    size_t n_written = clauses->columns.n + clauses->partition_columns.n;
    SkepField *fields = skep_new_array(arena, SkepField, n_fields + n_written);
    const char **defaults = skep_new_array(arena, const char *, n_fields + n_written);
    for (size_t i = 0; i < n_fields; i++)
        fields[i] = given->fields[i];
    for (size_t i = 0; i < n_written; i++) {
        const SkepColumnDefinition *column =
            i < clauses->columns.n ? &clauses->columns.items[i]
                                   : &clauses->partition_columns.items[i - clauses->columns.n];
        if (column->type == NULL)
            continue;
        if (column->default_text != NULL)
            table->defaults = defaults;
        defaults[n_fields] = column->default_text;
        fields[n_fields++] =
            (SkepField){ column->name,
                         skep_with_default_collation(arena, column->type, clauses->collation),
                         !column->not_null, column->comment };
    }
    table->schema = skep_type_struct(arena, fields, n_fields);
}

/* Returns where each column stood before. */
static size_t *move_partition_columns_last(SkepArena *arena, SkepTable *table, SkepColumnList named,
                                           GError **error)
{
    size_t n_fields = table->schema->n_fields;
    size_t *order = skep_new_unset(arena, size_t, n_fields);
    bool *moved = skep_new_array(arena, bool, n_fields);
    for (size_t i = 0; i < named.n; i++) {
        ptrdiff_t column = skep_schema_find(table->schema, named.items[i].name);
        if (column < 0 || moved[column] || named.n > n_fields) {
            skep_error_set(error,
                           column < 0 ? SKEP_ERROR_COLUMN_NOT_DEFINED_IN_TABLE
                                      : SKEP_ERROR_COLUMN_ALREADY_EXISTS,
                           named.items[i].span,
                           "PARTITIONED BY has to name columns of the table, each once, and `%s` "
                           "does not fit.",
                           named.items[i].name);
            return NULL;
        }
        moved[column] = true;
        order[n_fields - named.n + i] = (size_t) column;
    }
    for (size_t column = 0, n_placed = 0; column < n_fields; column++) {
        if (!moved[column])
            order[n_placed++] = column;
    }
    SkepField *fields = skep_new_unset(arena, SkepField, n_fields);
    const char **defaults = skep_new_unset(arena, const char *, n_fields);
    for (size_t i = 0; i < n_fields; i++) {
        fields[i] = table->schema->fields[order[i]];
        defaults[i] = skep_table_default(table, order[i]);
    }
    table->schema = skep_type_struct(arena, fields, n_fields);
    table->defaults = table->defaults == NULL ? NULL : defaults;
    table->n_partition_columns = named.n;
    return order;
}

/* Takes the columns, or only the partition columns, from the files and folders at the location. */
static bool discover_columns(SkepCommandCall *call, SkepTable *table, GError **error)
{
    const SkepType *declared = table->schema->n_fields > 0 ? table->schema : NULL;
    SkepRelation relation;
    table->schema = declared;
    if (!skep_relation_init(&relation, call->catalog, call->context, table, error) ||
        !skep_relation_discover(call->context, &relation, error))
        return false;
    if (declared != NULL && relation.n_partition_columns == 0)
        return true;
    table->schema = relation.schema;
    table->n_partition_columns = relation.n_partition_columns;
    table->defaults = NULL;
    return true;
}

static bool define_columns_from_query(Creation *creation, GError **error)
{
    SkepArena *arena = creation->arena;
    const SkepTableClauses *clauses = &creation->plan->command->table;
    const SkepPlan *query = skep_plan_child(creation->plan, 0);
    SkepTable *table = creation->table;
    set_columns(arena, table, clauses,
                skep_type_all_nullable(arena, skep_plan_schema(arena, query)));
    if (table->schema->n_fields > query->output.n)
        return skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                         "A table that is created AS SELECT takes its columns' types from the "
                         "query. Name its partition columns without types, and no others.");
    const size_t *order =
        move_partition_columns_last(arena, table, clauses->partition_columns, error);
    SkepExprList columns = { 0 };
    for (size_t i = 0; order != NULL && i < query->output.n; i++)
        skep_exprs_add(arena, &columns, query->output.items[order[i]]);
    creation->query = skep_plan_over(arena, SKEP_PLAN_PROJECT, columns, query);
    return order != NULL;
}

static bool define_columns(Creation *creation, GError **error)
{
    const SkepTableClauses *clauses = &creation->plan->command->table;
    SkepTable *table = creation->table;
    if (creation->plan->children.n > 0)
        return define_columns_from_query(creation, error);
    set_columns(creation->arena, table, clauses, NULL);
    if (clauses->columns.n == 0 && !creation->may_share_folder)
        return skep_fail(
            error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA,
            "A table needs columns, or AS SELECT, or a LOCATION whose files have them.");
    SkepFileStatus location = { 0 };
    if (creation->may_share_folder &&
        !skep_fs_probe(creation->transaction->warehouse->fs, creation->arena, table->location,
                       &location, error))
        return false;
    creation->partitions_are_inferred =
        clauses->columns.n == 0 ||
        (location.is_directory && clauses->partition_columns.n == 0 && !skep_table_is_hive(table));
    if (creation->partitions_are_inferred)
        return discover_columns(creation->call, table, error);
    return move_partition_columns_last(creation->arena, table, clauses->partition_columns, error) !=
           NULL;
}

static bool copy_definition(Creation *creation, GError **error)
{
    SkepCommandCall *call = creation->call;
    const SkepCommand *command = creation->plan->command;
    const SkepTable *model = skep_find_target(call->catalog, call->context, command->other_name,
                                              SKEP_NO_SPAN, SKEP_ACCEPT_ANY, error);
    if (model == NULL)
        return false;
    SkepTable *table = creation->table;
    bool is_view = model->kind == SKEP_TABLE_VIEW;
    table->schema =
        is_view ? skep_type_all_nullable(creation->arena, model->schema) : model->schema;
    table->n_partition_columns = model->n_partition_columns;
    table->defaults = model->defaults;
    table->n_buckets = model->n_buckets;
    table->bucket_columns = model->bucket_columns;
    table->sort_columns = model->sort_columns;
    if (!is_view && !skep_clauses_name_storage(&command->table)) {
        table->provider = model->provider;
        table->serde = model->serde;
        table->input_format = model->input_format;
        table->output_format = model->output_format;
        table->options = model->options;
    }
    return true;
}

/* All but its columns. */
static bool define_table(Creation *creation, GError **error)
{
    SkepContext *context = creation->call->context;
    SkepWarehouse *warehouse = creation->transaction->warehouse;
    const SkepCommand *command = creation->plan->command;
    const SkepTableClauses *clauses = &command->table;
    SkepQualifiedName name;
    if (!skep_qualify_name(context, command->name, &name, error) ||
        !skep_check_new_table(name.name, error))
        return false;
    const SkepDatabase *database =
        skep_transaction_get_database(creation->transaction, name.database, error);
    if (database == NULL)
        return false;
    const char *path = skep_clauses_location(clauses);
    /* No grant covers the usual folder, where another's table may have left files. */
    creation->may_share_folder =
        path != NULL ||
        (command->external && skep_is_administrator(creation->call->catalog, context));
    SkepTable *table = creation->table;
    *table = (SkepTable){
        .id = skep_table_new_id(),
        .database = name.database,
        .name = name.name,
        .kind = path != NULL || command->external ? SKEP_TABLE_EXTERNAL : SKEP_TABLE_MANAGED,
        .comment = clauses->comment,
        .owner = context->user,
        .created = context->now,
        .location = skep_warehouse_resolve_path(
            warehouse, creation->arena, database->location,
            path != NULL ? path : skep_folder_name(creation->arena, name.name), error),
        .n_buckets = clauses->n_buckets,
        .bucket_columns = clauses->bucket_columns,
        .sort_columns = clauses->sort_columns,
    };
    return table->location != NULL &&
           skep_table_set_storage(context, table, clauses, false, error) &&
           skep_table_set_properties(creation->arena, table, clauses->properties, error);
}

/* Files. */

static bool replaces_in_place(const Creation *creation)
{
    return creation->replaced != NULL &&
           g_strcmp0(creation->replaced->location, creation->table->location) == 0;
}

/* A table must not take over, and later delete or mix with, files that are not its own. */
static bool check_location(const Creation *creation, bool *exists, GError **error)
{
    const SkepTable *table = creation->table;
    SkepFileSystem *fs = creation->transaction->warehouse->fs;
    SkepFileStatus folder;
    SkepFileStatusList entries = { 0 };
    if (!skep_fs_probe(fs, creation->arena, table->location, &folder, error))
        return false;
    *exists = folder.path != NULL;
    bool adopts_files = creation->may_share_folder && creation->query == NULL;
    bool inherits_files = replaces_in_place(creation) && creation->replaced->kind == table->kind;
    if (!creation->may_share_folder &&
        !skep_transaction_check_alone(creation->transaction, table->location, true, table, error))
        return false;
    if (!*exists || adopts_files || inherits_files)
        return true;
    if (folder.is_directory && !skep_fs_list(fs, creation->arena, table->location, &entries, error))
        return false;
    return (folder.is_directory && entries.n == 0) ||
           skep_fail(
               error, SKEP_ERROR_LOCATION_ALREADY_EXISTS,
               "Cannot create %s, as its location %s already holds files. Choose another name "
               "or location, or remove them.",
               skep_table_quote(creation->arena, table), table->location);
}

static bool add_recovered_partitions(Creation *creation, GError **error)
{
    SkepTransaction *transaction = creation->transaction;
    SkepPartitionList partitions;
    if (!creation->partitions_are_inferred || creation->table->n_partition_columns == 0)
        return true;
    if (!skep_partitions_recover(transaction->context, transaction->warehouse->fs, creation->table,
                                 &partitions, error))
        return false;
    if (partitions.n == 0)
        return skep_fail(error, SKEP_ERROR_COMMAND_FAILED,
                         "The partitions of a table have to lie right under its location, unlike "
                         "those under %s. A temporary view can read them.",
                         creation->table->location);
    for (size_t i = 0; i < partitions.n; i++)
        skep_transaction_add(transaction,
                             (SkepChange){ SKEP_CHANGE_PUT_PARTITION, .table = creation->table,
                                           partitions.items[i] });
    return true;
}

static bool drop_replaced(Creation *creation, bool was_read, GError **error)
{
    SkepTransaction *transaction = creation->transaction;
    const SkepTable *replaced = creation->replaced;
    SkepStatement *statement = skep_statement_get(creation->call->catalog, transaction->context);
    if (was_read && !skep_statement_check_unchanged(statement, replaced, error))
        return false;
    skep_transaction_add(transaction, (SkepChange){ SKEP_CHANGE_DROP_TABLE, .table = replaced });
    if (replaces_in_place(creation) && creation->table->kind == SKEP_TABLE_EXTERNAL)
        return true;
    return skep_drop_files(transaction, replaced, replaced, error);
}

static bool fill_and_commit(Creation *creation, GError **error)
{
    SkepCommandCall *call = creation->call;
    SkepTransaction *transaction = creation->transaction;
    const SkepTable *table = creation->table;
    SkepStatement *statement = skep_statement_get(call->catalog, call->context);
    bool is_external = table->kind == SKEP_TABLE_EXTERNAL;
    SkepTableWrite *write = skep_table_write_new(&(SkepTableWrite){
        .call = call,
        .transaction = transaction,
        .table = table,
        .mode =
            is_external && replaces_in_place(creation) ? SKEP_WRITE_OVERWRITE : SKEP_WRITE_APPEND,
        .always_file = is_external,
        .is_new = true,
    });
    bool exists = false;
    bool reads_replaced =
        creation->replaced != NULL && skep_statement_reads(statement, creation->replaced);
    if (!check_location(creation, &exists, error) ||
        (reads_replaced && skep_statement_open_whole(statement, creation->replaced, error) == NULL))
        return false;
    if (creation->query != NULL) {
        if (!skep_table_write_run(write, creation->query, error) ||
            !skep_table_write_finish(write, error))
            return false;
        call->n_modified_rows = skep_table_write_count(write);
    }

    if (!skep_transaction_lock(transaction, error) ||
        (creation->replaced != NULL && !drop_replaced(creation, reads_replaced, error)))
        return false;
    if (!is_external || (!exists && strpbrk(table->location, "*?[{") == NULL))
        skep_commit_make_folder(transaction->files, table->location);
    skep_transaction_add(transaction, (SkepChange){ SKEP_CHANGE_PUT_TABLE, .table = table });
    return add_recovered_partitions(creation, error) &&
           (creation->query == NULL || skep_table_writes_publish(&write, 1, error)) &&
           skep_transaction_commit(transaction, error);
}

bool skep_run_create_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepArena *arena = call->context->arena;
    if (command->temporary && plan->children.n > 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "CREATE TEMPORARY TABLE AS SELECT is not supported. Use CREATE TEMPORARY "
                         "VIEW, or a table.");
    if (command->temporary)
        return skep_run_create_view_using(call, plan, error);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    Creation creation = { call, arena, plan, transaction, skep_new(arena, SkepTable) };
    bool replaces = command->or_replace || command->replace;
    if (!define_table(&creation, error) ||
        !skep_claim_name(call, transaction, creation.table, replaces, &creation.replaced, error))
        return false;
    if (creation.replaced != NULL && !replaces)
        return command->if_not_exists || skep_fail_table_exists(error, arena, creation.replaced);
    if (creation.replaced == NULL && command->replace && !command->or_replace)
        return skep_fail_table_not_found(call->catalog, call->context, command->name,
                                         command->name_span, error);
    if (creation.replaced != NULL && creation.replaced->kind == SKEP_TABLE_VIEW)
        return skep_fail(error, SKEP_ERROR_EXPECT_TABLE_NOT_VIEW__NO_ALTERNATIVE,
                         "%s is a view, which a table cannot replace.",
                         skep_table_quote(arena, creation.replaced));
    bool is_copy = command->kind == SKEP_COMMAND_CREATE_TABLE_LIKE;
    return (is_copy ? copy_definition(&creation, error) : define_columns(&creation, error)) &&
           skep_table_check(call, creation.table, error) && fill_and_commit(&creation, error);
}

/* Without a path there are no files, and so it is a view that has no rows. */
static bool create_empty_view(SkepCommandCall *call, const SkepCommand *command, GError **error)
{
    SkepContext *context = call->context;
    SkepArena *arena = context->arena;
    SkepTable view = { .kind = SKEP_TABLE_VIEW,
                       .owner = context->user,
                       .created = context->now,
                       .view_database = context->database };
    set_columns(arena, &view, &command->table, NULL);
    if (view.schema->n_fields == 0)
        return skep_fail(error, SKEP_ERROR_UNABLE_TO_INFER_SCHEMA,
                         "A temporary view or table over files needs OPTIONS (path '...').");
    g_autoptr(GString) query = g_string_new("SELECT ");
    const char **names = skep_new_unset(arena, const char *, view.schema->n_fields);
    for (size_t i = 0; i < view.schema->n_fields; i++) {
        names[i] = view.schema->fields[i].name;
        g_string_append_printf(query, "%sNULL AS %s", i > 0 ? ", " : "",
                               skep_identifier_quote(arena, names[i]));
    }
    view.view_text = skep_arena_printf(arena, "%s WHERE false", query->str);
    view.view_columns = names;
    return skep_check_unique_names(arena, view.schema, error) &&
           skep_put_temporary_view(call, command, &view, error);
}

bool skep_run_create_view_using(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    const char *path = skep_clauses_location(&command->table);
    if (path == NULL)
        return create_empty_view(call, command, error);
    const char *added = skep_temporary_get_path(&call->catalog->added_files, context->arena, path);
    SkepTable view = {
        .kind = SKEP_TABLE_EXTERNAL,
        .temporary = true,
        .owner = context->user,
        .created = context->now,
        .location = skep_warehouse_resolve_path(call->catalog->warehouse, context->arena, NULL,
                                                added ? added : path, error),
    };
    set_columns(context->arena, &view, &command->table, NULL);
    return view.location != NULL &&
           skep_table_set_storage(context, &view, &command->table, false, error) &&
           discover_columns(call, &view, error) &&
           skep_check_unique_names(context->arena, view.schema, error) &&
           skep_put_temporary_view(call, command, &view, error);
}
