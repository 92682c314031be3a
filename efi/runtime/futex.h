/* Waiting for other threads. The source also defines bc_port_wait() and bc_port_wake(). */
#ifndef EFI_RUNTIME_FUTEX_H
#define EFI_RUNTIME_FUTEX_H

#include <stdatomic.h>

#pragma GCC visibility push(hidden)
/* Answers the futex system call, on which the C library builds all its locks. */
long bc_futex(const long *arguments);
/* Frees the calling thread's slot, then clears the word and wakes those who wait on it. */
void bc_futex_end_thread(atomic_uint *word);
#pragma GCC visibility pop

#endif
