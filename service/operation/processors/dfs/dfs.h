/* dfs.h - DFS: the commands of Hadoop's file system shell, on Skep's own file layer.
 *
 * Output is Hadoop's, a row for each line. Where Hadoop would report a failure and go on with the
 * next path, the statement fails. */
#pragma once

#include "service/operation/processors/processor.h"

typedef struct SkepDfs SkepDfs;

typedef struct {
    const char *name;
    const char *flags;                 /* separated by spaces */
    const char *operands;              /* for the usage */
    size_t min_operands, max_operands; /* a maximum of 0 is none */
    bool (*run)(SkepDfs *dfs, GError **error);
} SkepDfsCommand;

struct SkepDfs {
    SkepProcessorCall *call;
    SkepArena *arena;
    SkepFileSystem *fs;
    const SkepDfsCommand *command;
    const char **flags; /* those that were given */
    size_t n_flags;
    const char **operands;
    size_t n_operands;
};

/* Each list ends with a command without a name. */
extern const SkepDfsCommand skep_dfs_looking_commands[];
extern const SkepDfsCommand skep_dfs_reading_commands[];
extern const SkepDfsCommand skep_dfs_changing_commands[];

bool skep_dfs_has_flag(const SkepDfs *dfs, const char *flag);
void skep_dfs_print(SkepDfs *dfs, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Fails with "ls: `path': reason", as Hadoop words it. */
bool skep_dfs_fail(const SkepDfs *dfs, SkepCondition condition, const char *path,
                   const char *reason, GError **error);

/* An absolute path. A relative one lies under the warehouse. */
const char *skep_dfs_resolve(SkepDfs *dfs, const char *written, GError **error);
/* Sets status->path to NULL if nothing is there. */
bool skep_dfs_find(SkepDfs *dfs, const char *path, SkepFileStatus *status, GError **error);
/* What operands[first, end) match. A pattern that matches nothing is an error if `must_exist`. */
bool skep_dfs_expand(SkepDfs *dfs, size_t first, size_t end, bool must_exist,
                     SkepFileStatusList *matches, GError **error);

typedef bool (*SkepDfsAction)(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error);

/* Acts on all that the operands match, once each has been found to match something. */
bool skep_dfs_for_each(SkepDfs *dfs, SkepDfsAction act, void *data, GError **error);
bool skep_dfs_act_on_all(SkepDfs *dfs, SkepFileStatusList items, SkepDfsAction act, void *data,
                         GError **error);
/* Acts on `root` and all below it, each directory before its entries. */
bool skep_dfs_walk(SkepDfs *dfs, const SkepFileStatus *root, SkepDfsAction act, void *data,
                   GError **error);
/* All that the walk comes to, in that order. */
bool skep_dfs_list_tree(SkepDfs *dfs, const SkepFileStatus *root, SkepFileStatusList *items,
                        GError **error);

static inline const char *skep_dfs_base_name(const char *path)
{
    return strrchr(path, '/') + 1;
}
