/* A model of one cache. */
#include "qemu/cache.h"

#include <err.h>
#include <stdlib.h>

void cache_reset(struct cache *cache, struct cache_shape shape)
{
    free(cache->lines);
    cache->ways = shape.ways;
    cache->sets = shape.bytes / MODEL_LINE_BYTES / shape.ways;
    cache->lines = calloc(cache->sets * cache->ways, sizeof *cache->lines);
    if (!cache->lines)
        err(EXIT_FAILURE, "barecycle's cache model");
}

void cache_flush(struct cache *cache, uint64_t start, uint64_t bytes)
{
    for (uint64_t line = start / MODEL_LINE_BYTES;
         bytes && line <= (start + bytes - 1) / MODEL_LINE_BYTES; line++) {
        uint64_t *set = cache_set(cache, line);
        unsigned kept = 0;

        for (unsigned way = 0; way < cache->ways; way++)
            if (set[way] != line)
                set[kept++] = set[way];
        if (kept < cache->ways)
            set[kept] = 0;
    }
}
