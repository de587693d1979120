/* changes.c - turns a commit's changes to databases, tables, functions and grants into actions. */
#include "catalog/metastore/actions.h"
#include "catalog/metastore/schema.h"

static const SkepMetastoreCall no_undo = { 0 };
static const SkepWireValue absent = { 0 };

static bool fetch(SkepActions *actions, SkepMetastoreMethod method, SkepWireValue arguments,
                  SkepWireValue *result, GError **error)
{
    return skep_metastore_call(actions->metastore->client, actions->arena, method, arguments,
                               result, error);
}

/* Databases. */

static SkepMetastoreCall drop_database_call(SkepArena *arena, const char *name, bool cascades)
{
    return (SkepMetastoreCall){ DROP_DATABASE,
                                SKEP_ARGUMENTS(arena, skep_text_argument(name),
                                               skep_wire_number(0, T_BOOL, false),
                                               skep_wire_number(0, T_BOOL, cascades)) };
}

/* Hive 2 would accept these two changes, and not store them. */
static bool check_alteration(SkepArena *arena, const SkepDatabase *database, SkepWireValue former,
                             GError **error)
{
    const char *location = skep_location_read(arena, skep_required_text(former, DATABASE_LOCATION));
    return (g_strcmp0(location, database->location) == 0 &&
            g_strcmp0(skep_wire_field(former, DATABASE_DESCRIPTION).text, database->comment) ==
                0) ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "The location and the comment of a database in a Hive Metastore cannot be "
                     "changed.");
}

static SkepWireValue write_database(SkepArena *arena, const SkepDatabase *database,
                                    SkepWireValue former)
{
    SkepWireValue stored = former;
    if (!skep_wire_is_present(former))
        stored = SKEP_WIRE_STRUCT(
            arena, 0, skep_wire_text(DATABASE_NAME, database->name),
            skep_wire_text(DATABASE_DESCRIPTION, database->comment),
            skep_wire_text(DATABASE_LOCATION, skep_location_write(arena, database->location)));
    if (database->owner != NULL)
        stored = skep_wire_merge(
            arena, stored,
            SKEP_WIRE_STRUCT(
                arena, 0, skep_wire_text(DATABASE_OWNER, database->owner),
                skep_wire_number(DATABASE_OWNER_TYPE, T_I32,
                                 database->owner_is_role ? PRINCIPAL_ROLE : PRINCIPAL_USER)));
    return skep_stored_with(
        arena, stored, skep_parameters_write(arena, DATABASE_PARAMETERS, database->properties));
}

static bool put_database(SkepActions *actions, const SkepDatabase *database, GError **error)
{
    SkepArena *arena = actions->arena;
    SkepWireValue name = skep_text_argument(database->name);
    SkepWireValue former;
    if (!skep_metastore_check_name(database->name, error) ||
        !fetch(actions, GET_DATABASE, SKEP_ARGUMENTS(arena, name), &former, error))
        return false;
    SkepWireValue stored = write_database(arena, database, former);
    if (!skep_wire_is_present(former)) {
        skep_actions_add(actions, absent,
                         (SkepMetastoreCall){ CREATE_DATABASE, SKEP_ARGUMENTS(arena, stored) },
                         drop_database_call(arena, database->name, false));
        return true;
    }
    skep_actions_add(actions, absent,
                     (SkepMetastoreCall){ ALTER_DATABASE, SKEP_ARGUMENTS(arena, name, stored) },
                     (SkepMetastoreCall){ ALTER_DATABASE, SKEP_ARGUMENTS(arena, name, former) });
    return check_alteration(arena, database, former, error);
}

/* One of its tables tells a replay that it is still the same database. */
static bool drop_database(SkepActions *actions, const char *name, GError **error)
{
    SkepArena *arena = actions->arena;
    SkepWireValue tables;
    SkepWireValue witness = absent;
    if (!fetch(actions, GET_ALL_TABLES, SKEP_ARGUMENTS(arena, skep_text_argument(name)), &tables,
               error))
        return false;
    SkepNameList names = skep_names_read(arena, tables);
    if (names.n > 0 && !skep_metastore_fetch_table(actions->metastore, arena, name,
                                                   names.items[names.n - 1], &witness, error))
        return false;
    skep_actions_add(actions, witness, drop_database_call(arena, name, true), no_undo);
    return true;
}

/* Functions. */

static bool change_function(SkepActions *actions, const SkepChange *change, GError **error)
{
    SkepArena *arena = actions->arena;
    const SkepSqlFunction *function = change->function;
    SkepWireValue names = SKEP_ARGUMENTS(arena, skep_text_argument(function->database),
                                         skep_text_argument(function->name));
    const SkepMetastoreCall drop = { DROP_FUNCTION, names };
    SkepWireValue former;
    if (!fetch(actions, GET_FUNCTION, names, &former, error))
        return false;
    /* Hive 2 does not alter a function's resources, which hold the definition. */
    if (skep_wire_is_present(former))
        skep_actions_add(actions, absent, drop,
                         (SkepMetastoreCall){ CREATE_FUNCTION, SKEP_ARGUMENTS(arena, former) });
    if (change->kind == SKEP_CHANGE_DROP_FUNCTION)
        return true;
    SkepWireValue stored = skep_function_to_metastore(arena, function);
    skep_actions_add(actions, absent,
                     (SkepMetastoreCall){ CREATE_FUNCTION, SKEP_ARGUMENTS(arena, stored) }, drop);
    return true;
}

/* Tables. */

static SkepWireValue columns_of(SkepWireValue table)
{
    return skep_wire_field(skep_wire_field(table, TABLE_STORAGE), STORAGE_COLUMNS);
}

/* The metastore refuses another type in a column's place, since Hive would not rewrite the files.
 * Skep has seen to those, and so goes by way of a table that has only Spark's schema. */
static void alter_table(SkepActions *actions, SkepWireValue from, SkepWireValue to)
{
    SkepArena *arena = actions->arena;
    bool cascades = !skep_hive_columns_equal(columns_of(from), columns_of(to));
    if (!skep_hive_types_agree(columns_of(from), columns_of(to))) {
        SkepWireValue storage =
            skep_stored_with(arena, skep_wire_field(to, TABLE_STORAGE),
                             skep_wire_list(STORAGE_COLUMNS, T_STRUCT, NULL, 0));
        SkepWireValue between = skep_stored_with(arena, to, storage);
        skep_actions_add(actions, from, skep_alter_table_call(arena, from, between, false),
                         skep_alter_table_call(arena, between, from, true));
        from = between;
    }
    skep_actions_add(actions, from, skep_alter_table_call(arena, from, to, cascades),
                     skep_alter_table_call(arena, to, from, cascades));
}

static void drop_table(SkepActions *actions, SkepWireValue stored)
{
    SkepArena *arena = actions->arena;
    bool has_partitions = skep_wire_field(stored, TABLE_PARTITION_KEYS).n_items > 0;
    skep_actions_add(actions, stored, skep_drop_table_call(arena, stored),
                     has_partitions ? no_undo : skep_create_table_call(arena, stored));
}

static bool have_same_keys(SkepWireValue a, SkepWireValue b)
{
    return skep_hive_columns_equal(skep_wire_field(a, TABLE_PARTITION_KEYS),
                                   skep_wire_field(b, TABLE_PARTITION_KEYS));
}

/* In place where the metastore allows it, so that the name is never missing. */
static bool replace_table(SkepActions *actions, SkepWireValue former, SkepWireValue stored,
                          GError **error)
{
    SkepArena *arena = actions->arena;
    if (!skep_actions_drop_all_partitions(actions, former, error))
        return false;
    if (have_same_keys(former, stored)) {
        alter_table(actions, former, stored);
        return true;
    }
    skep_actions_add(actions, former, skep_drop_table_call(arena, former),
                     skep_create_table_call(arena, former));
    skep_actions_add(actions, stored, skep_create_table_call(arena, stored),
                     skep_drop_table_call(arena, stored));
    return true;
}

static bool is_same_name(const SkepTable *a, const SkepTable *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->database, b->database) == 0;
}

static const SkepChange *find_table_change(const SkepCatalogChanges *changes, SkepChangeKind kind,
                                           const SkepTable *table)
{
    for (size_t i = 0; i < changes->n; i++) {
        if (changes->items[i].kind == kind && is_same_name(changes->items[i].table, table))
            return &changes->items[i];
    }
    return NULL;
}

static bool create_table(SkepActions *actions, const SkepCatalogChanges *changes,
                         const SkepTable *table, SkepWireValue stored, GError **error)
{
    SkepArena *arena = actions->arena;
    const SkepChange *dropped = find_table_change(changes, SKEP_CHANGE_DROP_TABLE, table);
    SkepWireValue former = dropped == NULL ? absent : dropped->table->origin->stored;
    /* A view that replaces another takes its id. */
    if (table->kind == SKEP_TABLE_VIEW &&
        !skep_metastore_fetch_table(actions->metastore, arena, table->database, table->name,
                                    &former, error))
        return false;
    if (dropped != NULL || skep_stored_table_id(arena, former) == table->id)
        return replace_table(actions, former, stored, error);
    skep_actions_add(actions, stored, skep_create_table_call(arena, stored),
                     skep_drop_table_call(arena, stored));
    return true;
}

static bool change_table(SkepActions *actions, const SkepTable *table, SkepWireValue former,
                         SkepWireValue stored, GError **error)
{
    if (table->kind != SKEP_TABLE_VIEW && !have_same_keys(former, stored))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION,
                         "A Hive Metastore cannot change the partition columns of %s.",
                         skep_table_quote(actions->arena, table));
    alter_table(actions, former, stored);
    return table->kind != SKEP_TABLE_MANAGED ||
           skep_actions_move_partitions(actions, former, stored, error);
}

static bool put_table(SkepActions *actions, const SkepCatalogChanges *changes,
                      const SkepTable *table, GError **error)
{
    SkepWireValue former = table->origin == NULL ? absent : table->origin->stored;
    SkepWireValue stored;
    if (skep_metastore_name_is_hidden(table->database, table->name))
        return skep_fail(error, SKEP_ERROR_INVALID_SCHEMA_OR_RELATION_NAME,
                         "The name `" SKEP_GRANTS_VIEW "` is reserved in the default database.");
    if (!skep_table_to_metastore(actions->arena, table, former, &stored, error))
        return false;
    skep_location_index_note(actions->metastore->locations, table);
    return (table->origin == NULL ? create_table(actions, changes, table, stored, error)
                                  : change_table(actions, table, former, stored, error)) &&
           skep_actions_change_partitions(actions, changes, table, former, stored, error);
}

/* The whole commit. */

typedef struct {
    SkepActions actions;
    const SkepCatalogChanges *changes;
    GHashTable *settled; /* ids of the tables whose partitions have their actions */
    SkepOptions grants;
} Preparation;

static bool change_partitions(Preparation *preparation, const SkepTable *table, GError **error)
{
    if (!g_hash_table_add(preparation->settled, (void *) &table->id) ||
        find_table_change(preparation->changes, SKEP_CHANGE_PUT_TABLE, table) != NULL)
        return true;
    SkepWireValue stored = table->origin->stored;
    skep_location_index_note(preparation->actions.metastore->locations, table);
    return skep_actions_change_partitions(&preparation->actions, preparation->changes, table,
                                          stored, stored, error);
}

static void change_grant(Preparation *preparation, const char *key, const char *document)
{
    preparation->grants =
        skep_properties_with(preparation->actions.arena, preparation->grants, key, document);
}

static bool prepare_change(Preparation *preparation, const SkepChange *change, GError **error)
{
    SkepActions *actions = &preparation->actions;
    switch (change->kind) {
    case SKEP_CHANGE_PUT_DATABASE:
        return put_database(actions, change->database, error);
    case SKEP_CHANGE_DROP_DATABASE:
        return drop_database(actions, change->database->name, error);
    case SKEP_CHANGE_PUT_TABLE:
        return put_table(actions, preparation->changes, change->table, error);
    case SKEP_CHANGE_DROP_TABLE:
        if (find_table_change(preparation->changes, SKEP_CHANGE_PUT_TABLE, change->table) == NULL)
            drop_table(actions, change->table->origin->stored);
        return true;
    case SKEP_CHANGE_PUT_PARTITION:
    case SKEP_CHANGE_DROP_PARTITION:
        return change_partitions(preparation, change->table, error);
    case SKEP_CHANGE_PUT_FUNCTION:
    case SKEP_CHANGE_DROP_FUNCTION:
        return change_function(actions, change, error);
    case SKEP_CHANGE_PUT_GRANT:
        change_grant(preparation, change->grant->key, change->grant->value);
        return true;
    case SKEP_CHANGE_DROP_GRANT:
        change_grant(preparation, change->grant->key, "");
        return true;
    }
    g_assert_not_reached();
}

/* A table that is stored anew or dropped loses its counts anyway. */
static bool outdate_statistics(Preparation *preparation, const char *key, SkepStepList steps,
                               GError **error)
{
    SkepActions *actions = &preparation->actions;
    g_auto(GStrv) parts = g_strsplit(key, "/", 2);
    const SkepTable named = { .database = parts[0], .name = parts[1] };
    SkepWireValue stored;
    if (named.name == NULL ||
        find_table_change(preparation->changes, SKEP_CHANGE_PUT_TABLE, &named) != NULL ||
        find_table_change(preparation->changes, SKEP_CHANGE_DROP_TABLE, &named) != NULL)
        return true;
    return skep_metastore_fetch_table(actions->metastore, actions->arena, named.database,
                                      named.name, &stored, error) &&
           skep_actions_outdate_statistics(actions, stored, steps, error);
}

GBytes *skep_actions_prepare(SkepCoordinator *coordinator, const SkepCatalogChanges *changes,
                             SkepLockKeys keys, SkepStepList steps, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    g_autoptr(GHashTable) settled = g_hash_table_new(g_int64_hash, g_int64_equal);
    Preparation preparation = { { skep_metastore_of_coordinator(coordinator), arena },
                                changes,
                                settled };
    for (size_t i = 0; i < keys.n && steps.n > 0; i++) {
        if (!outdate_statistics(&preparation, keys.items[i], steps, error))
            return NULL;
    }
    for (size_t i = 0; i < changes->n; i++) {
        if (!prepare_change(&preparation, &changes->items[i], error))
            return NULL;
    }
    return skep_actions_encode(&preparation.actions, preparation.grants);
}
