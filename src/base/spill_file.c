/* spill_file.c - a temporary file for what does not fit in memory. */
#include "base/spill_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct SkepSpillFile {
    int descriptor;
    _Atomic uint64_t size;
    _Atomic uint64_t n_unmapped; /* bytes that were given back before the end */
};

static char spill_directory[PATH_MAX];
static uint64_t spill_quota;
static _Atomic uint64_t total_size;

void skep_spill_files_configure(const char *directory, uint64_t quota)
{
    g_strlcpy(spill_directory, directory, sizeof spill_directory);
    spill_quota = quota;
}

uint64_t skep_spill_files_total_size(void)
{
    return total_size;
}

SkepSpillFile *skep_spill_file_new(GError **error)
{
    int descriptor = open(spill_directory, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        skep_fail_errno(error, "make a spill file in", spill_directory);
        return NULL;
    }
    SkepSpillFile *file = g_new0(SkepSpillFile, 1);
    file->descriptor = descriptor;
    return file;
}

void skep_spill_file_free(SkepSpillFile *file)
{
    if (file == NULL)
        return;
    close(file->descriptor);
    total_size -= file->size - file->n_unmapped;
    g_free(file);
}

static bool extend(SkepSpillFile *file, size_t size, uint64_t *offset, GError **error)
{
    *offset = atomic_fetch_add(&file->size, size);
    if (atomic_fetch_add(&total_size, size) + size <= spill_quota)
        return true;
    g_autofree char *quota = g_format_size_full(spill_quota, G_FORMAT_SIZE_IEC_UNITS);
    return skep_fail(error, SKEP_ERROR_LIMIT_EXCEEDED,
                     "The statement needs more disk than is left of the %s that "
                     "skep.spill.limit allows.",
                     quota);
}

bool skep_spill_file_append(SkepSpillFile *file, const void *bytes, size_t size, uint64_t *offset,
                            GError **error)
{
    if (!extend(file, size, offset, error))
        return false;
    for (size_t n_done = 0; n_done < size;) {
        ssize_t n_written = pwrite(file->descriptor, (const char *) bytes + n_done, size - n_done,
                                   (off_t) (*offset + n_done));
        if (n_written < 0 && errno != EINTR)
            return skep_fail_errno(error, "write a spill file in", spill_directory);
        n_done += (size_t) MAX(n_written, 0);
    }
    return true;
}

bool skep_spill_file_read(SkepSpillFile *file, uint64_t offset, void *bytes, size_t size,
                          GError **error)
{
    for (size_t n_done = 0; n_done < size;) {
        ssize_t n_read = pread(file->descriptor, (char *) bytes + n_done, size - n_done,
                               (off_t) (offset + n_done));
        if (n_read == 0)
            errno = EIO;
        if (n_read <= 0 && errno != EINTR)
            return skep_fail_errno(error, "read a spill file in", spill_directory);
        n_done += (size_t) MAX(n_read, 0);
    }
    return true;
}

bool skep_spill_file_map(SkepSpillFile *file, size_t size, SkepSpillMapping *mapping,
                         GError **error)
{
    mapping->size = skep_round_up(size, (size_t) getpagesize());
    if (!extend(file, mapping->size, &mapping->offset, error))
        return false;
    errno = posix_fallocate(file->descriptor, (off_t) mapping->offset, (off_t) mapping->size);
    if (errno != 0)
        return skep_fail_errno(error, "extend a spill file in", spill_directory);
    mapping->address = mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                            file->descriptor, (off_t) mapping->offset);
    return mapping->address != MAP_FAILED ||
           skep_fail_errno(error, "map a spill file in", spill_directory);
}

void skep_spill_file_unmap(SkepSpillFile *file, const SkepSpillMapping *mapping)
{
    munmap(mapping->address, mapping->size);
    if (fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t) mapping->offset, (off_t) mapping->size) != 0)
        return; /* the space is then given back with the file */
    file->n_unmapped += mapping->size;
    total_size -= mapping->size;
}
