/* Open files: the system calls that take a descriptor. An error is a negative errno. */
#ifndef ENGINE_INSIDE_DESCRIPTORS_H
#define ENGINE_INSIDE_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "engine/inside/data.h"

/* Our descriptors lie above all that Linux hands out. */
#define FIRST_DESCRIPTOR (1 << 30)
#define MAX_DESCRIPTORS 256

enum open_kind { OPEN_CLOSED, OPEN_DATA, OPEN_NULL, OPEN_RANDOM };

struct open_file {
    enum open_kind kind;
    const struct data_file *file; /* Only for OPEN_DATA. */
    uint64_t position;
};

/* The part of a file that a call of mmap() asks for. */
struct file_range {
    const char *start;
    size_t bytes;        /* Fewer than were asked for, if the file ends earlier. */
    bool is_whole_pages; /* The mapping can be the program's own pages, with no copy. */
};

#pragma GCC visibility push(hidden)
/* Returns a descriptor, or an error. */
long bc_open_descriptor(struct open_file file);
/* Returns NULL unless the descriptor is ours and open. */
struct open_file *bc_open_file(long descriptor);
long bc_describe_file(const struct open_file *file, struct stat *status);
/* Answers a system call whose first argument is a descriptor. */
long bc_descriptor_call(long number, const long *arguments);
/* Checks the arguments of an mmap() of a file. Returns 0 and fills in `range`, or an error. */
long bc_range_to_map(const long *arguments, struct file_range *range);
#pragma GCC visibility pop

#endif
