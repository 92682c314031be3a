/* The heap behind a kernel's malloc(). The standard headers declare the rest of heap.c. */
#ifndef EFI_RUNTIME_HEAP_H
#define EFI_RUNTIME_HEAP_H

#include <stdint.h>

#pragma GCC visibility push(hidden)
/* Returns how many bytes from HEAP_START have ever been handed out. */
uint64_t bc_heap_used(void);
#pragma GCC visibility pop

#endif
