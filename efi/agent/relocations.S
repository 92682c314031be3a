/* Firmware requires a table of base relocations. The agent applies its own, so this one has a
 * single block that changes nothing. */
    .section .reloc, "a"
    .long 0x1000, 12, 0

    .section .note.GNU-stack, "", @progbits
