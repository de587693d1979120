/* actions.c - the calls that change tables and partitions, and running a list of them. */
#include "catalog/metastore/actions.h"

#define MESSAGE_NAME "skep_changes"

/* Commit records store these numbers. */
enum {
    MESSAGE_ACTIONS = 1,
    MESSAGE_GRANTS
};
enum {
    ACTION_CALL = 1,
    ACTION_UNDO,
    ACTION_DATABASE,
    ACTION_TABLE,
    ACTION_TABLE_ID
};
enum {
    CALL_METHOD = 1,
    CALL_ARGUMENTS
};

SkepWireValue skep_stored_with(SkepArena *arena, SkepWireValue stored, SkepWireValue field)
{
    return skep_wire_merge(arena, stored, SKEP_WIRE_STRUCT(arena, stored.id, field));
}

/* Calls. */

static SkepWireValue flag(int16_t id, bool value)
{
    return skep_wire_number(id, T_BOOL, value);
}

static SkepWireValue database_of(SkepWireValue table)
{
    return skep_wire_as_field(REQUEST_DATABASE, skep_wire_field(table, TABLE_DATABASE));
}

static SkepWireValue name_of(SkepWireValue table)
{
    return skep_wire_as_field(REQUEST_TABLE, skep_wire_field(table, TABLE_NAME));
}

/* Left alone, the metastore would list the files to sum up their sizes. */
static SkepWireValue environment(SkepArena *arena, bool cascades)
{
    static const SkepOption flags[] = { { "DO_NOT_UPDATE_STATS", "true" }, { "CASCADE", "true" } };
    return SKEP_WIRE_STRUCT(
        arena, 0,
        skep_parameters_write(arena, ENVIRONMENT_PROPERTIES, (SkepOptions){ flags, 1 + cascades }));
}

SkepMetastoreCall skep_create_table_call(SkepArena *arena, SkepWireValue table)
{
    return (SkepMetastoreCall){ CREATE_TABLE, SKEP_ARGUMENTS(arena, table) };
}

SkepMetastoreCall skep_alter_table_call(SkepArena *arena, SkepWireValue from, SkepWireValue to,
                                        bool cascades)
{
    return (SkepMetastoreCall){ ALTER_TABLE, SKEP_ARGUMENTS(arena, database_of(from), name_of(from),
                                                            to, environment(arena, cascades)) };
}

SkepMetastoreCall skep_drop_table_call(SkepArena *arena, SkepWireValue table)
{
    return (SkepMetastoreCall){ DROP_TABLE, SKEP_ARGUMENTS(arena, database_of(table),
                                                           name_of(table), flag(0, false)) };
}

SkepMetastoreCall skep_add_partitions_call(SkepArena *arena, SkepWireValue table,
                                           SkepWireValue partitions)
{
    SkepWireValue request =
        SKEP_WIRE_STRUCT(arena, 0, database_of(table), name_of(table),
                         skep_wire_as_field(REQUEST_PARTITIONS, partitions),
                         flag(ADDITION_IF_NOT_EXISTS, true), flag(ADDITION_NEEDS_RESULT, false));
    return (SkepMetastoreCall){ ADD_PARTITIONS, SKEP_ARGUMENTS(arena, request) };
}

SkepMetastoreCall skep_alter_partitions_call(SkepArena *arena, SkepWireValue table,
                                             SkepWireValue partitions)
{
    return (SkepMetastoreCall){ ALTER_PARTITIONS,
                                SKEP_ARGUMENTS(arena, database_of(table), name_of(table),
                                               partitions, environment(arena, false)) };
}

SkepMetastoreCall skep_drop_partitions_call(SkepArena *arena, SkepWireValue table,
                                            SkepWireValue partitions)
{
    const char **names = skep_new_unset(arena, const char *, partitions.n_items);
    for (size_t i = 0; i < partitions.n_items; i++)
        names[i] = skep_stored_partition_name(
            arena, table, skep_stored_partition_values(arena, partitions.items[i]));
    SkepWireValue selection =
        SKEP_WIRE_STRUCT(arena, REQUEST_PARTITIONS,
                         skep_wire_texts(arena, SELECTION_NAMES, names, partitions.n_items));
    SkepWireValue request = SKEP_WIRE_STRUCT(
        arena, 0, database_of(table), name_of(table), selection, flag(REMOVAL_DELETES_DATA, false),
        flag(REMOVAL_IF_EXISTS, true), flag(REMOVAL_NEEDS_RESULT, false));
    return (SkepMetastoreCall){ DROP_PARTITIONS, SKEP_ARGUMENTS(arena, request) };
}

/* The list. */

static SkepWireValue encode_call(SkepArena *arena, int16_t id, SkepMetastoreCall call)
{
    if (!skep_wire_is_present(call.arguments))
        return (SkepWireValue){ 0 };
    return SKEP_WIRE_STRUCT(arena, id,
                            skep_wire_text(CALL_METHOD, skep_metastore_method(call.method)->name),
                            skep_wire_as_field(CALL_ARGUMENTS, call.arguments));
}

static SkepMetastoreCall decode_call(SkepWireValue action, int16_t id)
{
    SkepWireValue encoded = skep_wire_field(action, id);
    SkepMetastoreCall call = { 0 };
    if (skep_metastore_method_find(skep_wire_field(encoded, CALL_METHOD).text, &call.method))
        call.arguments = skep_wire_field(encoded, CALL_ARGUMENTS);
    return call;
}

void skep_actions_add(SkepActions *actions, SkepWireValue subject, SkepMetastoreCall call,
                      SkepMetastoreCall undo)
{
    SkepArena *arena = actions->arena;
    actions->items =
        skep_arena_grow_array(arena, actions->items, actions->n, sizeof(SkepWireValue));
    actions->items[actions->n++] = SKEP_WIRE_STRUCT(
        arena, 0, encode_call(arena, ACTION_CALL, call), encode_call(arena, ACTION_UNDO, undo),
        skep_wire_as_field(ACTION_DATABASE, database_of(subject)),
        skep_wire_as_field(ACTION_TABLE, name_of(subject)),
        skep_wire_number(ACTION_TABLE_ID, T_I64, skep_stored_table_id(arena, subject)));
}

GBytes *skep_actions_encode(const SkepActions *actions, SkepOptions grants)
{
    if (actions->n == 0 && grants.n == 0)
        return g_bytes_new(NULL, 0);
    SkepArena *arena = actions->arena;
    struct evbuffer *message = evbuffer_new();
    skep_wire_write_message(
        message, T_CALL, MESSAGE_NAME,
        SKEP_WIRE_STRUCT(arena, 0,
                         skep_wire_list(MESSAGE_ACTIONS, T_STRUCT, actions->items, actions->n),
                         skep_parameters_write(arena, MESSAGE_GRANTS, grants)));
    GBytes *bytes = g_bytes_new(evbuffer_pullup(message, -1), evbuffer_get_length(message));
    evbuffer_free(message);
    return bytes;
}

/* Running it. */

static bool make_call(SkepMetastore *metastore, SkepMetastoreCall call, GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    return !skep_wire_is_present(call.arguments) ||
           skep_metastore_call(metastore->client, arena, call.method, call.arguments, NULL, error);
}

static bool subject_exists(SkepMetastore *metastore, SkepWireValue action, bool *exists,
                           GError **error)
{
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepWireValue stored;
    if (!skep_metastore_fetch_table(metastore, arena, skep_required_text(action, ACTION_DATABASE),
                                    skep_required_text(action, ACTION_TABLE), &stored, error))
        return false;
    *exists = skep_wire_is_present(stored) && skep_stored_table_id(arena, stored) ==
                                                  skep_wire_field(action, ACTION_TABLE_ID).number;
    return true;
}

static bool run_action(SkepMetastore *metastore, SkepWireValue action, bool replaying,
                       GError **error)
{
    SkepMetastoreCall call = decode_call(action, ACTION_CALL);
    bool exists = false;
    if (!replaying || skep_wire_field(action, ACTION_TABLE).text == NULL)
        return make_call(metastore, call, error);
    return subject_exists(metastore, action, &exists, error) &&
           (exists == (call.method == CREATE_TABLE) || make_call(metastore, call, error));
}

/* Trouble that may pass does not end a replay, whose statement may have been acknowledged. */
static bool is_final(const GError *failure, bool replaying)
{
    return replaying ? failure->code == SKEP_ERROR_COMMAND_FAILED
                     : failure->code != SKEP_ERROR_WRITE_OUTCOME_UNKNOWN;
}

SkepRecordOutcome skep_actions_apply(SkepCoordinator *coordinator, GBytes *prepared, bool replaying,
                                     GError **error)
{
    SkepMetastore *metastore = skep_metastore_of_coordinator(coordinator);
    g_autoptr(SkepArena) arena = skep_arena_new(NULL);
    SkepEnvelope envelope;
    SkepWireValue message;
    if (!skep_wire_read_message(arena, g_bytes_get_data(prepared, NULL), g_bytes_get_size(prepared),
                                &envelope, &message, error))
        return replaying ? SKEP_RECORD_IN_DOUBT : SKEP_RECORD_REFUSED;
    SkepWireValue actions = skep_wire_field(message, MESSAGE_ACTIONS);
    SkepOptions grants = skep_parameters_read(arena, skep_wire_field(message, MESSAGE_GRANTS));
    g_autoptr(GError) failure = NULL;
    size_t n_done = 0;
    while (n_done < actions.n_items &&
           run_action(metastore, actions.items[n_done], replaying, &failure))
        n_done++;
    if (failure == NULL &&
        (grants.n == 0 || skep_metastore_change_grants(metastore, arena, grants, &failure)))
        return SKEP_RECORD_WRITTEN;

    bool undone = is_final(failure, replaying);
    while (undone && n_done > 0) {
        SkepMetastoreCall undo = decode_call(actions.items[--n_done], ACTION_UNDO);
        undone = skep_wire_is_present(undo.arguments) && make_call(metastore, undo, NULL);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return undone ? SKEP_RECORD_REFUSED : SKEP_RECORD_IN_DOUBT;
}
