/* shim starts only a signed program that has this section, through which old versions of it can be
 * revoked. The format is that of shim's SBAT.md: name, generation, vendor, package, version, URL.
 * Raise barecycle's generation after fixing a flaw that lets someone get past Secure Boot. */
    .section .sbat, "a"
    .ascii "sbat,1,SBAT Version,sbat,1,https://github.com/rhboot/shim/blob/main/SBAT.md\n"
    .ascii "barecycle,1,barecycle,barecycle,1,-\n"

    .section .note.GNU-stack, "", @progbits
