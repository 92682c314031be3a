/* The image's entry point, which efi.ld names. UEFI promises that SSE is on, and compiled code uses
 * it from its first instructions, but U-Boot starts applications with SSE off. */
    .intel_syntax noprefix
    .text
    .globl bc_efi_entry
bc_efi_entry:
    mov rax, cr0
    and rax, ~(1 << 2 | 1 << 3) /* EM and TS */
    mov cr0, rax
    mov rax, cr4
    or rax, 1 << 9 /* OSFXSR */
    mov cr4, rax
    jmp bc_efi_start

    .section .note.GNU-stack, "", @progbits
