/* A suite for noise.py. Every kernel's cost is in proportion to WORK, so 110 is 10% slower. */
#include <barecycle.h>
#include <string.h>

#ifndef WORK
#define WORK 100
#endif

BC_BENCH(multiply)
{
    uint64_t x = 1;

    BC_LOOP
    {
        for (int i = 0; i < 4 * WORK; i++)
            x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
    }
    BC_KEEP(x);
}

BC_BENCH(divide)
{
    uint64_t x = 1, divisor = 7;

    BC_HIDE(divisor);
    BC_LOOP
    {
        for (int i = 0; i < WORK; i++)
            x = ~x / divisor;
    }
    BC_KEEP(x);
}

BC_BENCH(follow_links, BC_SWEEP("links", "1K, 32K"))
{
    size_t links = (size_t)bc_param(bc, "links");
    uint32_t *next = bc_alloc(bc, links * sizeof *next, 0), at = 0;

    for (size_t i = 0; i < links; i++)
        next[i] = (uint32_t)((i * 1029 + 1) % links);
    BC_LOOP
    {
        for (int i = 0; i < 4 * WORK; i++)
            at = next[at];
    }
    BC_KEEP(at);
}

BC_BENCH(hash_bytes, BC_SWEEP("bytes", "4, 64"))
{
    size_t bytes = (size_t)bc_param(bc, "bytes") * WORK;
    unsigned char *text = memset(bc_alloc(bc, bytes, 0), 7, bytes);
    uint64_t hash = 0;

    BC_LOOP
    {
        for (size_t i = 0; i < bytes; i++)
            hash = (hash ^ text[i]) * 0x100000001b3;
    }
    BC_KEEP(hash);
}

/* The rest keep the core's units busy, so they suffer most from an SMT sibling. */

BC_BENCH(sum, BC_SWEEP("words", "16, 256"))
{
    size_t count = (size_t)bc_param(bc, "words") * WORK;
    uint64_t *words = memset(bc_alloc(bc, 8 * count, 0), 1, 8 * count), sum = 0;

    BC_LOOP
    {
        BC_TOUCH(words);
        for (size_t i = 0; i < count; i++)
            sum += words[i];
    }
    BC_KEEP(sum);
}

BC_BENCH(copy)
{
    char *from = memset(bc_alloc(bc, 4096, 0), 1, 4096), *to = bc_alloc(bc, 4096, 0);

    BC_LOOP
    {
        for (int i = 0; i < WORK / 10; i++) {
            memcpy(to, from, 4096);
            BC_TOUCH(to);
        }
    }
}

BC_BENCH(histogram)
{
    static unsigned char text[16 * WORK];
    static unsigned counts[256];

    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (unsigned char)(i * 37);
    BC_LOOP
    {
        for (size_t i = 0; i < sizeof text; i++)
            counts[text[i]]++;
        BC_TOUCH(counts);
    }
}

BC_BENCH(classify)
{
    static unsigned char text[4 * WORK];
    unsigned hash = 0;

    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (unsigned char)(i * 37);
    BC_LOOP
    {
        for (size_t i = 0; i < sizeof text; i++) {
            hash += (text[i] ^ (unsigned)i) + (text[i] > 64 ? 1 : 7);
            BC_KEEP(hash);
        }
        BC_TOUCH(text);
    }
}
