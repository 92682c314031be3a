/* bc_flush(), which barecycle.h declares. */
#include "engine/inside/sampler.h"
#include "engine/port/mailbox.h"

#define CACHE_LINE 64

void bc_flush(struct bc *bc, const void *start, size_t bytes)
{
    const char *end = (const char *)start + bytes;

    (void)bc;
    __asm__ volatile("mfence" ::: "memory");
    for (const char *at = start; at < end; at += CACHE_LINE - (uintptr_t)at % CACHE_LINE) {
        if (bc_mailbox.order.has_clflushopt)
            __asm__ volatile("clflushopt (%0)" ::"a"(at));
        else
            __asm__ volatile("clflush (%0)" ::"a"(at));
    }
    __asm__ volatile("mfence" ::: "memory");
}
