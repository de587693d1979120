/* interposer.c - preloaded into skepd, it counts, traces and breaks the calls that change files.
 *
 * It acts on paths under $FAULTS_ROOT. The test steers it through the file $FAULTS_CONTROL, which
 * both map, and reads a line for each call in $FAULTS_TRACE. Syncs are noted and not carried out:
 * a kill loses nothing that was written, and the trace shows what a power cut would. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As in rig.py. */
typedef enum {
    FAULT_NONE,
    FAULT_TRACE,
    FAULT_ONCE,      /* the chosen call fails */
    FAULT_BROKEN,    /* it fails, and so does every later one */
    FAULT_DISK_FULL, /* from it on, calls that need space fail */
    FAULT_KILL,      /* the process dies instead of making it */
} Fault;

typedef struct {
    _Atomic int64_t fault;
    _Atomic int64_t chosen_call;
    _Atomic int64_t n_calls;
} Control;

static Control *control;
static const char *root;
static int trace;

__attribute__((constructor)) static void attach(void)
{
    const char *control_path = getenv("FAULTS_CONTROL");
    const char *trace_path = getenv("FAULTS_TRACE");
    root = getenv("FAULTS_ROOT");
    if (control_path == NULL || trace_path == NULL || root == NULL)
        abort();
    int descriptor = open(control_path, O_RDWR | O_CLOEXEC);
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    trace = open(trace_path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (control == MAP_FAILED || trace < 0)
        abort();
    close(descriptor);
}

static void find_path(char path[PATH_MAX], int descriptor, const char *name)
{
    char link[64];
    (void) snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    length = length < 0 ? 0 : length;
    (void) snprintf(path + length, (size_t) (PATH_MAX - length), "%s%s", name ? "/" : "",
                    name ? name : "");
}

/* Whether the call may go ahead; if not, errno is set. `target` is a rename's. */
static bool admit(const char *call, bool needs_space, int descriptor, const char *name,
                  const char *target)
{
    Fault fault = control == NULL ? FAULT_NONE : (Fault) control->fault;
    char path[PATH_MAX];
    if (fault == FAULT_NONE)
        return true;
    find_path(path, descriptor, name);
    if (strncmp(path, root, strlen(root)) != 0)
        return true;
    int64_t beyond = ++control->n_calls - control->chosen_call;
    if (fault == FAULT_TRACE)
        dprintf(trace, "%s\t%s\t%s\n", call, path, target);
    if (fault == FAULT_KILL && beyond >= 0)
        kill(getpid(), SIGKILL);
    errno = fault == FAULT_DISK_FULL ? ENOSPC : EIO;
    return !((fault == FAULT_ONCE && beyond == 0) || (fault == FAULT_BROKEN && beyond >= 0) ||
             (fault == FAULT_DISK_FULL && beyond >= 0 && needs_space));
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t write(int descriptor, const void *bytes, size_t size)
{
    if (!admit("write", true, descriptor, NULL, ""))
        return -1;
    return syscall(SYS_write, descriptor, bytes, size);
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t size, off64_t offset)
{
    if (!admit("write", true, descriptor, NULL, ""))
        return -1;
    return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}

int fsync(int descriptor)
{
    return admit("sync", false, descriptor, NULL, "") ? 0 : -1;
}

int fdatasync(int descriptor)
{
    return fsync(descriptor);
}

int mkdirat(int parent, const char *name, mode_t mode)
{
    if (!admit("mkdir", true, parent, name, ""))
        return -1;
    return (int) syscall(SYS_mkdirat, parent, name, mode);
}

int unlinkat(int parent, const char *name, int flags)
{
    if (!admit("remove", false, parent, name, ""))
        return -1;
    return (int) syscall(SYS_unlinkat, parent, name, flags);
}

int renameat2(int parent, const char *name, int new_parent, const char *new_name, unsigned flags)
{
    char target[PATH_MAX];
    find_path(target, new_parent, new_name);
    if (!admit("rename", true, parent, name, target))
        return -1;
    return (int) syscall(SYS_renameat2, parent, name, new_parent, new_name, flags);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
