/* command.h - statements other than queries, as the parser leaves them.
 *
 * A COMMAND plan holds one SkepCommand. Its children are the statement's queries. Fields that a
 * kind's comment does not name are zero, and text that was not written is NULL. Expressions here
 * are unresolved: they are not in the plan's `exprs`, so no walker sees them.
 *
 * The plan's `exprs` are the names that were written as IDENTIFIER(expression), until the analyzer
 * has put them in their places: `name` for the id 0, and else the table of that insert, from 1.
 *
 * A kind is refused until it says what privileges it needs, in commands/privileges.c. */
#pragma once

#include "plan/privileges.h"
#include "plan/syntax.h"

typedef enum {
    SKEP_COMMAND_EXPLAIN, /* `explain`; the child is the statement, which may be a COMMAND */
    SKEP_COMMAND_EXECUTE_IMMEDIATE, /* `value` INTO `targets` USING `arguments`, perhaps ALIASes */
    SKEP_COMMAND_SCRIPT,            /* `script` */

    /* Databases, called `name`. */
    SKEP_COMMAND_USE,
    SKEP_COMMAND_SET_CATALOG,
    SKEP_COMMAND_CREATE_DATABASE,         /* if_not_exists; table.{comment,location,properties} */
    SKEP_COMMAND_DROP_DATABASE,           /* if_exists, cascade */
    SKEP_COMMAND_SET_DATABASE_PROPERTIES, /* table.properties */
    SKEP_COMMAND_UNSET_DATABASE_PROPERTIES,
    SKEP_COMMAND_SET_DATABASE_LOCATION, /* table.location */
    SKEP_COMMAND_COMMENT_ON_DATABASE,   /* table.comment */

    /* Tables and views, called `name`. `view` tells ALTER VIEW and DROP VIEW from TABLE. */
    /* `table`, if_not_exists, or_replace, replace, external, temporary; a child for AS SELECT */
    SKEP_COMMAND_CREATE_TABLE,
    SKEP_COMMAND_CREATE_TABLE_LIKE, /* LIKE `other_name`; `table`, if_not_exists, external */
    /* The child and its `text`; table.{columns,comment,properties}, with columns that have no
     * types; if_not_exists, or_replace, temporary, global, schema_mode */
    SKEP_COMMAND_CREATE_VIEW,
    /* TEMPORARY VIEW ... USING: table.{columns,provider,options}, or_replace, global */
    SKEP_COMMAND_CREATE_VIEW_USING,
    SKEP_COMMAND_ALTER_VIEW_QUERY,  /* the child and its `text` */
    SKEP_COMMAND_ALTER_VIEW_SCHEMA, /* schema_mode */
    SKEP_COMMAND_DROP_TABLE,        /* if_exists, purge */
    SKEP_COMMAND_TRUNCATE,          /* partition */
    SKEP_COMMAND_RENAME_TABLE,      /* TO `other_name` */
    SKEP_COMMAND_SET_PROPERTIES,    /* table.properties */
    SKEP_COMMAND_UNSET_PROPERTIES,  /* table.properties' keys, if_exists */
    SKEP_COMMAND_SET_SERDE,         /* table.{serde,serde_properties}, partition */
    SKEP_COMMAND_SET_LOCATION,      /* table.location, partition */
    SKEP_COMMAND_SET_FILE_FORMAT,   /* table.stored_as, partition */
    SKEP_COMMAND_COMMENT_ON_TABLE,  /* table.comment */
    SKEP_COMMAND_ADD_COLUMNS,       /* table.columns */
    SKEP_COMMAND_REPLACE_COLUMNS,   /* table.columns */
    SKEP_COMMAND_DROP_COLUMNS,      /* targets, if_exists */
    /* ALTER, CHANGE and RENAME COLUMN: table.columns, each with its `path` and what is to change.
     * `name` is NULL unless a new one was written. */
    SKEP_COMMAND_ALTER_COLUMNS,
    SKEP_COMMAND_ADD_PARTITIONS,   /* partitions, if_not_exists */
    SKEP_COMMAND_DROP_PARTITIONS,  /* partitions, if_exists, purge */
    SKEP_COMMAND_RENAME_PARTITION, /* partitions: the old, then the new */
    SKEP_COMMAND_REPAIR_TABLE,     /* also RECOVER PARTITIONS: add_partitions, drop_partitions */
    SKEP_COMMAND_ANALYZE_TABLE,    /* partition, no_scan, column_names, all_columns */
    SKEP_COMMAND_ANALYZE_TABLES,   /* IN the database `name`, which may be empty; no_scan */
    SKEP_COMMAND_REFRESH_TABLE,
    SKEP_COMMAND_REFRESH_PATH, /* text */
    SKEP_COMMAND_REFRESH_FUNCTION,
    SKEP_COMMAND_CACHE_TABLE,   /* lazy, table.options; a child and its `text` for AS SELECT */
    SKEP_COMMAND_UNCACHE_TABLE, /* if_exists */
    SKEP_COMMAND_CLEAR_CACHE,

    /* Writes. A WITH before one is moved into its queries. */
    SKEP_COMMAND_INSERT,    /* inserts[i] takes children[i]; several for FROM ... INSERT ... */
    SKEP_COMMAND_LOAD_DATA, /* from the path `text`; local, overwrite, partition */
    SKEP_COMMAND_UPDATE,    /* name, alias, assignments, condition */
    SKEP_COMMAND_DELETE,    /* name, alias, condition */
    SKEP_COMMAND_MERGE,     /* name, alias, ON `condition`, actions; the child is the source */
    SKEP_COMMAND_OPTIMIZE,  /* name, condition */

    /* `pattern` is what follows LIKE. Where `name` is a database it may be empty. */
    SKEP_COMMAND_SHOW_CATALOGS,
    SKEP_COMMAND_SHOW_DATABASES,
    SKEP_COMMAND_SHOW_CURRENT_DATABASE,
    SKEP_COMMAND_SHOW_TABLES,         /* IN `name` */
    SKEP_COMMAND_SHOW_TABLE_EXTENDED, /* IN `name`; partition */
    SKEP_COMMAND_SHOW_VIEWS,          /* IN `name` */
    SKEP_COMMAND_SHOW_COLUMNS,        /* of `name`, IN the database `other_name` */
    SKEP_COMMAND_SHOW_PARTITIONS,     /* partition */
    SKEP_COMMAND_SHOW_PROPERTIES,     /* the key in `text` */
    SKEP_COMMAND_SHOW_CREATE_TABLE,   /* as_serde */
    SKEP_COMMAND_SHOW_FUNCTIONS,      /* IN `name`; user_functions, system_functions */
    SKEP_COMMAND_DESCRIBE_DATABASE,   /* extended */
    /* extended, formatted (which also sets extended), as_json, partition; a column in other_name */
    SKEP_COMMAND_DESCRIBE_TABLE,
    SKEP_COMMAND_DESCRIBE_QUERY,    /* the child */
    SKEP_COMMAND_DESCRIBE_FUNCTION, /* extended */

    /* The session. */
    /* `targets`; table.columns[0].type, if written; `value` and its `text`; or_replace */
    SKEP_COMMAND_DECLARE_VARIABLE,
    SKEP_COMMAND_DROP_VARIABLE, /* name, if_exists */
    SKEP_COMMAND_SET_VARIABLE,  /* `targets` take the child's one row. DEFAULT is a NAME there */
    SKEP_COMMAND_SET_TIME_ZONE, /* the zone in `text`, an interval as +08:00; NULL for LOCAL */
    /* `routine`, or_replace, if_not_exists, temporary, table.comment */
    SKEP_COMMAND_CREATE_FUNCTION,
    SKEP_COMMAND_DROP_FUNCTION, /* if_exists, temporary */

    /* Privileges, all in `grant`. An object is called `name`, or is the path in `text`. */
    SKEP_COMMAND_GRANT,           /* privileges, object, principals, option */
    SKEP_COMMAND_REVOKE,          /* likewise */
    SKEP_COMMAND_SHOW_GRANT,      /* perhaps one principal, and perhaps an object */
    SKEP_COMMAND_SET_TABLE_OWNER, /* of `name`; one principal */
    SKEP_COMMAND_SET_DATABASE_OWNER,
    SKEP_COMMAND_CREATE_ROLE, /* one role; if_not_exists */
    SKEP_COMMAND_DROP_ROLE,   /* one role; if_exists */
    SKEP_COMMAND_GRANT_ROLE,  /* roles, principals, option */
    SKEP_COMMAND_REVOKE_ROLE, /* likewise */
    SKEP_COMMAND_SET_ROLE,    /* one role, `all` or `none` */
    SKEP_COMMAND_SHOW_ROLES,
    SKEP_COMMAND_SHOW_CURRENT_ROLES,
    SKEP_COMMAND_SHOW_ROLE_GRANT, /* one principal */
    SKEP_COMMAND_SHOW_PRINCIPALS, /* one role */
} SkepCommandKind;

typedef enum {
    SKEP_EXPLAIN_SIMPLE,
    SKEP_EXPLAIN_EXTENDED,
    SKEP_EXPLAIN_FORMATTED,
    SKEP_EXPLAIN_COST,
    SKEP_EXPLAIN_ANALYZE,
    SKEP_EXPLAIN_RULES,
} SkepExplainMode;

typedef struct {
    SkepName *items;
    size_t n;
} SkepTargetList;

/* A column, or a function's parameter. */
typedef struct {
    const char *name;
    SkepName path;        /* under ALTER TABLE: the column, or a field in one */
    const SkepType *type; /* NULL if not written */
    bool not_null;
    const char *comment;
    const SkepExpr *default_value;
    const char *default_text;
    bool drop_not_null, drop_default;
    bool first;
    const char *after;
    SkepSpan span;
} SkepColumnDefinition;

typedef struct {
    SkepColumnDefinition *items;
    size_t n;
} SkepColumnList;

typedef struct {
    const char *column;
    const SkepExpr *value; /* a LITERAL; NULL for a dynamic partition */
    const char *text;      /* the value as a STRING; NULL for none, and for NULL */
} SkepPartitionValue;

/* PARTITION (a = 1, b) [LOCATION '...']. */
typedef struct {
    SkepPartitionValue *items;
    size_t n;
    const char *location;
} SkepPartitionClause;

/* The property in which a table keeps its DEFAULT COLLATION, for the columns that are added later.
 */
#define SKEP_COLLATION_PROPERTY "collation"

typedef struct {
    SkepColumnList columns;
    SkepColumnList partition_columns; /* with types in Hive's form, and without in Spark's */
    const char *provider;             /* USING */
    SkepPropertyList options;
    SkepPropertyList properties;
    const char *location;
    const char *comment;
    const char *collation;

    const char *stored_as;
    const char *input_format, *output_format;
    bool delimited; /* ROW FORMAT DELIMITED, whose parts are in serde_properties: field.delim */
    const char *serde;
    SkepPropertyList serde_properties;

    int n_buckets;
    SkepName bucket_columns, sort_columns; /* a part for each */
} SkepTableClauses;

typedef struct {
    SkepName table; /* empty for a directory */
    SkepSpan span;
    bool overwrite;
    bool by_name;
    bool if_not_exists;
    SkepName column_names; /* a part for each */
    SkepPartitionClause partition;
    const SkepExpr *replace_where;
    bool to_directory, local;
    SkepTableClauses format; /* of a directory, with its `location`; a table's WITH `options` */
} SkepInsert;

typedef struct {
    SkepName *columns;
    SkepExprList values;
} SkepAssignments;

typedef enum {
    SKEP_MERGE_MATCHED,
    SKEP_MERGE_NOT_MATCHED,
    SKEP_MERGE_NOT_MATCHED_BY_SOURCE,
} SkepMergeCase;

/* Without `deletes` it is an INSERT when NOT_MATCHED, and else an UPDATE. */
typedef struct {
    SkepMergeCase when;
    const SkepExpr *condition;
    bool deletes;
    bool star;
    SkepAssignments assignments; /* `columns` is NULL for INSERT VALUES without a list */
} SkepMergeAction;

typedef struct {
    const char *class_name;     /* AS '...': a Java class, or a native function's symbol */
    SkepPropertyList resources; /* USING jar '...' */
    const char *language;
    SkepColumnList parameters;
    const SkepType *return_type;
    bool returns_table;
    SkepColumnList return_columns;
    /* RETURN either of these, as written in the command's `text`. */
    const SkepExpr *expression;
    const SkepPlan *query;
    bool deterministic, not_deterministic;
    bool contains_sql, reads_sql_data;
} SkepRoutine;

typedef struct {
    SkepPrincipal principal;
    bool is_bare; /* neither USER nor ROLE was written */
} SkepWrittenPrincipal;

typedef struct {
    SkepPrivileges privileges; /* SKEP_MAY_ANYTHING for ALL */
    bool has_object;
    SkepObjectKind object;
    SkepName roles; /* a part for each, in lower case */
    SkepWrittenPrincipal *principals;
    size_t n_principals;
    bool option; /* GRANT OPTION or ADMIN OPTION */
} SkepGrantClause;

struct SkepCommand {
    SkepCommandKind kind;
    SkepName name;
    SkepSpan name_span;
    SkepName other_name;
    const char *alias;
    const char *text;
    const char *pattern;
    const char *schema_mode; /* BINDING, COMPENSATION, EVOLUTION or TYPE EVOLUTION */
    SkepExplainMode explain;

    bool if_exists, if_not_exists, or_replace, replace;
    bool temporary, global, external, view;
    bool cascade, purge, lazy, local, overwrite;
    bool extended, formatted, as_json, as_serde;
    bool no_scan, all_columns, add_partitions, drop_partitions;
    bool user_functions, system_functions;

    SkepTableClauses table;
    SkepName column_names; /* a part for each */
    SkepTargetList targets;
    SkepPartitionClause partition;
    SkepPartitionClause *partitions;
    size_t n_partitions;

    SkepInsert *inserts;
    size_t n_inserts;
    SkepAssignments assignments;
    const SkepExpr *condition;
    SkepMergeAction *actions;
    size_t n_actions;

    const SkepExpr *value;
    SkepExprList arguments;
    SkepRoutine routine;
    SkepGrantClause grant;
    const struct SkepScriptNode *script; /* see plan/script.h */
};
