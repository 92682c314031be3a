/* What a port knows of code that is not the kernel's. Each port defines these functions. */
#ifndef ENGINE_PORT_CODE_H
#define ENGINE_PORT_CODE_H

#include <stdbool.h>
#include <stdint.h>

struct library {
    const char *path;
    char build_id[129]; /* In hex; empty if it has none. */
    uint64_t base;      /* What its addresses were moved by when it was loaded. */
    uint64_t end;       /* Of the stretch of code that was asked about. */
};

/* Finds the shared library that holds an address. Returns false if none does. */
bool port_library_at(uint64_t address, struct library *library);
/* Is this in the code by which interrupts enter and leave? */
bool port_is_trap_code(uint64_t address);

#endif
