/* views.c - CREATE VIEW and ALTER VIEW ... AS. */
#include "commands/views.h"

#include "catalog/authority.h"
#include "commands/clauses.h"
#include "commands/targets.h"

bool skep_check_new_table(const char *name, GError **error)
{
    if (name[0] == '\0')
        return skep_fail(error, SKEP_ERROR_INVALID_SCHEMA_OR_RELATION_NAME,
                         "A table or view cannot have an empty name.");
    return true;
}

/* It may have been created since the statement was checked. What replaces it has its owner. */
static bool take_over(SkepCommandCall *call, SkepTable *table, const SkepTable *replaced,
                      GError **error)
{
    table->owner = replaced->owner;
    table->owner_is_role = replaced->owner_is_role;
    return skep_authorize(call->catalog, call->context, skep_table_object(replaced),
                          SKEP_MAY(OWNERSHIP), error);
}

bool skep_claim_name(SkepCommandCall *call, SkepTransaction *transaction, SkepTable *table,
                     bool replacing, const SkepTable **existing, GError **error)
{
    SkepExternalCatalog *external = transaction->external;
    SkepArena *arena = transaction->arena;
    const SkepTable *found = NULL;
    if (!skep_session_catalog_find_table(call->catalog, call->context,
                                         skep_table_name(arena, table), false, &found, error))
        return false;
    *existing = found;
    if (found != NULL && !replacing)
        return true;
    skep_transaction_touch(transaction, table);
    if (found != NULL)
        skep_transaction_touch(transaction, found);
    if (!skep_transaction_reserve(transaction, error) ||
        skep_transaction_get_database(transaction, table->database, error) == NULL ||
        !external->get_table(external, arena, table->database, table->name, existing, error) ||
        (replacing && *existing != NULL && !take_over(call, table, *existing, error)))
        return false;
    bool is_covered = *existing == NULL || (*existing)->location == NULL ||
                      g_strcmp0((*existing)->location, table->location) == 0 ||
                      (found != NULL && g_strcmp0((*existing)->location, found->location) == 0);
    return is_covered || !replacing || skep_fail_table_changed(error, arena, table);
}

/* `columns` rename the query's, if there are any. */
static bool set_query(SkepContext *context, SkepTable *view, const SkepPlan *plan,
                      SkepColumnList columns, GError **error)
{
    SkepArena *arena = context->arena;
    const SkepType *schema = skep_plan_schema(arena, skep_plan_child(plan, 0));
    if (columns.n > 0 && columns.n != schema->n_fields)
        return skep_fail(
            error,
            columns.n < schema->n_fields
                ? SKEP_ERROR_CREATE_VIEW_COLUMN_ARITY_MISMATCH__TOO_MANY_DATA_COLUMNS
                : SKEP_ERROR_CREATE_VIEW_COLUMN_ARITY_MISMATCH__NOT_ENOUGH_DATA_COLUMNS,
            "The view names %zu columns, but its query gives %zu.", columns.n, schema->n_fields);
    SkepField *fields = skep_new_unset(arena, SkepField, schema->n_fields);
    const char **query_columns = skep_new_unset(arena, const char *, schema->n_fields);
    g_autoptr(GHashTable) seen = g_hash_table_new(
        skep_identifier_hash, context->case_sensitive ? g_str_equal : skep_identifier_equal);
    for (size_t i = 0; i < schema->n_fields; i++) {
        fields[i] = schema->fields[i];
        query_columns[i] = fields[i].name;
        if (columns.n > 0) {
            fields[i].name = columns.items[i].name;
            fields[i].comment = columns.items[i].comment;
        }
        if (!g_hash_table_add(seen, (char *) fields[i].name))
            return skep_fail(error, SKEP_ERROR_COLUMN_ALREADY_EXISTS,
                             "The column %s already exists. Give one of them another name.",
                             skep_identifier_quote(arena, fields[i].name));
    }
    view->schema = skep_type_struct(arena, fields, schema->n_fields);
    view->view_columns = query_columns;
    view->view_text = plan->command->text;
    view->view_database = context->database;
    view->view_settings = skep_stored_settings_capture(context);
    return skep_check_collations(view->schema, error);
}

bool skep_put_temporary_view(SkepCommandCall *call, const SkepCommand *command, SkepTable *view,
                             GError **error)
{
    SkepArena *arena = call->context->arena;
    if (command->name.n > 1)
        return skep_fail_at(error, SKEP_ERROR_TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS,
                            command->name_span,
                            "A temporary view is in no database, so its name has one part, unlike "
                            "%s.",
                            skep_name_quote(arena, command->name));
    view->temporary = true;
    view->database = command->global ? SKEP_GLOBAL_TEMPORARY_DATABASE : NULL;
    view->name = skep_identifier_lower(arena, command->name.parts[0]);
    return skep_temporary_put_table(skep_store_of_view(call->catalog, view), view,
                                    command->or_replace) ||
           command->if_not_exists ||
           skep_fail(error, SKEP_ERROR_TEMP_TABLE_OR_VIEW_ALREADY_EXISTS,
                     "The temporary view %s already exists. Drop or replace it, or choose another "
                     "name.",
                     skep_table_quote(arena, view));
}

static bool put_permanent_view(SkepCommandCall *call, const SkepCommand *command, SkepTable *view,
                               GError **error)
{
    SkepArena *arena = call->context->arena;
    SkepQualifiedName name;
    if (!skep_qualify_name(call->context, command->name, &name, error) ||
        !skep_check_new_table(name.name, error))
        return false;
    view->database = name.database;
    view->name = name.name;
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    const SkepTable *existing = NULL;
    if (!skep_claim_name(call, transaction, view, command->or_replace, &existing, error))
        return false;
    if (existing != NULL && !command->or_replace)
        return command->if_not_exists || skep_fail_table_exists(error, arena, existing);
    if (existing != NULL && existing->kind != SKEP_TABLE_VIEW)
        return skep_fail(error, SKEP_ERROR_EXPECT_VIEW_NOT_TABLE__NO_ALTERNATIVE,
                         "%s is a table, which a view cannot replace.",
                         skep_table_quote(arena, existing));
    view->id = existing != NULL ? existing->id : skep_table_new_id();
    return skep_commit_table(transaction, view, error);
}

bool skep_run_create_view(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepCommand *command = plan->command;
    SkepContext *context = call->context;
    bool is_temporary = command->temporary || command->kind == SKEP_COMMAND_CACHE_TABLE;
    SkepTable view = {
        .kind = SKEP_TABLE_VIEW,
        .comment = command->table.comment,
        .owner = context->user,
        .created = context->now,
        .view_schema_mode =
            is_temporary ? SKEP_VIEW_BINDING : skep_view_schema_mode_find(command->schema_mode),
    };
    if (view.view_schema_mode == SKEP_VIEW_EVOLUTION && command->table.columns.n > 0)
        view.view_schema_mode = SKEP_VIEW_TYPE_EVOLUTION;
    return set_query(context, &view, plan, command->table.columns, error) &&
           skep_table_set_properties(context->arena, &view, command->table.properties, error) &&
           (is_temporary ? skep_put_temporary_view(call, command, &view, error)
                         : put_permanent_view(call, command, &view, error));
}

bool skep_run_alter_view_query(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    const SkepTable *found = skep_command_target(
        call, plan->command, SKEP_ACCEPT_VIEW | SKEP_ACCEPT_TEMPORARY_VIEW, error);
    g_autoptr(SkepTransaction) transaction = skep_transaction_new(call->catalog, call->context);
    SkepTable *view = skep_reserve_table(transaction, found, error);
    if (view == NULL || !set_query(call->context, view, plan, (SkepColumnList){ 0 }, error))
        return false;
    if (!view->temporary)
        return skep_commit_table(transaction, view, error);
    view->location = NULL;
    view->n_partition_columns = 0;
    view->defaults = NULL;
    return skep_temporary_put_table(skep_store_of_view(call->catalog, view), view, true);
}

/* The column cache keeps whatever is read, so all that is left to do is to name the query. */
bool skep_run_cache_table(SkepCommandCall *call, const SkepPlan *plan, GError **error)
{
    if (plan->children.n > 0)
        return skep_run_create_view(call, plan, error);
    return skep_command_target(call, plan->command, SKEP_ACCEPT_ANY, error) != NULL;
}
