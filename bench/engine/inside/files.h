/* The file system that --data makes. Each port catches a kernel's system calls and passes them
 * here, so that files behave alike on all of them. mmap() is the port's own job. */
#ifndef ENGINE_INSIDE_FILES_H
#define ENGINE_INSIDE_FILES_H

#include <stdbool.h>

struct file_call {
    unsigned short number;
    /* What the first argument is. A folder is a descriptor or AT_FDCWD, and a path follows it. */
    enum { TAKES_PATH, TAKES_FOLDER, TAKES_DESCRIPTOR } takes;
};

#define FILE_CALLS 43

#pragma GCC visibility push(hidden)
extern const struct file_call bc_file_calls[FILE_CALLS];
/* Sets `*result` to what the system call returns. Returns false if it is not in bc_file_calls. */
bool bc_file_call(long number, const long *arguments, long *result);
#pragma GCC visibility pop

#endif
