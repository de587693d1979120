/* clauses.h - from the clauses of CREATE and ALTER to the parts of a table's definition. */
#pragma once

#include "commands/handlers.h"

SkepOptions skep_properties_merge(SkepArena *arena, SkepOptions properties, SkepPropertyList more);

/* Also takes in the properties that stand for members of the definition, such as 'comment'. */
bool skep_table_set_properties(SkepArena *arena, SkepTable *table, SkepPropertyList properties,
                               GError **error);

bool skep_clauses_name_storage(const SkepTableClauses *clauses);
/* Sets the provider, the Hive classes and the options. With no word of them in the clauses, the
 * table is a Hive one if `hive_by_default` or the settings say so. */
bool skep_table_set_storage(SkepContext *context, SkepTable *table, const SkepTableClauses *clauses,
                            bool hive_by_default, GError **error);
bool skep_table_set_stored_as(SkepTable *table, const char *name, GError **error);
/* The LOCATION, or the option 'path'; NULL if there is neither. */
const char *skep_clauses_location(const SkepTableClauses *clauses);

bool skep_check_unique_names(SkepArena *arena, const SkepType *schema, GError **error);
/* All that must hold for the finished definition of a table that is no view. */
bool skep_table_check(SkepCommandCall *call, const SkepTable *table, GError **error);

/* A column's DEFAULT, or NULL, as an expression of its type. */
const SkepExpr *skep_column_default(SkepSessionCatalog *catalog, SkepContext *context,
                                    const SkepTable *table, size_t column, GError **error);

/* A type as it was parsed, with `collation` for each STRING that names none. NULL changes nothing.
 */
const SkepType *skep_with_default_collation(SkepArena *arena, const SkepType *type,
                                            const char *collation);
/* A stored column must know its collation. */
bool skep_check_collations(const SkepType *schema, GError **error);
