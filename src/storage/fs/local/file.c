/* file.c - reading and writing the content of local files. */
#include <errno.h>
#include <fcntl.h>

#include "storage/fs/sandbox.h"

/* The disk starts on what was written once it is this much, so the sync has little left to do. */
#define WRITE_BACK_BYTES (2 << 20)

typedef struct {
    SkepFile base;
    int descriptor;
} Input;

typedef struct {
    SkepOutputFile base;
    int descriptor;
    char *path;
    off_t n_written, n_sent;
} Output;

static bool read_input(SkepFile *file, uint64_t offset, void *bytes, size_t size, GError **error)
{
    int descriptor = ((Input *) file)->descriptor;
    for (size_t done = 0; done < size;) {
        ssize_t n_read =
            pread(descriptor, (char *) bytes + done, size - done, (off_t) (offset + done));
        if (n_read == 0)
            return skep_file_fail_short(error, file, offset + size);
        if (n_read < 0 && errno != EINTR)
            return skep_fail_errno(error, "read", file->status.path);
        done += (size_t) MAX(n_read, 0);
    }
    return true;
}

static void close_input(SkepFile *file)
{
    close(((Input *) file)->descriptor);
    g_free((char *) file->status.path);
    g_free(file);
}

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

SkepFile *skep_local_open(SkepFileSystem *fs, const char *path, GError **error)
{
    g_auto(SkepDescriptor) located = skep_sandbox_locate(fs, path, error);
    struct stat details;
    int descriptor = -1;
    if (located < 0 || !open_regular_file(located, path, &details, &descriptor, error))
        return NULL;
    Input *input = g_new(Input, 1);
    input->base =
        (SkepFile){ read_input, close_input, skep_file_status_from_stat(g_strdup(path), &details) };
    input->descriptor = descriptor;
    return &input->base;
}

static bool write_output(SkepOutputFile *file, const void *bytes, size_t size, GError **error)
{
    Output *output = (Output *) file;
    for (size_t done = 0; done < size;) {
        ssize_t n_written = write(output->descriptor, (const char *) bytes + done, size - done);
        if (n_written < 0 && errno != EINTR)
            return skep_fail_errno(error, "write", output->path);
        done += (size_t) MAX(n_written, 0);
    }
    output->n_written += (off_t) size;
    off_t n_whole = output->n_written / WRITE_BACK_BYTES * WRITE_BACK_BYTES;
    if (n_whole > output->n_sent) /* only a hint: the sync reports any failure */
        sync_file_range(output->descriptor, output->n_sent, n_whole - output->n_sent,
                        SYNC_FILE_RANGE_WRITE);
    output->n_sent = n_whole;
    return true;
}

static bool sync_output(SkepOutputFile *file, GError **error)
{
    const Output *output = (Output *) file;
    return fsync(output->descriptor) == 0 || skep_fail_errno(error, "sync", output->path);
}

static void close_output(SkepOutputFile *file)
{
    Output *output = (Output *) file;
    close(output->descriptor);
    g_free(output->path);
    g_free(output);
}

SkepOutputFile *skep_local_create(SkepFileSystem *fs, const char *path, GError **error)
{
    const char *name = NULL;
    g_auto(SkepDescriptor) parent =
        skep_sandbox_locate_parent(fs, path, SKEP_ACCESS_CREATE, &name, error);
    if (parent < 0)
        return NULL;
    /* O_EXCL also refuses a link. */
    int descriptor = openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        skep_fs_fail(error, "create", path);
        return NULL;
    }
    Output *output = g_new(Output, 1);
    *output = (Output){ { write_output, sync_output, close_output }, descriptor, g_strdup(path) };
    return &output->base;
}
