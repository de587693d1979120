/* table_format.h - which file format a table's provider, or its Hive classes, stand for. */
#pragma once

#include "catalog/definitions.h"

#define SKEP_HIVE_PROVIDER "hive"

/* What STORED AS `name` means. */
typedef struct {
    const char *name;
    const char *serde, *input_format, *output_format;
    const char *format; /* ours */
} SkepHiveStorage;

/* In any letter case; NULL for one that Skep cannot read. */
const SkepHiveStorage *skep_hive_storage_find(const char *name);

static inline bool skep_table_is_hive(const SkepTable *table)
{
    return g_strcmp0(table->provider, SKEP_HIVE_PROVIDER) == 0;
}

bool skep_table_check_supported(const SkepTable *table, GError **error);
/* Fails by name for a format, a class or a kind of table that Skep cannot read right. */
const SkepFormat *skep_table_format(const SkepTable *table, GError **error);
/* What its format is told: its options, then its properties. */
SkepOptions skep_table_format_options(SkepArena *arena, const SkepTable *table);
/* The columns that its files hold. */
const SkepType *skep_table_data_schema(SkepArena *arena, const SkepTable *table);
