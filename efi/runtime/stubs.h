/* What stubs.S provides to the rest of the runtime. */
#ifndef EFI_RUNTIME_STUBS_H
#define EFI_RUNTIME_STUBS_H

#pragma GCC visibility push(hidden)
/* SYSCALL is disabled, so it traps. The trap handler continues here, with the return address in
 * RCX. This code saves the registers and calls bc_syscall(). */
extern const char bc_syscall_entry[];
#pragma GCC visibility pop

#endif
