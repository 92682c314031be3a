/* The heap behind a kernel's malloc(). The standard headers declare the rest of heap.c. */
#ifndef EFI_RUNTIME_HEAP_H
#define EFI_RUNTIME_HEAP_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
/* Returns how many bytes from HEAP_START have ever been handed out. */
uint64_t bc_heap_used(void);
/* Returns whole pages that are never freed, or NULL. It needs no thread-local variables. */
void *bc_heap_pages(size_t bytes);

/* The first is called before a second thread starts, and the others on each such thread. */
void bc_heap_expect_threads(void);
void bc_heap_begin_thread(void);
void bc_heap_end_thread(void);
#pragma GCC visibility pop

#endif
