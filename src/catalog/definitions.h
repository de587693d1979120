/* definitions.h - what a catalog knows of databases, tables, partitions and functions.
 *
 * A definition is immutable and lives in an arena. To change one, copy the struct. Names are in
 * lower case, and locations are resolved paths without `file:`. */
#pragma once

#include "storage/relation.h"

#define SKEP_CATALOG_NAME "spark_catalog"
#define SKEP_DEFAULT_DATABASE "default"
#define SKEP_GLOBAL_TEMPORARY_DATABASE "global_temp"

typedef struct {
    const char **items;
    size_t n;
} SkepNameList;

void skep_names_add(SkepArena *arena, SkepNameList *list, const char *name);
void skep_names_sort(SkepNameList *list);

/* These give new lists. Unlike options, properties tell letter cases apart. */
SkepOptions skep_properties_with(SkepArena *arena, SkepOptions properties, const char *key,
                                 const char *value);
SkepOptions skep_properties_without(SkepArena *arena, SkepOptions properties, const char *key);
SkepOptions skep_properties_sorted(SkepArena *arena, SkepOptions properties);
const char *skep_properties_get(SkepOptions properties, const char *key);
bool skep_properties_equal(SkepOptions a, SkepOptions b);

/* A database's or a table's name as that of a folder. */
const char *skep_folder_name(SkepArena *arena, const char *name);

typedef struct {
    const char *name;
    const char *comment;
    const char *owner;
    bool owner_is_role; /* and not a user */
    const char *location;
    SkepOptions properties;
} SkepDatabase;

typedef enum {
    SKEP_TABLE_MANAGED,
    SKEP_TABLE_EXTERNAL,
    SKEP_TABLE_VIEW,
} SkepTableKind;

extern const char *const skep_table_kinds[]; /* as DESCRIBE spells them */

/* What a view does when its query comes to give other columns than it did. */
typedef enum {
    SKEP_VIEW_COMPENSATION,   /* casts to the stored types */
    SKEP_VIEW_BINDING,        /* casts only without loss */
    SKEP_VIEW_TYPE_EVOLUTION, /* takes the new types */
    SKEP_VIEW_EVOLUTION,      /* takes the new columns */
} SkepViewSchemaMode;

extern const char *const skep_view_schema_modes[]; /* as SQL spells them; ends with NULL */
/* The default for NULL. */
SkepViewSchemaMode skep_view_schema_mode_find(const char *name);

typedef struct SkepTableOrigin SkepTableOrigin; /* the metastore's own */

typedef struct {
    int64_t id;           /* never used again; 0 for a temporary one */
    const char *database; /* NULL for a session's temporary one */
    const char *name;
    SkepTableKind kind; /* a temporary view over files is EXTERNAL */
    bool temporary;
    const SkepType *schema; /* a STRUCT, with the partition columns last */
    size_t n_partition_columns;
    const char *const *defaults; /* each column's DEFAULT as SQL, or NULL; NULL if none has one */
    const char *comment;
    const char *owner;
    bool owner_is_role; /* and not a user */
    int64_t created;    /* microseconds since 1970 */
    SkepOptions properties;
    SkepOptions statistics; /* what ANALYZE found; only shown, never relied on */

    const char *provider; /* a format's name, or "hive" for a table with these three classes */
    const char *serde, *input_format, *output_format;
    const char *location;
    SkepOptions options; /* OPTIONS, or SERDEPROPERTIES */
    int n_buckets;
    SkepName bucket_columns, sort_columns; /* a part for each */

    /* A view is its text, analyzed anew in the database and with the settings of its creation. Its
     * query's columns `view_columns` become the schema's, by name. */
    const char *view_text;
    const char *view_database;
    SkepOptions view_settings;
    const char *const *view_columns;
    SkepViewSchemaMode view_schema_mode;

    /* Only a metastore has these. */
    SkepTableOrigin *origin;
    const char *unsupported; /* why Skep cannot use a table that another program made, or NULL */
    SkepOptions fillings;    /* by column: the SQL for what Spark reads where a file lacks it */
} SkepTable;

typedef struct {
    const SkepTable **items;
    size_t n;
} SkepTableList;

void skep_tables_add(SkepArena *arena, SkepTableList *list, const SkepTable *table);
int64_t skep_table_new_id(void);

static inline size_t skep_table_n_data_columns(const SkepTable *table)
{
    return table->schema->n_fields - table->n_partition_columns;
}

static inline const SkepField *skep_table_partition_columns(const SkepTable *table)
{
    return table->schema->fields + skep_table_n_data_columns(table);
}

static inline const char *skep_table_default(const SkepTable *table, size_t column)
{
    return table->defaults == NULL ? NULL : table->defaults[column];
}

SkepName skep_table_name(SkepArena *arena, const SkepTable *table);
/* `spark_catalog`.`db`.`t`, for messages. */
const char *skep_table_quote(SkepArena *arena, const SkepTable *table);
/* Where the column of this name, in any letter case, stands; -1 if nowhere. */
ptrdiff_t skep_schema_find(const SkepType *schema, const char *name);
/* The same type, with NULL allowed at every depth. */
const SkepType *skep_type_all_nullable(SkepArena *arena, const SkepType *type);
/* Whether rows that were shaped for one definition can be stored under, or read with, the other. */
bool skep_table_same_storage(const SkepTable *a, const SkepTable *b);

typedef struct {
    const char *name;     /* a=1/b=x, escaped as in Hive's folders */
    const char *location; /* NULL for the folder of that name; else absolute, or ./ in the table */
    int64_t created;

    /* Only a metastore has these. */
    const char *stored_name;  /* as it spells the name; NULL for one that it does not have yet */
    const SkepTable *storage; /* if it is not stored as its table is: the table, as it is stored */
} SkepPartition;

typedef struct {
    SkepPartition *items;
    size_t n;
} SkepPartitionList;

void skep_partitions_add(SkepArena *arena, SkepPartitionList *list, SkepPartition partition);

/* A function written in SQL. Like a view, it is its text. */
typedef struct {
    const char *database; /* NULL for a temporary one */
    const char *name;
    const SkepType *parameters;  /* a STRUCT */
    const char *const *defaults; /* each parameter's DEFAULT as SQL, or NULL; NULL if none has */
    const SkepType *result;      /* for a table function, a STRUCT of its columns */
    bool returns_table;
    const char *body;
    bool body_is_query; /* else it is an expression */
    const char *body_database;
    SkepOptions settings;
    bool deterministic;
    bool reads_data;
    bool is_java; /* a temporary one for the cluster, whose body is AS 'class' and its resources */
    const char *comment;
    const char *owner;
    int64_t created;
} SkepSqlFunction;
