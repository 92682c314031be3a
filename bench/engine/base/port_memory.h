/* The one function that the lowest layer needs from a port. Each port defines it. */
#ifndef ENGINE_BASE_PORT_MEMORY_H
#define ENGINE_BASE_PORT_MEMORY_H

#include <stddef.h>

/* Like realloc, but it never fails, and a size of 0 frees. Not allowed inside port_on_core(). */
void *port_resize(void *block, size_t bytes);

#endif
