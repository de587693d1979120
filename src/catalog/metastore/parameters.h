/* parameters.h - the metastore's maps of texts, and how Spark keeps lists and long texts in them.
 */
#pragma once

#include "catalog/definitions.h"
#include "thrift/wire/value.h"

/* Spark hides keys with this start from users, refuses them from users, and keeps them when it
 * alters a table. */
#define SKEP_SOURCES_PREFIX "spark.sql.sources."
#define SKEP_OWN_PREFIX SKEP_SOURCES_PREFIX "skep."

/* Sorted by key. */
SkepOptions skep_parameters_read(SkepArena *arena, SkepWireValue map);
SkepWireValue skep_parameters_write(SkepArena *arena, int16_t id, SkepOptions parameters);
SkepNameList skep_names_read(SkepArena *arena, SkepWireValue list);
/* "" in place of NULL, for a field that a server has to set. */
const char *skep_required_text(SkepWireValue parent, int16_t id);

/* To a list that began empty and grew only through these. A NULL value adds nothing. */
void skep_parameters_add(SkepArena *arena, SkepOptions *parameters, const char *key,
                         const char *value);
void skep_parameters_add_all(SkepArena *arena, SkepOptions *parameters, const char *prefix,
                             SkepOptions more);
/* Those that begin with `prefix`, without it. */
SkepOptions skep_parameters_under(SkepArena *arena, SkepOptions parameters, const char *prefix);

/* A list whose length is at one key, and whose items are at a prefix and their number. */
typedef struct {
    const char *count_key;
    const char *item_prefix;
} SkepListKeys;

/* Empty unless it is whole. The parameters are sorted. */
SkepName skep_parameters_get_list(SkepArena *arena, SkepOptions parameters, SkepListKeys keys);
void skep_parameters_add_list(SkepArena *arena, SkepOptions *parameters, SkepListKeys keys,
                              SkepName list);

/* Pieces of at most `longest` bytes, cut between characters; and the way back. */
SkepName skep_text_split(SkepArena *arena, const char *text, size_t longest);
const char *skep_text_join(SkepArena *arena, SkepName pieces);

/* A location as the catalog holds it. One that Skep cannot reach stays as it is written. */
const char *skep_location_read(SkepArena *arena, const char *uri);
const char *skep_location_write(SkepArena *arena, const char *location);

/* The current database and the settings under which a view or a function was created. The keys
 * begin with `prefix`. */
void skep_surroundings_read(SkepArena *arena, SkepOptions parameters, const char *prefix,
                            const char **database, SkepOptions *settings);
void skep_surroundings_add(SkepArena *arena, SkepOptions *parameters, const char *prefix,
                           const char *database, SkepOptions settings);

/* Fails unless a metastore takes this as the name of a database or a table. */
bool skep_metastore_check_name(const char *name, GError **error);
bool skep_metastore_name_is_valid(const char *name);
