/* What lets ordinary C and C++ run with no operating system. All of it is on the kernel's side. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <inside/inside.h>

#include "../x86/border.h"

/* A user's own definition takes the place of ours. */
#define REPLACEABLE __attribute__((weak))

#pragma GCC visibility push(hidden)
/* Hands bc_border to the engine, and returns its answer. */
uint64_t bc_ask(enum request request);
uint64_t bc_heap_used(void);
void bc_set_thread_pointer(uint64_t pointer);

/* Where a SYSCALL goes on, with its return address in RCX. */
extern const char bc_syscall_entry[];
long bc_syscall(long first, long second, long third, long number, const uint64_t *caller);
__attribute__((noreturn)) void bc_refuse_call(const char *name, uint64_t stack_pointer);
#pragma GCC visibility pop

#endif
