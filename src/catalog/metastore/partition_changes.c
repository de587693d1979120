/* partition_changes.c - turns a commit's changes to partitions into actions, a page in each. */
#include "catalog/metastore/actions.h"
#include "catalog/partitions.h"
#include "storage/fs/path.h"

/* The widths of the metastore's columns. */
#define LONGEST_VALUE 256
#define LONGEST_NAME 767

typedef struct {
    SkepWireValue *items;
    size_t n;
} Structs;

typedef SkepMetastoreCall (*PartitionCall)(SkepArena *arena, SkepWireValue table,
                                           SkepWireValue partitions);

static void structs_add(SkepArena *arena, Structs *list, SkepWireValue item)
{
    list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof item);
    list->items[list->n++] = item;
}

static SkepWireValue page_of(Structs list, size_t first)
{
    return skep_wire_list(0, T_STRUCT, list.items + first,
                          MIN(list.n - first, SKEP_METASTORE_PAGE));
}

/* `before` has what `undo` needs for each of `after`. */
static void add_in_pages(SkepActions *actions, SkepWireValue table, PartitionCall call,
                         Structs after, PartitionCall undo, Structs before)
{
    for (size_t first = 0; first < after.n; first += SKEP_METASTORE_PAGE)
        skep_actions_add(actions, table, call(actions->arena, table, page_of(after, first)),
                         undo(actions->arena, table, page_of(before, first)));
}

static void alter_in_pages(SkepActions *actions, SkepWireValue table, Structs before, Structs after)
{
    add_in_pages(actions, table, skep_alter_partitions_call, after, skep_alter_partitions_call,
                 before);
}

static void drop_in_pages(SkepActions *actions, SkepWireValue table, Structs dropped)
{
    add_in_pages(actions, table, skep_drop_partitions_call, dropped, skep_add_partitions_call,
                 dropped);
}

static const char *folder_of(SkepArena *arena, SkepWireValue owner, int16_t storage)
{
    return skep_location_read(
        arena, skep_required_text(skep_wire_field(owner, storage), STORAGE_LOCATION));
}

static SkepWireValue with_table(SkepArena *arena, SkepWireValue partition, SkepWireValue table)
{
    return skep_wire_merge(
        arena, partition,
        SKEP_WIRE_STRUCT(
            arena, 0,
            skep_wire_as_field(PARTITION_DATABASE, skep_wire_field(table, TABLE_DATABASE)),
            skep_wire_as_field(PARTITION_TABLE, skep_wire_field(table, TABLE_NAME))));
}

static SkepWireValue with_storage(SkepArena *arena, SkepWireValue partition, SkepWireValue storage,
                                  const char *folder)
{
    SkepWireValue location = skep_wire_text(STORAGE_LOCATION, skep_location_write(arena, folder));
    return skep_stored_with(
        arena, partition,
        skep_wire_as_field(PARTITION_STORAGE, skep_stored_with(arena, storage, location)));
}

/* Absent if Hive does not trust the counts of this table or partition anyway. */
static SkepWireValue without_exact_counts(SkepArena *arena, SkepWireValue stored, int16_t id)
{
    SkepOptions parameters = skep_parameters_read(arena, skep_wire_field(stored, id));
    if (skep_properties_get(parameters, SKEP_EXACT_STATISTICS_KEY) == NULL)
        return (SkepWireValue){ 0 };
    parameters = skep_properties_without(arena, parameters, SKEP_EXACT_STATISTICS_KEY);
    return skep_stored_with(arena, stored, skep_parameters_write(arena, id, parameters));
}

/* What a statement asked for. */

typedef struct {
    SkepActions *actions;
    const SkepTable *table;
    SkepWireValue stored;
    GHashTable *existing; /* structs by their names in the metastore */
    Structs added, dropped, before, after;
} Sorting;

static bool is_about(const SkepChange *change, const SkepTable *table)
{
    return (change->kind == SKEP_CHANGE_PUT_PARTITION ||
            change->kind == SKEP_CHANGE_DROP_PARTITION) &&
           change->table->id == table->id;
}

static bool fetch_existing(Sorting *sorting, const SkepCatalogChanges *changes,
                           SkepWireValue former, GError **error)
{
    SkepArena *arena = sorting->actions->arena;
    SkepNameList names = { 0 };
    for (const SkepChange *change = changes->items; change < changes->items + changes->n;
         change++) {
        if (is_about(change, sorting->table) && change->partition.stored_name != NULL)
            skep_names_add(arena, &names, change->partition.stored_name);
    }
    SkepWireValue list;
    if (!skep_metastore_fetch_partitions(sorting->actions->metastore, arena, former,
                                         (SkepName){ names.items, names.n }, &list, error))
        return false;
    for (size_t i = 0; i < list.n_items; i++) {
        SkepName values = skep_stored_partition_values(arena, list.items[i]);
        g_hash_table_insert(sorting->existing,
                            (char *) skep_stored_partition_name(arena, former, values),
                            (void *) &list.items[i]);
    }
    return true;
}

static SkepWireValue storage_for(const Sorting *sorting, const SkepPartition *partition)
{
    SkepArena *arena = sorting->actions->arena;
    SkepWireValue storage = skep_wire_field(sorting->stored, TABLE_STORAGE);
    const SkepTable *own = partition->storage;
    if (own == NULL)
        return storage;
    SkepWireValue serde =
        SKEP_WIRE_STRUCT(arena, STORAGE_SERDE, skep_wire_text(SERDE_LIBRARY, own->serde),
                         skep_parameters_write(arena, SERDE_PARAMETERS, own->options));
    return skep_wire_merge(
        arena, storage,
        SKEP_WIRE_STRUCT(arena, 0, serde, skep_wire_text(STORAGE_INPUT_FORMAT, own->input_format),
                         skep_wire_text(STORAGE_OUTPUT_FORMAT, own->output_format)));
}

static bool check_lengths(SkepArena *arena, SkepWireValue table, SkepName values, GError **error)
{
    const char *name = skep_stored_partition_name(arena, table, values);
    bool fits = g_utf8_strlen(name, -1) <= LONGEST_NAME;
    for (size_t i = 0; i < values.n; i++)
        fits &= g_utf8_strlen(values.parts[i], -1) <= LONGEST_VALUE;
    if (!g_utf8_validate(name, -1, NULL))
        return skep_fail(error, SKEP_ERROR_INVALID_ARGUMENT,
                         "A partition's values in a Hive Metastore must be valid UTF-8.");
    return fits ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                     "The partition %.100s... is too long for a Hive Metastore, which takes "
                     "%d characters in a value and %d in all.",
                     name, LONGEST_VALUE, LONGEST_NAME);
}

static bool sort_change(Sorting *sorting, const SkepChange *change, GError **error)
{
    SkepArena *arena = sorting->actions->arena;
    const SkepPartition *partition = &change->partition;
    const SkepWireValue *existing =
        partition->stored_name == NULL
            ? NULL
            : g_hash_table_lookup(sorting->existing, partition->stored_name);
    if (change->kind == SKEP_CHANGE_DROP_PARTITION) {
        if (existing != NULL && g_hash_table_remove(sorting->existing, partition->stored_name))
            structs_add(arena, &sorting->dropped, *existing);
        return true;
    }
    SkepName values = { skep_partition_texts(arena, sorting->table, partition->name),
                        sorting->table->n_partition_columns };
    SkepWireValue draft = SKEP_WIRE_STRUCT(
        arena, 0,
        existing != NULL ? skep_wire_field(*existing, PARTITION_VALUES)
                         : skep_wire_texts(arena, PARTITION_VALUES, values.parts, values.n),
        skep_wire_number(PARTITION_CREATED, T_I32, partition->created / G_USEC_PER_SEC),
        skep_parameters_write(arena, PARTITION_PARAMETERS, (SkepOptions){ 0 }));
    draft = with_storage(arena, with_table(arena, draft, sorting->stored),
                         storage_for(sorting, partition),
                         skep_partition_folder(arena, sorting->table, partition));
    structs_add(arena, existing == NULL ? &sorting->added : &sorting->after, draft);
    if (existing != NULL)
        structs_add(arena, &sorting->before, *existing);
    return check_lengths(arena, sorting->stored, values, error);
}

/* Two writes of one statement may both bring a partition, and the metastore takes it only once. */
bool skep_actions_change_partitions(SkepActions *actions, const SkepCatalogChanges *changes,
                                    const SkepTable *table, SkepWireValue former,
                                    SkepWireValue stored, GError **error)
{
    g_autoptr(GHashTable) existing = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) put = g_hash_table_new(g_str_hash, g_str_equal);
    Sorting sorting = { actions, table, stored, existing };
    if (!fetch_existing(&sorting, changes, former, error))
        return false;
    for (const SkepChange *change = changes->items; change < changes->items + changes->n;
         change++) {
        if (!is_about(change, table) ||
            (change->kind == SKEP_CHANGE_PUT_PARTITION && change->partition.stored_name == NULL &&
             !g_hash_table_add(put, (char *) change->partition.name)))
            continue;
        if (!sort_change(&sorting, change, error))
            return false;
    }
    add_in_pages(actions, stored, skep_add_partitions_call, sorting.added,
                 skep_drop_partitions_call, sorting.added);
    alter_in_pages(actions, stored, sorting.before, sorting.after);
    drop_in_pages(actions, stored, sorting.dropped);
    return true;
}

/* What follows from a change to the table. */

static bool fetch_all(SkepActions *actions, SkepWireValue table, Structs *all, GError **error)
{
    SkepName names = { 0 };
    SkepWireValue list;
    if ((skep_wire_field(table, TABLE_PARTITION_KEYS).n_items > 0 &&
         !skep_metastore_fetch_partition_names(actions->metastore, actions->arena, table, &names,
                                               error)) ||
        !skep_metastore_fetch_partitions(actions->metastore, actions->arena, table, names, &list,
                                         error))
        return false;
    *all = (Structs){ (SkepWireValue *) list.items, list.n_items };
    return true;
}

bool skep_actions_drop_all_partitions(SkepActions *actions, SkepWireValue stored, GError **error)
{
    Structs all;
    if (!fetch_all(actions, stored, &all, error))
        return false;
    drop_in_pages(actions, stored, all);
    return true;
}

bool skep_actions_move_partitions(SkepActions *actions, SkepWireValue former, SkepWireValue stored,
                                  GError **error)
{
    SkepArena *arena = actions->arena;
    const char *source = folder_of(arena, former, TABLE_STORAGE);
    const char *target = folder_of(arena, stored, TABLE_STORAGE);
    Structs all = { 0 };
    if (strcmp(source, target) != 0 && !fetch_all(actions, former, &all, error))
        return false;
    Structs before = { 0 };
    Structs after = { 0 };
    for (size_t i = 0; i < all.n; i++) {
        SkepWireValue partition = with_table(arena, all.items[i], stored);
        const char *folder = folder_of(arena, partition, PARTITION_STORAGE);
        if (!skep_path_is_within(folder, source))
            continue;
        structs_add(arena, &before, partition);
        structs_add(
            arena, &after,
            with_storage(arena, partition, skep_wire_field(partition, PARTITION_STORAGE),
                         skep_arena_printf(arena, "%s%s", target, folder + strlen(source))));
    }
    alter_in_pages(actions, stored, before, after);
    return true;
}

/* The folders, from the table's on, in which the steps add or remove files. Hive calls a
 * partition's folder by its name. */
static SkepName changed_folders(SkepArena *arena, const char *location, SkepStepList steps)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    SkepNameList folders = { 0 };
    for (const SkepStep *step = steps.items; step < steps.items + steps.n; step++) {
        const char *path = step->kind == SKEP_STEP_SET_ASIDE ? step->source : step->target;
        if (step->kind == SKEP_STEP_MAKE_FOLDER || !skep_path_is_within(path, location) ||
            strlen(path) == strlen(location))
            continue;
        g_autofree char *parent = g_path_get_dirname(path + strlen(location) + 1);
        if (g_hash_table_contains(seen, parent))
            continue;
        skep_names_add(arena, &folders, skep_arena_strdup(arena, parent));
        g_hash_table_add(seen, (char *) folders.items[folders.n - 1]);
    }
    return (SkepName){ folders.items, folders.n };
}

bool skep_actions_outdate_statistics(SkepActions *actions, SkepWireValue stored, SkepStepList steps,
                                     GError **error)
{
    SkepArena *arena = actions->arena;
    if (skep_wire_field(stored, TABLE_PARTITION_KEYS).n_items == 0) {
        SkepWireValue table = without_exact_counts(arena, stored, TABLE_PARAMETERS);
        if (skep_wire_is_present(table))
            skep_actions_add(actions, stored, skep_alter_table_call(arena, stored, table, false),
                             skep_alter_table_call(arena, table, stored, false));
        return true;
    }
    SkepName names = changed_folders(arena, folder_of(arena, stored, TABLE_STORAGE), steps);
    SkepWireValue list;
    if (!skep_metastore_fetch_partitions(actions->metastore, arena, stored, names, &list, error))
        return false;
    Structs before = { 0 };
    Structs after = { 0 };
    for (size_t i = 0; i < list.n_items; i++) {
        SkepWireValue partition = without_exact_counts(arena, list.items[i], PARTITION_PARAMETERS);
        if (!skep_wire_is_present(partition))
            continue;
        structs_add(arena, &before, list.items[i]);
        structs_add(arena, &after, partition);
    }
    alter_in_pages(actions, stored, before, after);
    return true;
}
