/* Linux system calls from a kernel or from musl. The few that make sense without an operating
 * system are answered, and any other ends the case. */
#ifndef EFI_RUNTIME_SYSCALLS_H
#define EFI_RUNTIME_SYSCALLS_H

#include <stdint.h>

#pragma GCC visibility push(hidden)
/* Answers system call `number`, given its six arguments. `caller` points at the return
 * address, for the report if the call is refused. */
long bc_syscall(long number, const long *arguments, const uint64_t *caller);
/* Ends the case because `what` needs an operating system. `stack_pointer` points at the return
 * address, so that the caller's line can be shown. */
__attribute__((noreturn)) void bc_refuse_call(const char *what, uint64_t stack_pointer);
#pragma GCC visibility pop

#endif
