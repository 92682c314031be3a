/* uint64_t bc_time_chain(enum chain, uint64_t iterations): dependent instructions of known latency.
 *
 * The multiply is 32 bits wide because that takes three cycles on more cores than the 64-bit one.
 * Both use registers alone: some cores fold a chain of immediates away. */
    .intel_syntax noprefix

    .macro chain count, instruction
    .balign 64
1:  .rept \count
    \instruction r9d, r10d
    .endr
    dec rsi
    jnz 1b
    .endm

    .text
    .globl bc_time_chain
    .hidden bc_time_chain
    .type bc_time_chain, @function
bc_time_chain:
    lfence
    rdtsc
    shl rdx, 32
    lea r8, [rax + rdx]
    mov r9d, eax
    lea r10d, [rax + rax + 1]
    lfence
    test edi, edi
    jnz .Ladds
    chain 64, imul
    jmp .Ldone
.Ladds:
    chain 192, add
.Ldone:
    lfence
    rdtsc
    shl rdx, 32
    add rax, rdx
    sub rax, r8
    ret
    .size bc_time_chain, . - bc_time_chain

    .section .note.GNU-stack, "", @progbits
