/* Kernels that use the memory calls. Each name starts with the status that it must get. */
#include <barecycle.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096L
#define MIB (1L << 20)
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define RETURN_INSTRUCTION ((char)0xc3)

/* A kernel whose work is all in its set-up. */
#define TRY(name)                       \
    static void name##_(struct bc *bc); \
    BC_BENCH(name)                      \
    {                                   \
        name##_(bc);                    \
        BC_LOOP                         \
        {                               \
            __asm__ volatile("nop");    \
        }                               \
    }                                   \
    static void name##_(struct bc *bc)

static char *map(struct bc *bc, size_t bytes, int protection, int flags)
{
    char *start = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    BC_CHECK(start != MAP_FAILED);
    return start;
}

/* The compiler must not remember what a page held before a call. */
#define AT(address) (*(volatile char *)(address))

TRY(ok_low_mappings)
{
    char *first = map(bc, PAGE, READ_WRITE, MAP_32BIT);
    char *second = map(bc, 3 * MIB, READ_WRITE, MAP_32BIT);

    AT(first) = 1;
    AT(second) = AT(second + 3 * MIB - 1) = 2;
    BC_CHECK(AT(first) == 1 && (uintptr_t)first < 1UL << 31 && (uintptr_t)second < 1UL << 31);
}

TRY(fault_after_munmap)
{
    char *pages = map(bc, 3 * PAGE, READ_WRITE, 0);

    AT(pages) = AT(pages + PAGE) = AT(pages + 2 * PAGE) = 1;
    BC_CHECK(munmap(pages + PAGE, PAGE) == 0 && AT(pages) && AT(pages + 2 * PAGE));
    printf("%p", (void *)(pages + PAGE));
    AT(pages + PAGE);
}

TRY(fault_after_mprotect)
{
    char *large = map(bc, 4 * MIB, READ_WRITE, 0);

    AT(large + PAGE) = 1;
    BC_CHECK(mprotect(large + PAGE, PAGE, PROT_READ) == 0 && AT(large + PAGE) == 1);
    AT(large) = AT(large + 2 * PAGE) = 2;
    printf("%p", (void *)(large + PAGE));
    AT(large + PAGE) = 2;
}

TRY(fault_in_a_reservation)
{
    char *reserved = map(bc, 64L << 30, PROT_NONE, 0), *far = reserved + (63L << 30);

    BC_CHECK(mprotect(far, PAGE, READ_WRITE) == 0 && AT(far)++ == 0 && AT(far) == 1);
    printf("%p", (void *)(far + PAGE));
    AT(far + PAGE);
}

TRY(ok_generated_code)
{
    char *code = map(bc, PAGE, READ_WRITE, 0);

    AT(code) = RETURN_INSTRUCTION;
    BC_CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
    ((void (*)(void))code)();
}

TRY(ok_mremap)
{
    char *old = map(bc, 3 * PAGE, READ_WRITE, 0);

    AT(old) = AT(old + 2 * PAGE - 1) = 7;
    BC_CHECK(mremap(old, 2 * PAGE, 8 * MIB, 0) == MAP_FAILED && errno == ENOMEM);
    char *moved = mremap(old, 2 * PAGE, 8 * MIB, MREMAP_MAYMOVE);
    BC_CHECK(moved != MAP_FAILED && AT(moved) == 7 && AT(moved + 2 * PAGE - 1) == 7);
    BC_CHECK(AT(moved + 8 * MIB - 1) == 0 && mprotect(old, PAGE, PROT_READ) != 0);
}

TRY(ok_madvise)
{
    char *pages = map(bc, 2 * PAGE, READ_WRITE, 0);

    AT(pages) = AT(pages + PAGE) = 1;
    BC_CHECK(madvise(pages, PAGE, MADV_DONTNEED) == 0 && AT(pages) == 0 && AT(pages + PAGE) == 1);
}

TRY(ok_brk)
{
    char *start = sbrk(3 * MIB);

    BC_CHECK((long)start != -1 && AT(start + 3 * MIB - 1)++ == 0);
    BC_CHECK(sbrk(-3 * MIB) == start + 3 * MIB && sbrk(3 * MIB) == start);
    BC_CHECK(AT(start + 3 * MIB - 1) == 0);
}

static atomic_int reads;

static void *read_for_ever(void *page)
{
    for (;; reads++)
        AT(page);
}

/* The other core has the page's translation, and must be made to forget it. */
TRY(fault_in_another_thread)
{
    char *page = map(bc, PAGE, READ_WRITE, 0);
    pthread_t reader;

    printf("%p", (void *)page);
    BC_CHECK(pthread_create(&reader, NULL, read_for_ever, page) == 0);
    while (reads == 0)
        __builtin_ia32_pause();
    munmap(page, PAGE);
    pthread_join(reader, NULL);
}

TRY(skipped_for_touching_too_much)
{
    char *reserved = map(bc, 64L << 30, READ_WRITE, MAP_NORESERVE);

    for (long at = 0; at < 64L << 30; at += 2 * MIB)
        AT(reserved + at) = 1;
}

/* With a stride, each iteration has a page fault. */
BC_BENCH(ok_touch, BC_SWEEP("stride", "0,2M"), BC_ITERATIONS(4))
{
    long stride = bc_param(bc, "stride");
    char *at = map(bc, 64L << 30, READ_WRITE, MAP_NORESERVE);

    BC_LOOP
    {
        __asm__ volatile("movb $1, (%0); add %1, %0" : "+r"(at) : "r"(stride) : "memory");
    }
}
