/* What mmap() and its relatives do to an address space. */
#include "efi/memory/calls.h"

#include <errno.h>
#include <sys/mman.h>

#include "efi/x86/shared.h"
#include "engine/base/macros.h"

#define RIGHTS (PROT_READ | PROT_WRITE | PROT_EXEC)
#define SLOT_BYTES BIT(39)
#define LOW_START BIT(30) /* Where Linux puts a mapping with MAP_32BIT. */
#define LOW_END BIT(31)

static uint64_t in_pages(long bytes)
{
    return (uint64_t)bytes > MAPPINGS_END ? 0 : ((uint64_t)bytes + PAGE_BYTES - 1) & -PAGE_BYTES;
}

static bool overlaps(uint64_t start, uint64_t end, uint64_t other_start, uint64_t other_end)
{
    return start < other_end && other_start < end;
}

static bool is_range(uint64_t start, uint64_t bytes)
{
    return start % PAGE_BYTES == 0 && bytes > 0 && start <= MAPPINGS_END - bytes;
}

/* The image, the blocks of bc_alloc and the first thread's stack are not regions. */
static bool is_available(const struct space *space, uint64_t start, uint64_t bytes)
{
    uint64_t end = start + bytes;

    for (size_t i = 0; i < COUNT_OF(space->reserved); i++)
        if (overlaps(start & -CHUNK_BYTES, (end + CHUNK_BYTES - 1) & -CHUNK_BYTES,
                     space->reserved[i].start, space->reserved[i].end))
            return false;
    return is_range(start, bytes) && start >= CHUNK_BYTES &&
           !overlaps(start, end, BLOCKS_START, BLOCKS_START + SLOT_BYTES) &&
           !overlaps(start, end, STACK_LOW & -SLOT_BYTES, (STACK_LOW & -SLOT_BYTES) + SLOT_BYTES);
}

static bool is_free(const struct space *space, uint64_t start, uint64_t bytes)
{
    return is_available(space, start, bytes) &&
           !regions_overlap(&space->regions, start, start + bytes);
}

/* Like Linux, this refuses only a single request for more than the machine has. */
static bool is_too_much(const struct space *space, uint64_t bytes)
{
    return bytes > space->total_bytes;
}

static uint64_t find_place(const struct space *space, uint64_t bytes, bool is_library)
{
    uint64_t align = bytes >= CHUNK_BYTES && !is_library ? CHUNK_BYTES : PAGE_BYTES;

    return is_library
               ? regions_find_gap(&space->regions, LIBRARIES_START, LIBRARIES_END, bytes, align)
               : regions_find_gap(&space->regions, MAX(space->mappings_start, MAPPINGS_START),
                                  MAPPINGS_END, bytes, align);
}

/* The image may lie among these addresses. */
static long place_low(const struct space *space, uint64_t wanted, uint64_t bytes)
{
    if (is_free(space, wanted, bytes) && wanted + bytes <= LOW_END)
        return (long)wanted;
    for (uint64_t from = LOW_START; from < LOW_END; from += CHUNK_BYTES) {
        uint64_t start = regions_find_gap(&space->regions, from, LOW_END, bytes, PAGE_BYTES);

        if (is_available(space, start, bytes))
            return (long)start;
    }
    return -ENOMEM;
}

static long place(const struct space *space, uint64_t wanted, uint64_t bytes, int flags)
{
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
        if (wanted % PAGE_BYTES != 0)
            return -EINVAL;
        if (!is_available(space, wanted, bytes))
            return -ENOMEM;
        return flags & MAP_FIXED || is_free(space, wanted, bytes) ? (long)wanted : -EEXIST;
    }
    if (flags & MAP_32BIT)
        return place_low(space, wanted, bytes);
    /* The dynamic linker marks its mappings with MAP_DENYWRITE. */
    uint64_t start =
        is_free(space, wanted, bytes) ? wanted : find_place(space, bytes, flags & MAP_DENYWRITE);
    return start ? (long)start : -ENOMEM;
}

/* Past the end of its file, a mapping has zeros. */
static void map_file(struct space *space, struct region region, const struct file_range *file)
{
    struct region rest = region;

    region.contents = file->start;
    region.contents_bytes = file->bytes;
    if (file->has_own_pages && !(region.protection & PROT_WRITE) && file->bytes > 0) {
        region.backing = BACKING_FILE;
        region.contents_bytes = in_pages((long)file->bytes);
        region.end = rest.start = region.start + region.contents_bytes;
    }
    space_map(space, region);
    if (rest.start == region.end && rest.end > rest.start && regions_have_room(&space->regions))
        space_map(space, rest);
    if (region.backing == BACKING_FILE && region.protection & PROT_EXEC)
        space_populate(space, region.start, region.end);
}

long memory_map_range(struct space *space, const long *arguments, const struct file_range *file)
{
    uint64_t bytes = in_pages(arguments[1]);
    int protection = (int)arguments[2] & RIGHTS, flags = (int)arguments[3];

    if (arguments[1] == 0 || !(flags & MAP_TYPE))
        return -EINVAL;
    if (bytes == 0 || flags & MAP_HUGETLB || !regions_have_room(&space->regions) ||
        (protection & PROT_WRITE && !(flags & MAP_NORESERVE) && is_too_much(space, bytes)))
        return -ENOMEM;

    long start = place(space, (uint64_t)arguments[0], bytes, flags);
    if (start < 0)
        return start;
    struct region region = {
        .start = (uint64_t)start, .end = (uint64_t)start + bytes, .protection = protection};
    if (file)
        map_file(space, region, file);
    else
        space_map(space, region);
    if (flags & MAP_POPULATE && protection != PROT_NONE)
        space_populate(space, region.start, region.end);
    return start;
}

long memory_unmap(struct space *space, const long *arguments)
{
    uint64_t start = (uint64_t)arguments[0], bytes = in_pages(arguments[1]);

    if (!is_range(start, bytes))
        return -EINVAL;
    if (!regions_have_room(&space->regions))
        return -ENOMEM;
    space_unmap(space, start, start + bytes);
    return 0;
}

/* The checks that mprotect() and madvise() share. */
static long check_mapped(const struct space *space, uint64_t start, long length)
{
    uint64_t bytes = in_pages(length);

    if (start % PAGE_BYTES != 0)
        return -EINVAL;
    return length == 0 ||
                   (is_range(start, bytes) && regions_cover(&space->regions, start, start + bytes))
               ? 0
               : -ENOMEM;
}

long memory_protect(struct space *space, const long *arguments)
{
    uint64_t start = (uint64_t)arguments[0], bytes = in_pages(arguments[1]);
    long error =
        regions_have_room(&space->regions) ? check_mapped(space, start, arguments[1]) : -ENOMEM;

    if (arguments[2] & ~RIGHTS)
        return -EINVAL;
    if (!error && arguments[2] & PROT_WRITE && is_too_much(space, bytes))
        return -ENOMEM;
    if (!error && bytes > 0)
        space_protect(space, start, start + bytes, (int)arguments[2]);
    return error;
}

long memory_advise(struct space *space, const long *arguments)
{
    uint64_t start = (uint64_t)arguments[0], bytes = in_pages(arguments[1]);
    long error = check_mapped(space, start, arguments[1]);

    if (!error && bytes > 0 && arguments[2] == MADV_DONTNEED)
        space_discard(space, start, start + bytes);
    return error;
}

/* The new part of a mapping of a file has zeros too, where Linux would go on in the file. */
static long grow(struct space *space, struct region old, uint64_t bytes, bool may_move)
{
    uint64_t old_bytes = old.end - old.start;
    bool stays = is_free(space, old.end, bytes - old_bytes);
    uint64_t start = stays                                    ? old.start
                     : may_move && old.backing == BACKING_OWN ? find_place(space, bytes, false)
                                                              : 0;

    if (!start || is_too_much(space, bytes))
        return -ENOMEM;
    space_map(space, (struct region){.start = stays ? old.end : start,
                                     .end = start + bytes,
                                     .protection = old.protection});
    if (!stays) {
        if (old.contents_bytes > 0)
            space_populate(space, old.start, old.end);
        space_copy(space, start, old.start, old_bytes);
        space_unmap(space, old.start, old.end);
    }
    return (long)start;
}

long memory_remap(struct space *space, const long *arguments)
{
    uint64_t start = (uint64_t)arguments[0], old_bytes = in_pages(arguments[1]),
             bytes = in_pages(arguments[2]);
    const struct region *region = regions_at(&space->regions, start);

    if (!is_range(start, old_bytes) || bytes == 0 || arguments[3] & ~MREMAP_MAYMOVE)
        return -EINVAL;
    if (!region || region->end < start + old_bytes)
        return -EFAULT;
    if (space->regions.count + 4 > space->regions.room)
        return -ENOMEM;
    if (bytes < old_bytes)
        space_unmap(space, start + bytes, start + old_bytes);
    if (bytes <= old_bytes)
        return (long)start;

    struct region old = *region;
    old.start = start;
    old.end = start + old_bytes;
    return grow(space, old, bytes, arguments[3] & MREMAP_MAYMOVE);
}

long memory_set_heap_end(struct space *space, const long *arguments)
{
    uint64_t wanted = (uint64_t)arguments[0], end = in_pages(arguments[0]);
    uint64_t old_end = in_pages((long)MAX(space->heap_end, space->heap_start));

    if (wanted < space->heap_start || end == 0 || !regions_have_room(&space->regions) ||
        (end > old_end &&
         (is_too_much(space, end - space->heap_start) || !is_free(space, old_end, end - old_end))))
        return (long)MAX(space->heap_end, space->heap_start);
    if (end > old_end)
        space_map(space, (struct region){
                             .start = old_end, .end = end, .protection = PROT_READ | PROT_WRITE});
    else if (end < old_end)
        space_unmap(space, end, old_end);
    return (long)(space->heap_end = wanted);
}
