/* The checksum that ends each line of a record. */
#ifndef ENGINE_BASE_CHECKSUM_H
#define ENGINE_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* CRC-32, as zlib computes it. */
uint32_t checksum(const char *bytes, size_t length);

#endif
