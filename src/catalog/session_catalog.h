/* session_catalog.h - the names that one session sees: its temporary views, functions, variables
 * and added files, over the databases and tables that all sessions share.
 *
 * It is safe from any thread. What it returns is a copy in the caller's arena. Calls may block.
 *
 * Lists leave out what the statement's actor may not see, and finding such a thing by its name is
 * an error; see catalog/authority.h. */
#pragma once

#include "catalog/definitions.h"
#include "plan/rule_executor.h"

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
bool skep_session_catalog_use(SkepSessionCatalog *catalog, SkepContext *context,
                              const char *database, GError **error);
/* With its location filled in. One that is not there is an error. */
const SkepDatabase *skep_session_catalog_get_database(SkepSessionCatalog *catalog,
                                                      SkepContext *context, const char *name,
                                                      GError **error);

/* A name of one to three parts. One part means a temporary view if `temporary_too`, or else
 * context->database. Sets *table to NULL if there is none. Within a statement, a name keeps the
 * first definition that it was found to have. */
bool skep_session_catalog_find_table(SkepSessionCatalog *catalog, SkepContext *context,
                                     SkepName name, bool temporary_too, const SkepTable **table,
                                     GError **error);

/* For a table that is no view. Within a statement, the same table always gives the same relation.
 * It has no files until skep_session_catalog_list_files(). */
const SkepRelation *skep_session_catalog_open_table(SkepSessionCatalog *catalog,
                                                    SkepContext *context, const SkepTable *table,
                                                    GError **error);
/* For format.`path`; the path may be a glob, or the bare name of an added file. */
const SkepRelation *skep_session_catalog_open_path(SkepSessionCatalog *catalog,
                                                   SkepContext *context, const char *format,
                                                   const char *path, SkepOptions options,
                                                   GError **error);

/* Lists, as of one moment, the files of all the tables that an analyzed plan scans, leaving out
 * partitions that its filters reject. A relation is listed only once. Fails with WRITE_CONFLICT if
 * a table was altered since it was found; the statement should then be ended and analyzed anew. */
bool skep_session_catalog_list_files(SkepSessionCatalog *catalog, SkepContext *context,
                                     const SkepPlan *analyzed, GError **error);
/* Lets go of the statement's files, as freeing its arena would. It may block on deleting them. */
void skep_session_catalog_end_statement(SkepSessionCatalog *catalog, SkepContext *context);

/* Sorted by name. A NULL database lists the session's temporary views. */
bool skep_session_catalog_list_databases(SkepSessionCatalog *catalog, SkepContext *context,
                                         SkepNameList *databases, GError **error);
bool skep_session_catalog_list_tables(SkepSessionCatalog *catalog, SkepContext *context,
                                      const char *database, SkepTableList *tables, GError **error);
bool skep_session_catalog_list_table_names(SkepSessionCatalog *catalog, SkepContext *context,
                                           const char *database, bool views_only,
                                           SkepNameList *names, GError **error);

/* Lets queries read `path` by its bare name; a NULL path takes the name away. */
void skep_session_catalog_set_added_file(SkepSessionCatalog *catalog, const char *name,
                                         const char *path);

/* Names as for tables. Sets *function to NULL if there is none. */
bool skep_session_catalog_find_function(SkepSessionCatalog *catalog, SkepContext *context,
                                        SkepName name, bool temporary_too,
                                        const SkepSqlFunction **function, GError **error);
/* Sorted. A NULL database lists the session's temporary functions. */
bool skep_session_catalog_list_functions(SkepSessionCatalog *catalog, SkepContext *context,
                                         const char *database, SkepNameList *functions,
                                         GError **error);

typedef struct {
    const char *name;
    const SkepExpr *value;    /* a LITERAL of the variable's type */
    const char *default_text; /* or NULL */
    SkepVariableScope *scope; /* where it was found; NULL for the session */
} SkepVariable;

/* For v, a script's label.v, session.v or system.session.v; NULL if there is none. */
const SkepVariable *skep_session_catalog_find_variable(SkepSessionCatalog *catalog,
                                                       SkepContext *context, SkepName name);

/* The settings under which a view's or a function's text is analyzed: `stored` over the context's.
 * They last as long as the statement. */
const SkepSettings *skep_stored_settings_apply(SkepContext *context, SkepOptions stored,
                                               GError **error);
/* Those of the context's settings that decide what a text means. */
SkepOptions skep_stored_settings_capture(SkepContext *context);

/* The rules that a catalog adds to the analyzer. Each list ends with NULL. */
typedef struct {
    const SkepRule *const *resolution; /* at the end of the Resolution batch */
    const SkepRule *const *post_hoc;
    /* After CheckAnalysis, on a statement's plan and on that of each view and function in it. */
    bool (*check)(SkepSessionCatalog *catalog, SkepContext *context, const SkepPlan *analyzed,
                  GError **error);
} SkepAnalyzerExtension;

/* Before the catalog's first use. The extension must outlive it. */
void skep_session_catalog_extend(SkepSessionCatalog *catalog,
                                 const SkepAnalyzerExtension *extension);
const SkepAnalyzerExtension *skep_session_catalog_get_extension(SkepSessionCatalog *catalog);
