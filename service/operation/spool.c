/* spool.c - a nameless file of chunks. */
#include "service/operation/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Spools leave this much of the disk to tables, or a tenth of a small one. */
#define DISK_RESERVE ((size_t) 1 << 30)

struct SkepSpool {
    const char *directory;
    size_t quota;
    size_t n_written;
    FILE *file;
};

SkepTransfer *skep_transfer_new(bool is_write)
{
    SkepTransfer *transfer = g_new0(SkepTransfer, 1);
    transfer->is_write = is_write;
    transfer->items = g_array_new(false, false, sizeof(SkepSpoolItem));
    return transfer;
}

void skep_transfer_free(SkepTransfer *transfer)
{
    for (guint i = 0; i < transfer->items->len; i++)
        skep_row_chunk_unref(g_array_index(transfer->items, SkepSpoolItem, i).chunk);
    g_array_unref(transfer->items);
    g_free(transfer);
}

SkepSpool *skep_spool_new(const char *directory, size_t quota)
{
    SkepSpool *spool = g_new0(SkepSpool, 1);
    spool->directory = directory;
    spool->quota = quota;
    return spool;
}

void skep_spool_free(SkepSpool *spool)
{
    if (spool == NULL)
        return;
    if (spool->file != NULL)
        fclose(spool->file);
    g_free(spool);
}

static bool create_file(SkepSpool *spool, GError **error)
{
    g_autofree char *path = g_build_filename(spool->directory, ".spool-XXXXXX", NULL);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return skep_fail_errno(error, "create a spool file in", spool->directory);
    unlink(path);
    spool->file = fdopen(descriptor, "w+");
    setbuf(spool->file, NULL);
    return true;
}

static bool check_disk(const SkepSpool *spool, size_t size, GError **error)
{
    struct statvfs disk;
    if (fstatvfs(fileno(spool->file), &disk) != 0)
        return skep_fail_errno(error, "spool a result to", spool->directory);
    size_t reserve = MIN(disk.f_blocks * disk.f_frsize / 10, DISK_RESERVE);
    return disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= reserve + size ||
           skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                     "The result was not fetched, and the disk has no room to keep it for later.");
}

static bool write_item(SkepSpool *spool, const SkepSpoolItem *item, GError **error)
{
    if (spool->n_written + item->size > spool->quota)
        return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                         "The result was not fetched, and is larger than the %zu bytes that "
                         "skep.result.spoolLimit allows to be kept for later.",
                         spool->quota);
    if ((spool->file == NULL && !create_file(spool, error)) ||
        !check_disk(spool, item->size, error))
        return false;
    if (fseeko(spool->file, (off_t) item->offset, SEEK_SET) != 0 ||
        fwrite(item->chunk, item->size, 1, spool->file) != 1)
        return skep_fail_errno(error, "spool a result to", spool->directory);
    spool->n_written += item->size;
    return true;
}

static bool read_item(SkepSpool *spool, SkepSpoolItem *item, GError **error)
{
    item->chunk = skep_row_chunk_new(item->size, error);
    if (item->chunk == NULL)
        return false;
    errno = EIO; /* for a file that ends early */
    bool read = fseeko(spool->file, (off_t) item->offset, SEEK_SET) == 0 &&
                fread(item->chunk, item->size, 1, spool->file) == 1;
    item->chunk->n_references = 1;
    return read || skep_fail_errno(error, "read a spooled result from", spool->directory);
}

bool skep_spool_transfer(SkepSpool *spool, SkepTransfer *transfer, GError **error)
{
    for (guint i = 0; i < transfer->items->len; i++) {
        SkepSpoolItem *item = &g_array_index(transfer->items, SkepSpoolItem, i);
        if (!(transfer->is_write ? write_item(spool, item, error) : read_item(spool, item, error)))
            return false;
    }
    return true;
}
