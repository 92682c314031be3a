/* The first thing that a program linked with efi.ld does. */
#ifndef EFI_BASE_RELOCATE_H
#define EFI_BASE_RELOCATE_H

#include <elf.h>

#include "engine/port/link.h"

#pragma GCC visibility push(hidden)
extern const Elf64_Rela bc_relocations_start[], bc_relocations_end[];
#pragma GCC visibility pop

/* No pointer in a global is valid until this has been called. */
static inline void relocate_self(void)
{
    uintptr_t base = (uintptr_t)bc_image_start;

    for (const Elf64_Rela *at = bc_relocations_start; at != bc_relocations_end; at++)
        if (ELF64_R_TYPE(at->r_info) == R_X86_64_RELATIVE)
            *(volatile uint64_t *)(base + at->r_offset) = base + (uint64_t)at->r_addend;
    __asm__ volatile("" ::: "memory");
}

#endif
