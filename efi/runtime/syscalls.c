/* The few system calls that make sense with no system. Any other ends the case. */
#include "efi/runtime/syscalls.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "efi/runtime/start.h"
#include "efi/x86/border.h"
#include "efi/x86/cpu.h"
#include "engine/inside/ending.h"
#include "engine/inside/trace.h"
#include "engine/port/mailbox.h"

#define ARCH_SET_FS 0x1002

void bc_refuse_call(const char *what, uint64_t stack_pointer)
{
    bc_on_fault(STATUS_FAILED, "call to the operating system", *(const uint64_t *)stack_pointer - 1,
                stack_pointer + 8, STACK_LOW, STACK_HIGH);
    bc_end(STATUS_FAILED, "%s needs an operating system, and there is none", what);
}

static long write_vector(const struct iovec *parts, long count)
{
    long written = 0;

    for (long i = 0; i < count; i++) {
        bc_log(parts[i].iov_base, parts[i].iov_len);
        written += (long)parts[i].iov_len;
    }
    return written;
}

/* There are no files to map, since none can be opened. */
static long map_memory(size_t bytes)
{
    void *memory = aligned_alloc(PAGE_BYTES, bytes);

    return memory ? (long)memset(memory, 0, bytes) : -ENOMEM;
}

long bc_syscall(long first, long second, long third, long number, const uint64_t *caller)
{
    bool is_console = first == 1 || first == 2;
    char name[32];

    if (number == SYS_write && is_console)
        return write_vector(&(struct iovec){(void *)second, (size_t)third}, 1);
    if (number == SYS_writev && is_console)
        return write_vector((const struct iovec *)second, third);
    if (number == SYS_arch_prctl && first == ARCH_SET_FS) {
        bc_set_thread_pointer((uint64_t)second);
        return 0;
    }

    switch (number) {
    case SYS_mmap:
        return map_memory((size_t)second);
    case SYS_munmap:
    case SYS_madvise:
        return 0;
    case SYS_set_tid_address:
        return 1;
    case SYS_ioctl:
        return -ENOTTY;
    case SYS_futex: /* With one thread there is nobody to wake, or to wait for. */
        return 0;
    case SYS_exit:
    case SYS_exit_group:
        bc_end(STATUS_FAILED, "exit(%d) was called", (int)first);
    default:
        snprintf(name, sizeof name, "system call %ld", number);
        bc_refuse_call(name, (uintptr_t)caller);
    }
}
