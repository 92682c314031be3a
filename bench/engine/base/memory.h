/* The engine's memory. None of these fails, and none is allowed inside port_on_core(). */
#ifndef ENGINE_BASE_MEMORY_H
#define ENGINE_BASE_MEMORY_H

#include <stddef.h>

/* Returns zeroed memory. */
void *allocate(size_t count, size_t size);
void release(void *block);
/* Makes room for element number `count` of an array that only ever grew through this call. */
void *grow(void *array, size_t count, size_t size);

#endif
