/* documents.h - definitions as the JSON documents that docs/storage-format.md describes.
 *
 * A document lacks what a catalog looks things up by: the id, the database, the name, the kind and
 * the location. The caller frees it. */
#pragma once

#include "catalog/grant.h"

char *skep_database_to_document(const SkepDatabase *database);
char *skep_table_to_document(const SkepTable *table);
char *skep_function_to_document(const SkepSqlFunction *function);
char *skep_grant_to_document(const SkepGrant *grant); /* it lacks nothing */

SkepDatabase *skep_database_from_document(SkepArena *arena, const char *document, GError **error);
SkepTable *skep_table_from_document(SkepArena *arena, const char *document, GError **error);
SkepSqlFunction *skep_function_from_document(SkepArena *arena, const char *document,
                                             GError **error);
SkepGrant *skep_grant_from_document(SkepArena *arena, const char *document, GError **error);
