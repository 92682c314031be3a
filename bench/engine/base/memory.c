/* The engine's memory, taken from the port. */
#include "engine/base/memory.h"

#include <stdbool.h>
#include <string.h>

#include "engine/base/port_memory.h"

void *allocate(size_t count, size_t size)
{
    return memset(port_resize(NULL, count * size + 1), 0, count * size);
}

void release(void *block)
{
    port_resize(block, 0);
}

void *grow(void *array, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0;

    return is_full ? port_resize(array, (count ? 2 * count : 1) * size) : array;
}
