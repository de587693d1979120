/* actions.h - a commit's changes as a list of calls to the metastore.
 *
 * The metastore has no transaction over several calls. So each action also has the call that takes
 * it back, for when a later one is refused, and a guard, by which a replay tells that it is done.
 * The list is a Thrift message, which the commit's record carries. */
#pragma once

#include "catalog/metastore/metastore.h"

/* Without arguments it is no call. */
typedef struct {
    SkepMetastoreMethod method;
    SkepWireValue arguments;
} SkepMetastoreCall;

typedef struct {
    SkepMetastore *metastore;
    SkepArena *arena;
    SkepWireValue *items;
    size_t n;
} SkepActions;

/* A replay makes the call only while the stored table `subject` exists under its name and id, or,
 * to create it, while it does not. An absent subject guards nothing. */
void skep_actions_add(SkepActions *actions, SkepWireValue subject, SkepMetastoreCall call,
                      SkepMetastoreCall undo);
/* Changes to grants, which come after all calls. */
GBytes *skep_actions_encode(const SkepActions *actions, SkepOptions grants);

/* The coordinator's methods. */
GBytes *skep_actions_prepare(SkepCoordinator *coordinator, const SkepCatalogChanges *changes,
                             SkepLockKeys keys, SkepStepList steps, GError **error);
SkepRecordOutcome skep_actions_apply(SkepCoordinator *coordinator, GBytes *prepared, bool replaying,
                                     GError **error);

/* A struct with one field replaced. */
SkepWireValue skep_stored_with(SkepArena *arena, SkepWireValue stored, SkepWireValue field);

/* Calls on stored tables and lists of stored partitions. None makes the metastore delete files. */
SkepMetastoreCall skep_create_table_call(SkepArena *arena, SkepWireValue table);
/* If it `cascades`, the partitions get the new columns too. */
SkepMetastoreCall skep_alter_table_call(SkepArena *arena, SkepWireValue from, SkepWireValue to,
                                        bool cascades);
SkepMetastoreCall skep_drop_table_call(SkepArena *arena, SkepWireValue table);
SkepMetastoreCall skep_add_partitions_call(SkepArena *arena, SkepWireValue table,
                                           SkepWireValue partitions);
SkepMetastoreCall skep_alter_partitions_call(SkepArena *arena, SkepWireValue table,
                                             SkepWireValue partitions);
SkepMetastoreCall skep_drop_partitions_call(SkepArena *arena, SkepWireValue table,
                                            SkepWireValue partitions);

/* partition_changes.c. `stored` is the table's struct as it will be by then. */

/* Adds the actions for those of `changes` that are about this table's partitions. The metastore
 * has them under the struct `former`, which is absent for a new table. */
bool skep_actions_change_partitions(SkepActions *actions, const SkepCatalogChanges *changes,
                                    const SkepTable *table, SkepWireValue former,
                                    SkepWireValue stored, GError **error);
bool skep_actions_drop_all_partitions(SkepActions *actions, SkepWireValue stored, GError **error);
/* For a table whose folder is moved, with the partitions in it. */
bool skep_actions_move_partitions(SkepActions *actions, SkepWireValue former, SkepWireValue stored,
                                  GError **error);
/* Tells Hive that its row counts no longer hold where the steps change files. */
bool skep_actions_outdate_statistics(SkepActions *actions, SkepWireValue stored, SkepStepList steps,
                                     GError **error);
