/* looking.c - the DFS commands that describe files: -ls, -du, -count, -stat and -test. */
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>

#include "service/operation/processors/dfs/dfs.h"
#include "types/text.h"

#define ENTRY_SIZE 65536
#define LOCAL_BLOCK_SIZE 33554432 /* what Hadoop reports for local files */
#define MINUTES_LENGTH ((int) sizeof "2020-01-02 03:04" - 1)
#define SECONDS_LENGTH ((int) sizeof "2020-01-02 03:04:05" - 1)

typedef struct {
    uint64_t n_directories, n_files, n_bytes;
} Summary;

/* Looking a name up takes far longer than listing a file, and most files have the same owner. */
typedef struct {
    uint32_t id;
    const char *name;
} NameCache;

typedef struct {
    NameCache owner, group;
    int owner_width, group_width, size_width;
} Listing;

static const char *owner_name(SkepDfs *dfs, NameCache *cache, uint32_t id)
{
    if (cache->name != NULL && cache->id == id)
        return cache->name;
    g_autofree char *buffer = g_malloc(ENTRY_SIZE);
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(id, &entry, buffer, ENTRY_SIZE, &found);
    *cache = (NameCache){ id, found != NULL ? skep_arena_strdup(dfs->arena, found->pw_name)
                                            : skep_arena_printf(dfs->arena, "%u", id) };
    return cache->name;
}

static const char *group_name(SkepDfs *dfs, NameCache *cache, uint32_t id)
{
    if (cache->name != NULL && cache->id == id)
        return cache->name;
    g_autofree char *buffer = g_malloc(ENTRY_SIZE);
    struct group entry;
    struct group *found = NULL;
    getgrgid_r(id, &entry, buffer, ENTRY_SIZE, &found);
    *cache = (NameCache){ id, found != NULL ? skep_arena_strdup(dfs->arena, found->gr_name)
                                            : skep_arena_printf(dfs->arena, "%u", id) };
    return cache->name;
}

static const char *permissions_text(SkepDfs *dfs, uint32_t mode)
{
    char *text = skep_arena_strdup(dfs->arena, "rwxrwxrwx");
    for (size_t i = 0; text[i] != '\0'; i++) {
        if ((mode & (0400U >> i)) == 0)
            text[i] = '-';
    }
    return text;
}

static const char *modified_text(SkepDfs *dfs, const SkepFileStatus *item, const SkepTimeZone *zone,
                                 int length)
{
    char text[SKEP_SCALAR_TEXT_SIZE];
    skep_write_timestamp(text,
                         skep_time_zone_to_local(zone, item->identity.modified_nanoseconds / 1000));
    return skep_arena_strndup(dfs->arena, text, length);
}

/* With -h: 8, 4 K, 120.6 K. */
static const char *size_text(SkepDfs *dfs, uint64_t size)
{
    if (!skep_dfs_has_flag(dfs, "-h") || size < 1024)
        return skep_arena_printf(dfs->arena, "%" PRIu64, size);
    unsigned power = (skep_bit_width(size) - 1) / 10;
    uint64_t unit = UINT64_C(1) << (10 * power);
    char letter = " KMGTPE"[power];
    if (size % unit == 0)
        return skep_arena_printf(dfs->arena, "%" PRIu64 " %c", size / unit, letter);
    return skep_arena_printf(dfs->arena, "%.1f %c", (double) size / (double) unit, letter);
}

static int width_of(int least, const char *text)
{
    return MAX(least, (int) strlen(text));
}

static bool measure_line(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    Listing *listing = data;
    listing->owner_width =
        width_of(listing->owner_width, owner_name(dfs, &listing->owner, item->owner));
    listing->group_width =
        width_of(listing->group_width, group_name(dfs, &listing->group, item->group));
    listing->size_width = width_of(listing->size_width, size_text(dfs, item->identity.size));
    return true;
}

static bool print_line(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    Listing *listing = data;
    char *path = skep_arena_strdup(dfs->arena, item->path);
    for (char *at = path; skep_dfs_has_flag(dfs, "-q") && *at != '\0'; at++)
        *at = g_ascii_iscntrl(*at) ? '?' : *at;
    if (skep_dfs_has_flag(dfs, "-C")) {
        skep_dfs_print(dfs, "%s", path);
        return true;
    }
    measure_line(dfs, item, listing, error);
    skep_dfs_print(dfs, "%c%s %3s %-*s %-*s %*s %s %s", item->is_directory ? 'd' : '-',
                   permissions_text(dfs, item->mode), item->is_directory ? "-" : "1",
                   listing->owner_width, listing->owner.name, listing->group_width,
                   listing->group.name, listing->size_width, size_text(dfs, item->identity.size),
                   modified_text(dfs, item, dfs->call->context->time_zone, MINUTES_LENGTH), path);
    return true;
}

/* The newest or the largest comes first. */
static int compare_entries(gconstpointer first, gconstpointer second, gpointer dfs)
{
    bool reversed = skep_dfs_has_flag(dfs, "-r");
    const SkepFileStatus *a = reversed ? second : first;
    const SkepFileStatus *b = reversed ? first : second;
    int64_t difference = 0;
    if (skep_dfs_has_flag(dfs, "-t"))
        difference = b->identity.modified_nanoseconds - a->identity.modified_nanoseconds;
    else if (skep_dfs_has_flag(dfs, "-S"))
        difference = (int64_t) (b->identity.size - a->identity.size);
    return difference != 0 ? (difference > 0) - (difference < 0) : strcmp(a->path, b->path);
}

static bool list_match(SkepDfs *dfs, const SkepFileStatus *item, void *listing, GError **error)
{
    if (!item->is_directory || skep_dfs_has_flag(dfs, "-d"))
        return print_line(dfs, item, listing, error);
    bool recursive = skep_dfs_has_flag(dfs, "-R");
    SkepFileStatusList entries = { 0 };
    if (recursive ? !skep_dfs_list_tree(dfs, item, &entries, error)
                  : !skep_fs_list(dfs->fs, dfs->arena, item->path, &entries, error))
        return false;
    if (recursive)
        entries = (SkepFileStatusList){ entries.items + 1, entries.n - 1 };
    else if (entries.n > 0 && !skep_dfs_has_flag(dfs, "-C"))
        skep_dfs_print(dfs, "Found %zu items", entries.n);
    if (entries.n > 1)
        g_qsort_with_data(entries.items, (int) entries.n, sizeof *entries.items, compare_entries,
                          dfs);
    return skep_dfs_act_on_all(dfs, entries, measure_line, listing, error) &&
           skep_dfs_act_on_all(dfs, entries, print_line, listing, error);
}

static void default_to_warehouse(SkepDfs *dfs)
{
    static const char *here[] = { ".", NULL };
    if (dfs->n_operands == 0) {
        dfs->operands = here;
        dfs->n_operands = 1;
    }
}

static bool run_ls(SkepDfs *dfs, GError **error)
{
    Listing listing = { .size_width = 10 };
    default_to_warehouse(dfs);
    return skep_dfs_for_each(dfs, list_match, &listing, error);
}

static bool add_to_summary(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    Summary *summary = data;
    summary->n_directories += item->is_directory;
    summary->n_files += !item->is_directory;
    summary->n_bytes += item->is_directory ? 0 : item->identity.size;
    return true;
}

/* Adds the size and then the path. */
static bool add_usage(SkepDfs *dfs, const SkepFileStatus *item, void *cells, GError **error)
{
    Summary summary = { 0 };
    if (!skep_dfs_walk(dfs, item, add_to_summary, &summary, error))
        return false;
    g_ptr_array_add(cells, (gpointer) size_text(dfs, summary.n_bytes));
    g_ptr_array_add(cells, (gpointer) item->path);
    return true;
}

static bool add_usage_of_match(SkepDfs *dfs, const SkepFileStatus *item, void *cells,
                               GError **error)
{
    if (!item->is_directory || skep_dfs_has_flag(dfs, "-s"))
        return add_usage(dfs, item, cells, error);
    SkepFileStatusList entries;
    return skep_fs_list(dfs->fs, dfs->arena, item->path, &entries, error) &&
           skep_dfs_act_on_all(dfs, entries, add_usage, cells, error);
}

static bool run_du(SkepDfs *dfs, GError **error)
{
    static const char second_heading[] = "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS";
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    default_to_warehouse(dfs);
    if (!skep_dfs_for_each(dfs, add_usage_of_match, cells, error))
        return false;
    bool has_heading = skep_dfs_has_flag(dfs, "-v");
    int width = width_of(0, has_heading ? "SIZE" : "");
    for (guint i = 0; i < cells->len; i += 2)
        width = width_of(width, cells->pdata[i]);
    if (has_heading)
        skep_dfs_print(dfs, "%-*s  %s  FULL_PATH_NAME", width, "SIZE", second_heading);
    int second_width = width_of(width, has_heading ? second_heading : "");
    for (guint i = 0; i < cells->len; i += 2) {
        const char *size = cells->pdata[i];
        skep_dfs_print(dfs, "%-*s  %-*s  %s", width, size, second_width, size,
                       (const char *) cells->pdata[i + 1]);
    }
    return true;
}

static void print_counts(SkepDfs *dfs, const char *const quotas[4], const char *const counts[3],
                         const char *path)
{
    const char *before = "";
    if (skep_dfs_has_flag(dfs, "-q"))
        before = skep_arena_printf(dfs->arena, "%12s %15s %15s %15s ", quotas[0], quotas[1],
                                   quotas[2], quotas[3]);
    skep_dfs_print(dfs, "%s%12s %12s %18s %s", before, counts[0], counts[1], counts[2], path);
}

static bool count_match(SkepDfs *dfs, const SkepFileStatus *item, void *unused, GError **error)
{
    static const char *const no_quotas[] = { "none", "inf", "none", "inf" };
    Summary summary = { 0 };
    if (!skep_dfs_walk(dfs, item, add_to_summary, &summary, error))
        return false;
    const char *counts[] = { size_text(dfs, summary.n_directories), size_text(dfs, summary.n_files),
                             size_text(dfs, summary.n_bytes) };
    print_counts(dfs, no_quotas, counts, item->path);
    return true;
}

static bool run_count(SkepDfs *dfs, GError **error)
{
    static const char *const quotas[] = { "QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA" };
    static const char *const counts[] = { "DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE" };
    if (skep_dfs_has_flag(dfs, "-v"))
        print_counts(dfs, quotas, counts, "PATHNAME");
    return skep_dfs_for_each(dfs, count_match, NULL, error);
}

/* NULL for an access time, which the file layer does not keep. */
static const char *stat_field(SkepDfs *dfs, const SkepFileStatus *item, char letter)
{
    switch (letter) {
    case 'a':
        return skep_arena_printf(dfs->arena, "%o", item->mode & 01777U);
    case 'A':
        return permissions_text(dfs, item->mode);
    case 'b':
        return size_text(dfs, item->identity.size);
    case 'F':
        return item->is_directory ? "directory" : "regular file";
    case 'g':
        return group_name(dfs, &(NameCache){ 0 }, item->group);
    case 'n':
        return skep_dfs_base_name(item->path);
    case 'o':
        return G_STRINGIFY(LOCAL_BLOCK_SIZE);
    case 'r':
        return "1";
    case 'u':
        return owner_name(dfs, &(NameCache){ 0 }, item->owner);
    case 'x':
    case 'X':
        return NULL;
    case 'y':
        return modified_text(dfs, item, skep_time_zone_utc(), SECONDS_LENGTH);
    case 'Y':
        return skep_arena_printf(dfs->arena, "%" PRId64,
                                 item->identity.modified_nanoseconds / 1000000);
    default:
        return skep_arena_strndup(dfs->arena, &letter, 1);
    }
}

static bool stat_match(SkepDfs *dfs, const SkepFileStatus *item, void *format, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = format; *at != '\0'; at++) {
        if (*at != '%' || at[1] == '\0') {
            g_string_append_c(line, *at);
            continue;
        }
        const char *field = stat_field(dfs, item, *++at);
        if (field == NULL)
            return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                             "DFS -stat does not support %%%c, the time of access.", *at);
        g_string_append(line, field);
    }
    skep_dfs_print(dfs, "%s", line->str);
    return true;
}

static bool run_stat(SkepDfs *dfs, GError **error)
{
    const char *format = "%y";
    if (dfs->n_operands > 1 && strchr(dfs->operands[0], '%') != NULL) {
        format = *dfs->operands++;
        dfs->n_operands--;
    }
    return skep_dfs_for_each(dfs, stat_match, (void *) format, error);
}

/* Hadoop exits with 1 for a test that is false, which Hive makes an error. */
static bool test_match(SkepDfs *dfs, const SkepFileStatus *item, void *unused, GError **error)
{
    const char *reason = NULL;
    if (skep_dfs_has_flag(dfs, "-d") && !item->is_directory)
        reason = "Is not a directory";
    else if (skep_dfs_has_flag(dfs, "-f") && item->is_directory)
        reason = "Is a directory";
    else if (skep_dfs_has_flag(dfs, "-s") && item->identity.size == 0)
        reason = "Is empty";
    else if (skep_dfs_has_flag(dfs, "-z") && item->identity.size > 0)
        reason = "Is not empty";
    return reason == NULL || skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path, reason, error);
}

static bool run_test(SkepDfs *dfs, GError **error)
{
    if (dfs->n_flags != 1)
        return skep_fail(error, SKEP_ERROR_PARSE_SYNTAX_ERROR, "DFS -test takes one of %s.",
                         dfs->command->flags);
    return skep_dfs_for_each(dfs, test_match, NULL, error);
}

const SkepDfsCommand skep_dfs_looking_commands[] = {
    { "-ls", "-C -d -h -q -R -t -S -r", "[path ...]", .run = run_ls },
    { "-du", "-s -h -v -x", "[path ...]", .run = run_du },
    { "-count", "-q -h -v -x", "path ...", .min_operands = 1, .run = run_count },
    { "-stat", "", "[format] path ...", .min_operands = 1, .run = run_stat },
    { "-test", "-d -e -f -s -z", "path", .min_operands = 1, .max_operands = 1, .run = run_test },
    { 0 },
};
