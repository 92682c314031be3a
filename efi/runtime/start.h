/* The first way into a kernel's address space. Everything in this folder runs on the kernel's side,
 * where it lets ordinary C and C++ work with no operating system. */
#ifndef EFI_RUNTIME_START_H
#define EFI_RUNTIME_START_H

#include <stdint.h>

#pragma GCC visibility push(hidden)
/* Starts the C library and runs the user's constructors. It is entered once, and does not
 * return. */
void bc_runtime_start(void);
/* The base address of the thread-local variables of thread 0, which each entry needs in FS. */
extern uint64_t bc_first_thread_pointer;
/* Sets that address, for this entry and all later ones. */
void bc_set_thread_pointer(uint64_t pointer);
#pragma GCC visibility pop

#endif
