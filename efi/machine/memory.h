/* Choosing the physical memory that kernels will use. */
#ifndef EFI_MACHINE_MEMORY_H
#define EFI_MACHINE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "engine/base/error.h"

/* Takes most of the largest free range and builds the kernels' address space in it, leaving the
 * engine enough for that many cases. Once it has succeeded, later calls do nothing. */
bool memory_reserve(size_t cases, struct error *error);

#endif
