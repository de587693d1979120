/* session_catalog.h - the names that one session sees: its temporary views, functions, variables
 * and added files, over the databases and tables that all sessions share.
 *
 * It is safe from any thread. What it returns is a copy in the caller's arena. Calls may block. */
#pragma once

#include "storage/relation.h"

/* What all sessions share: the external catalog, global temporary views, table locks and the
 * commit journal, under a data directory that it locks. */
typedef struct SkepWarehouse SkepWarehouse;
typedef struct SkepSessionCatalog SkepSessionCatalog;

/* Creates the directory if need be, allows `fs` into the warehouse and keeps it from the rest, and
 * finishes what a crash left half done. */
SkepWarehouse *skep_warehouse_open(const char *data_directory, const SkepSettings *settings,
                                   SkepFileSystem *fs, SkepCache *cache, GError **error);
void skep_warehouse_close(SkepWarehouse *warehouse);

SkepSessionCatalog *skep_session_catalog_new(SkepWarehouse *warehouse);
void skep_session_catalog_free(SkepSessionCatalog *catalog);

const char *skep_session_catalog_database(SkepSessionCatalog *catalog, SkepArena *arena);
bool skep_session_catalog_use(SkepSessionCatalog *catalog, const char *database, GError **error);

typedef enum {
    SKEP_TABLE_MANAGED,
    SKEP_TABLE_EXTERNAL,
    SKEP_TABLE_VIEW,
} SkepTableKind;

typedef struct {
    int64_t id;
    const char *database; /* NULL for a session's temporary one */
    const char *name;
    SkepTableKind kind;
    bool temporary;
    const SkepType *schema; /* a STRUCT, with the partition columns last */
    size_t n_partition_columns;
    const char *const *defaults; /* each column's DEFAULT as SQL, or NULL; NULL if none has one */
    const char *comment;
    const char *owner;
    int64_t created; /* microseconds since 1970 */
    SkepOptions properties;

    const char *provider;
    const char *location;
    SkepOptions options;

    /* A view is its text, analyzed anew in the database and with the settings of its creation. Its
     * query's columns `view_columns` become the schema's, by name. */
    const char *view_text;
    const char *view_database;
    SkepOptions view_settings;
    const char *const *view_columns;
} SkepTable;

/* A name of one to three parts. One part means a temporary view if `temporary_too`, or else
 * context->database. Sets *table to NULL if there is none. */
bool skep_session_catalog_find_table(SkepSessionCatalog *catalog, SkepContext *context,
                                     SkepName name, bool temporary_too, const SkepTable **table,
                                     GError **error);

/* The files of a table that is no view, as of now. Within a statement, the same table always gives
 * the same relation. */
const SkepRelation *skep_session_catalog_open_table(SkepSessionCatalog *catalog,
                                                    SkepContext *context, const SkepTable *table,
                                                    GError **error);
/* For format.`path`; the path may be a glob, or the bare name of an added file. */
const SkepRelation *skep_session_catalog_open_path(SkepSessionCatalog *catalog,
                                                   SkepContext *context, const char *format,
                                                   const char *path, SkepOptions options,
                                                   GError **error);

typedef struct {
    const char **items;
    size_t n;
} SkepNameList;

typedef struct {
    const SkepTable **items;
    size_t n;
} SkepTableList;

/* Sorted by name. A NULL database lists the session's temporary views. */
bool skep_session_catalog_list_databases(SkepSessionCatalog *catalog, SkepArena *arena,
                                         SkepNameList *databases, GError **error);
bool skep_session_catalog_list_tables(SkepSessionCatalog *catalog, SkepContext *context,
                                      const char *database, SkepTableList *tables, GError **error);

/* Lets queries read `path` by its bare name; a NULL path takes the name away. */
void skep_session_catalog_set_added_file(SkepSessionCatalog *catalog, const char *name,
                                         const char *path);
