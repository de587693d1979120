/* foreign_tables.c - recognises folders whose rows are not simply those of their files. */
#include "storage/formats/foreign_tables.h"

/* Such as base_0000005 and delta_0000006_0000006_0000. */
static bool is_transaction_folder(const char *name)
{
    return (g_str_has_prefix(name, "base_") || g_str_has_prefix(name, "del")) &&
           g_regex_match_simple("^(base_\\d{7,}(_v\\d+)?$|(delete_)?delta_\\d{7,}_\\d{7,})", name,
                                0, 0);
}

static bool holds_iceberg_metadata(SkepFileSystem *fs, SkepArena *arena, const char *folder)
{
    SkepFileStatusList entries;
    if (!skep_fs_list(fs, arena, folder, &entries, NULL))
        return false;
    for (size_t i = 0; i < entries.n; i++) {
        if (strstr(strrchr(entries.items[i].path, '/'), ".metadata.json") != NULL)
            return true;
    }
    return false;
}

static const char *table_kind(SkepFileSystem *fs, SkepArena *arena, const SkepFileStatus *entry)
{
    const char *name = strrchr(entry->path, '/') + 1;
    if (strcmp(name, ".hoodie") == 0 || g_str_has_prefix(name, ".hoodie_partition_metadata"))
        return "a Hudi";
    if (!entry->is_directory)
        return NULL;
    if (strcmp(name, "_delta_log") == 0)
        return "a Delta Lake";
    if (strcmp(name, "metadata") == 0 && holds_iceberg_metadata(fs, arena, entry->path))
        return "an Iceberg";
    return is_transaction_folder(name) ? "a Hive ACID" : NULL;
}

bool skep_refuse_foreign_table(SkepFileSystem *fs, SkepArena *arena, const SkepFileStatus *entry,
                               GError **error)
{
    const char *kind = table_kind(fs, arena, entry);
    return kind == NULL ||
           skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                     "%s shows that its folder is %s table, which is not supported: reading its "
                     "files as they lie would give rows that were deleted or replaced.",
                     entry->path, kind);
}
