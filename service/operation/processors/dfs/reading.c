/* reading.c - the DFS commands that show what files hold: -cat, -text and -tail. */
#include "service/operation/processors/dfs/dfs.h"
#include "storage/formats/text/stream.h"

#define BLOCK_SIZE ((size_t) 256 << 10)
#define TAIL_SIZE 1024
#define MAX_LINE_LENGTH ((size_t) 64 << 20)

static void end_line(SkepDfs *dfs, GString *line)
{
    bool has_return = line->len > 0 && line->str[line->len - 1] == '\r';
    skep_builder_append_bytes(dfs->call->rows->columns, line->str, line->len - has_return);
    g_string_truncate(line, 0);
}

/* `line` holds what has come since the last line break. */
static bool add_block(SkepDfs *dfs, const char *block, size_t length, GString *line, GError **error)
{
    const char *end = block + length;
    for (const char *stop; (stop = memchr(block, '\n', end - block)) != NULL; block = stop + 1)
        end_line(dfs, g_string_append_len(line, block, stop - block));
    g_string_append_len(line, block, end - block);
    if (line->len > MAX_LINE_LENGTH)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "DFS cannot show a line of more than %zu bytes.", MAX_LINE_LENGTH);
    return skep_context_check(dfs->call->context, error);
}

static bool add_last_bytes(SkepDfs *dfs, SkepFile *file, uint64_t n_bytes, GString *line,
                           GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    uint64_t size = skep_file_status(file)->identity.size;
    for (uint64_t offset = size - MIN(size, n_bytes); offset < size; offset += BLOCK_SIZE) {
        size_t length = MIN(BLOCK_SIZE, size - offset);
        if (!skep_file_read(file, offset, block, length, error) ||
            !add_block(dfs, block, length, line, error))
            return false;
    }
    return true;
}

static bool add_whole(SkepDfs *dfs, SkepFile *file, GString *line, GError **error)
{
    return add_last_bytes(dfs, file, UINT64_MAX, line, error);
}

static bool add_tail(SkepDfs *dfs, SkepFile *file, GString *line, GError **error)
{
    return add_last_bytes(dfs, file, TAIL_SIZE, line, error);
}

static bool add_decompressed(SkepDfs *dfs, SkepFile *file, GString *line, GError **error)
{
    g_autofree char *block = g_malloc(BLOCK_SIZE);
    g_autoptr(SkepTextStream) stream =
        skep_text_stream_open(dfs->call->context->memory, file, NULL, 0, error);
    size_t length = BLOCK_SIZE;
    while (stream != NULL && skep_text_stream_read(stream, block, &length, error)) {
        if (length == 0)
            return true;
        if (!add_block(dfs, block, length, line, error))
            return false;
        length = BLOCK_SIZE;
    }
    g_prefix_error(error, "text: `%s': ", skep_file_status(file)->path);
    return false;
}

typedef struct {
    bool (*add)(SkepDfs *dfs, SkepFile *file, GString *line, GError **error);
} Reading;

static bool show_match(SkepDfs *dfs, const SkepFileStatus *item, void *data, GError **error)
{
    const Reading *reading = data;
    if (item->is_directory)
        return skep_dfs_fail(dfs, SKEP_ERROR_IO_ERROR, item->path, "Is a directory", error);
    g_autoptr(SkepFile) file = skep_fs_open(dfs->fs, item->path, error);
    g_autoptr(GString) line = g_string_new(NULL);
    if (file == NULL || !reading->add(dfs, file, line, error))
        return false;
    if (line->len > 0)
        end_line(dfs, line);
    return true;
}

static bool run_cat(SkepDfs *dfs, GError **error)
{
    return skep_dfs_for_each(dfs, show_match, &(Reading){ add_whole }, error);
}

static bool run_text(SkepDfs *dfs, GError **error)
{
    return skep_dfs_for_each(dfs, show_match, &(Reading){ add_decompressed }, error);
}

static bool run_tail(SkepDfs *dfs, GError **error)
{
    return skep_dfs_for_each(dfs, show_match, &(Reading){ add_tail }, error);
}

/* There are no checksum files to ignore. */
const SkepDfsCommand skep_dfs_reading_commands[] = {
    { "-cat", "-ignoreCrc", "file ...", .min_operands = 1, .run = run_cat },
    { "-text", "-ignoreCrc", "file ...", .min_operands = 1, .run = run_text },
    { "-tail", "", "file", .min_operands = 1, .max_operands = 1, .run = run_tail },
    { 0 },
};
