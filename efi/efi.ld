/* The image. Each section that is copied into the PE file starts on a page of its own, and none is
 * both writable and executable. The bc_ symbols are the bounds from which x86/arena.c makes a
 * kernel's page tables: what belongs to efi-core.o, the engine, is left out of them. */
ENTRY(bc_efi_entry)

SECTIONS
{
    .text 0x1000 : {
        bc_text_start = .;
        *(.plt .plt.* .iplt)
        INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*)
        . = ALIGN(4096);
        bc_text_end = .;
    }
    bc_image_start = ADDR(.text) - 0x1000;

    .rodata ALIGN(4096) : {
        *(.rodata .rodata.* .gcc_except_table .gcc_except_table.* .stapsdt.base)
        INPUT_SECTION_FLAGS(SHF_ALLOC & !SHF_WRITE) *([!.]*)
    }
    .eh_frame ALIGN(4096) : { bc_frames_start = .; KEEP(*(.eh_frame)) LONG(0) }
    .note.gnu.build-id ALIGN(4096) : { bc_build_note = .; *(.note.gnu.build-id) }
    .rela.dyn ALIGN(4096) : { bc_relocations_start = .; *(.rela*) }
    bc_relocations_end = ADDR(.rela.dyn) + SIZEOF(.rela.dyn);
    .tdata ALIGN(4096) : { bc_tls_start = .; KEEP(*efi-inside.o(.tdata)) *(.tdata .tdata.*) }
    .tbss : { KEEP(*efi-inside.o(.tbss)) *(.tbss .tbss.* .tcommon) }

    .data ALIGN(4096) : {
        /* Not earlier: naming .tbss before .tdata would reverse their order for the linker. */
        bc_tls_sizes = .;
        QUAD(SIZEOF(.tdata))
        QUAD(ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata))
        QUAD(MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)))
        *(.data.rel.ro .data.rel.ro.* .got .got.plt .igot .igot.plt)
        . = ALIGN(8);
        bc_constructors_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        bc_constructors_end = .;
        bc_kernels_start = .;
        KEEP(*(bc_kernels))
        bc_kernels_end = .;
        . = ALIGN(4096);
        bc_constants_end = .;
        *efi-core.o(.data .data.*)
        . = ALIGN(4096) + 4096;
        bc_globals_start = .;
        *(.data .data.* .tm_clone_table)
        /* Sections that a user names go here too, rather than wherever the linker would put them. */
        INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE & !SHF_TLS) *([!.]*)
        . = ALIGN(4096);
    }
    .bss ALIGN(4096) : {
        *(EXCLUDE_FILE(*efi-core.o) .bss EXCLUDE_FILE(*efi-core.o) COMMON)
        *(EXCLUDE_FILE(*efi-core.o *efi-inside.o) .bss.*)
        bc_globals_end = .;
        . = ALIGN(4096) + 4096;
        bc_shared_start = .;
        *(.bss.bc_shared)
        . = ALIGN(4096);
        bc_shared_end = .;
        *(.bss.bc_tables)
        . = ALIGN(4096);
        bc_tables_end = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(4096);
    }
    /* Firmware wants base relocations to be there. The image applies its own, so this is empty. */
    .reloc ALIGN(4096) : { KEEP(*(.reloc)) }
    .sbat ALIGN(4096) : { KEEP(*(.sbat)) }

    . = ALIGN(4096);
    bc_image_end = .;
    .dynamic : { *(.dynamic) }
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.hash : { *(.gnu.hash) }
    .hash : { *(.hash) }
    /DISCARD/ : { *(.note.GNU-stack .note.gnu.property .note.stapsdt .fini_array .fini_array.* .sframe) }

    ASSERT(MAX(MAX(ALIGNOF(.text), ALIGNOF(.rodata)), MAX(ALIGNOF(.data), ALIGNOF(.bss))) <= 4096,
           "a global is aligned to more than 4096 bytes, which firmware cannot load; use bc_alloc")
}
