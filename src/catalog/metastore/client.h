/* client.h - calls to a Hive Metastore, over pooled connections to whichever of its servers
 * answers. It is safe from any thread, and blocks. */
#pragma once

#include "base/settings.h"
#include "catalog/metastore/protocol.h"
#include "thrift/wire/value.h"

typedef struct SkepMetastoreClient SkepMetastoreClient;

extern const SkepSetting skep_setting_metastore_uris;

/* It does not connect yet. The settings must outlive it. */
SkepMetastoreClient *skep_metastore_client_new(const SkepSettings *settings, GError **error);
void skep_metastore_client_free(SkepMetastoreClient *client);

/* Sets *result, if that is not NULL: absent only if the object is not there. The error is
 *
 *   COMMAND_FAILED          if the metastore refuses what was asked;
 *   CATALOG_FAILURE         if it reports trouble, which may be its own and pass;
 *   METASTORE_UNAVAILABLE   if no server answers, and nothing was changed;
 *   WRITE_OUTCOME_UNKNOWN   if a call that cannot be repeated got no answer. */
bool skep_metastore_call(SkepMetastoreClient *client, SkepArena *arena, SkepMetastoreMethod method,
                         SkepWireValue arguments, SkepWireValue *result, GError **error);

/* The struct of a call's arguments, which this numbers. */
SkepWireValue skep_metastore_arguments(SkepArena *arena, SkepWireValue *values, size_t n_values);
#define SKEP_ARGUMENTS(arena, ...)                                                                 \
    skep_metastore_arguments(arena, (SkepWireValue[]){ __VA_ARGS__ },                              \
                             sizeof((SkepWireValue[]){ __VA_ARGS__ }) / sizeof(SkepWireValue))

static inline SkepWireValue skep_text_argument(const char *text)
{
    return skep_wire_text(0, text);
}
