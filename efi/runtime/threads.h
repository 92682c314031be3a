/* Starting and ending threads. musl does most of it, and this stands in for Linux. */
#ifndef EFI_RUNTIME_THREADS_H
#define EFI_RUNTIME_THREADS_H

#pragma GCC visibility push(hidden)
/* Called once, after the C library has started. */
void bc_prepare_for_threads(void);
/* The way into a kernel's address space for a helper that has been given a thread. */
void bc_runtime_thread(void);
/* Ends the calling thread, which is not thread 0, and leaves its core idle. */
__attribute__((noreturn)) void bc_end_thread(void);
#pragma GCC visibility pop

#endif
