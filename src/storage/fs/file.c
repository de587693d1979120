/* file.c - reading and writing the content of files. */
#include <errno.h>
#include <fcntl.h>

#include "storage/fs/path.h"
#include "storage/fs/sandbox.h"

struct SkepFile {
    int descriptor;
    SkepFileStatus status;
};

/* The disk starts on what was written once it is this much, so the sync has little left to do. */
#define WRITE_BACK_BYTES (2 << 20)

struct SkepOutputFile {
    int descriptor;
    char *path;
    off_t n_written, n_sent;
};

static bool open_regular_file(int located, const char *path, struct stat *details, int *descriptor,
                              GError **error)
{
    if (fstat(located, details) != 0)
        return skep_fs_fail(error, "examine", path);
    if (!S_ISREG(details->st_mode)) /* a pipe or a device could block for ever */
        return skep_fail(error, SKEP_ERROR_IO_ERROR, "Cannot read %s: it is %s.", path,
                         S_ISDIR(details->st_mode) ? "a directory" : "not a regular file");
    *descriptor = skep_sandbox_reopen(located, O_RDONLY);
    return *descriptor >= 0 || skep_fs_fail(error, "open", path);
}

SkepFile *skep_fs_open(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    g_auto(SkepDescriptor) located = normal ? skep_sandbox_locate(fs, normal, error) : -1;
    struct stat details;
    int descriptor = -1;
    if (located < 0 || !open_regular_file(located, normal, &details, &descriptor, error))
        return NULL;
    SkepFile *file = g_new(SkepFile, 1);
    file->descriptor = descriptor;
    file->status = skep_file_status_from_stat(g_steal_pointer(&normal), &details);
    return file;
}

const SkepFileStatus *skep_file_status(const SkepFile *file)
{
    return &file->status;
}

bool skep_file_read(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t n_read =
            pread(file->descriptor, (char *) bytes + done, size - done, (off_t) (offset + done));
        if (n_read == 0)
            return skep_fail(error, SKEP_ERROR_IO_ERROR,
                             "Cannot read %s: it ends before byte %" G_GUINT64_FORMAT ".",
                             file->status.path, offset + size);
        if (n_read < 0 && errno != EINTR)
            return skep_fail_errno(error, "read", file->status.path);
        done += (size_t) MAX(n_read, 0);
    }
    return true;
}

void skep_file_close(SkepFile *file)
{
    if (file == NULL)
        return;
    close(file->descriptor);
    g_free((char *) file->status.path);
    g_free(file);
}

SkepOutputFile *skep_fs_create(SkepFileSystem *fs, const char *path, GError **error)
{
    g_autofree char *normal = skep_path_normalize(path, error);
    const char *name = NULL;
    g_auto(SkepDescriptor) parent =
        normal ? skep_sandbox_locate_parent(fs, normal, SKEP_ACCESS_CREATE, &name, error) : -1;
    if (parent < 0)
        return NULL;
    /* O_EXCL also refuses a link. */
    int descriptor = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        skep_fs_fail(error, "create", normal);
        return NULL;
    }
    SkepOutputFile *file = g_new(SkepOutputFile, 1);
    *file = (SkepOutputFile){ descriptor, g_steal_pointer(&normal) };
    return file;
}

bool skep_output_file_write(SkepOutputFile *file, const void *bytes, size_t size, GError **error)
{
    for (size_t done = 0; done < size;) {
        ssize_t n_written = write(file->descriptor, (const char *) bytes + done, size - done);
        if (n_written < 0 && errno != EINTR)
            return skep_fail_errno(error, "write", file->path);
        done += (size_t) MAX(n_written, 0);
    }
    file->n_written += (off_t) size;
    off_t n_whole = file->n_written / WRITE_BACK_BYTES * WRITE_BACK_BYTES;
    if (n_whole > file->n_sent) /* only a hint: the sync reports any failure */
        sync_file_range(file->descriptor, file->n_sent, n_whole - file->n_sent,
                        SYNC_FILE_RANGE_WRITE);
    file->n_sent = n_whole;
    return true;
}

bool skep_output_file_sync(SkepOutputFile *file, GError **error)
{
    return fsync(file->descriptor) == 0 || skep_fail_errno(error, "sync", file->path);
}

void skep_output_file_close(SkepOutputFile *file)
{
    if (file == NULL)
        return;
    close(file->descriptor);
    g_free(file->path);
    g_free(file);
}
