/* The system calls that take a path, and the list of all calls that the file system answers. */
#include "engine/inside/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/inside/descriptors.h"
#include "engine/inside/lock.h"
#include "engine/inside/paths.h"

#define MAX_HINTS 3

/* clang-format off */
#define PATH(name) {SYS_##name, TAKES_PATH}
#define FOLDER(name) {SYS_##name, TAKES_FOLDER}
#define OPENED(name) {SYS_##name, TAKES_DESCRIPTOR}
const struct file_call bc_file_calls[] = {
    OPENED(read), OPENED(readv), OPENED(pread64), OPENED(preadv), OPENED(write), OPENED(writev),
    OPENED(lseek), OPENED(getdents64), OPENED(fstat), OPENED(fcntl), OPENED(ioctl), OPENED(close),
    OPENED(fadvise64), OPENED(readahead), OPENED(flock),
    PATH(open), PATH(stat), PATH(lstat), PATH(access), PATH(readlink), PATH(chdir), PATH(getcwd),
    FOLDER(openat), FOLDER(newfstatat), FOLDER(statx), FOLDER(faccessat), FOLDER(faccessat2),
    FOLDER(readlinkat),
    /* These would change a file. */
    PATH(creat), PATH(mkdir), PATH(rmdir), PATH(unlink), PATH(rename), PATH(truncate), PATH(link),
    PATH(symlink), PATH(chmod), FOLDER(mkdirat), FOLDER(unlinkat), FOLDER(renameat),
    FOLDER(renameat2), FOLDER(fchmodat), FOLDER(utimensat),
};
/* clang-format on */

static const struct data_file *changed_folder;

static const struct data_file *working_folder(void)
{
    return changed_folder ? changed_folder : &bc_files[bc_first_folder];
}

/* Libraries look in the system's folders by themselves, and get along without them. */
static bool is_of_the_system(const char *path)
{
    static const char *const folders[] = {"/proc/", "/sys/", "/etc/", "/dev/"};

    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        if (strncmp(path, folders[i], strlen(folders[i])) == 0)
            return true;
    return false;
}

/* Adds a line to the case's log, because code seldom says which file it could not open. */
static long explain(long error, const char *path)
{
    static const char *const missing = "is not in the program; pass it with --data";
    static const char *const constant = "cannot be written; files are read-only";
    static char last[400];
    static unsigned given;
    char line[sizeof last];

    if ((error != -ENOENT && error != -EROFS) || given >= MAX_HINTS || !path ||
        is_of_the_system(path))
        return error;
    snprintf(line, sizeof line, "barecycle: \"%.300s\" %s\n", path,
             error == -ENOENT ? missing : constant);
    if (strcmp(line, last) != 0 && write(STDERR_FILENO, line, strlen(line)) > 0)
        given++;
    memcpy(last, line, sizeof last);
    return error;
}

static long find(int folder, const char *path, struct open_file *found)
{
    const struct open_file *opened = bc_open_file(folder);

    if (!path)
        return -EFAULT;
    *found = (struct open_file){OPEN_DATA, opened ? opened->file : working_folder(), 0};
    if (*path != '/' && folder != AT_FDCWD && !(opened && opened->file))
        return -EBADF;
    if (strcmp(path, "/dev/null") == 0)
        *found = (struct open_file){.kind = OPEN_NULL};
    else if (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0)
        *found = (struct open_file){.kind = OPEN_RANDOM};
    else
        return bc_follow_path(&found->file, path);
    return 0;
}

static long open_path(int folder, const char *path, int flags)
{
    struct open_file found;
    long error = find(folder, path, &found);
    bool writes = (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;

    if (error)
        return error == -ENOENT && flags & O_CREAT ? -EROFS : error;
    if (writes && found.kind != OPEN_NULL)
        return -EROFS;
    if (flags & O_DIRECTORY && !(found.file && is_folder(found.file)))
        return -ENOTDIR;
    return bc_open_descriptor(found);
}

/* Answers a call that asks about an existing file. `rest` is the arguments after the path. */
static long examine(long number, const struct open_file *found, const long *rest)
{
    bool folder = found->file && is_folder(found->file);

    switch (number) {
    case SYS_stat:
    case SYS_lstat:
    case SYS_newfstatat:
        return bc_describe_file(found, (struct stat *)rest[0]);
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
        if (rest[0] & W_OK && found->kind != OPEN_NULL)
            return -EROFS;
        return rest[0] & X_OK && !folder ? -EACCES : 0;
    case SYS_chdir:
        changed_folder = folder ? found->file : changed_folder;
        return folder ? 0 : -ENOTDIR;
    default: /* Nothing is a symbolic link. */
        return -EINVAL;
    }
}

static long path_call(long number, int folder, const char *path, const long *rest)
{
    struct open_file found;

    switch (number) {
    case SYS_open:
    case SYS_openat:
        return open_path(folder, path, (int)rest[0]);
    case SYS_getcwd:
        return bc_path_of(working_folder(), (char *)path, (size_t)rest[0]);
    case SYS_statx: /* Its callers then use newfstatat. */
        return -ENOSYS;
    case SYS_newfstatat:
        if (rest[1] & AT_EMPTY_PATH && !(path && *path) && bc_open_file(folder))
            return bc_describe_file(bc_open_file(folder), (struct stat *)rest[0]);
        __attribute__((fallthrough));
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_chdir: {
        long error = find(folder, path, &found);
        return error ? error : examine(number, &found, rest);
    }
    default:
        return -EROFS;
    }
}

bool bc_file_call(long number, const long *arguments, long *result)
{
    static atomic_bool lock;

    for (const struct file_call *call = bc_file_calls; call < bc_file_calls + FILE_CALLS; call++) {
        if (call->number != number)
            continue;
        int folder = call->takes == TAKES_FOLDER ? (int)*arguments++ : AT_FDCWD;
        const char *path = (const char *)arguments[0];
        lock_take(&lock);
        *result = call->takes == TAKES_DESCRIPTOR
                      ? bc_descriptor_call(number, arguments)
                      : explain(path_call(number, folder, path, arguments + 1), path);
        lock_release(&lock);
        return true;
    }
    return false;
}
