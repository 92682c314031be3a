/* Trap stubs, accesses that may fault, and the switch between the engine and a kernel. */
    .intel_syntax noprefix

#define INSIDE byte ptr [rip + bc_border]
#define EXPIRED byte ptr [rip + bc_border + 1]
#define ENGINE_RSP [rip + bc_controls]
#define ENGINE_CR3 [rip + bc_controls + 8]
#define KERNEL_CR3 [rip + bc_controls + 16]

    .macro label name
    .globl \name
    .hidden \name
\name:
    .endm

    .macro push_all registers:vararg
    .irp register, \registers
    push \register
    .endr
    .endm

    .macro pop_all registers:vararg
    .irp register, \registers
    pop \register
    .endr
    .endm

    .text
    .balign 16
    label bc_trap_stubs
    .set .Lvector, 0
    .rept 256
    /* The processor pushes an error code for 8, 10 to 14, 17, 21, 29 and 30. */
    .if .Lvector > 31 || ((0x60227d00 >> (.Lvector & 31)) & 1) == 0
    push 0
    .endif
    push .Lvector
    jmp trap
    .balign 16
    .set .Lvector, .Lvector + 1
    .endr

/* INT n from a kernel pushes no error code even where the exception would: then RSP is 8 off. */
trap:
    test spl, 8
    jnz 1f
    push [rsp]
1:  push_all rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    mov rdi, rsp
    cld
    call bc_on_trap
    pop_all r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    add rsp, 16
    iretq

    label bc_probes_start
    label bc_try_read_msr
    mov r8, rdx
    mov ecx, esi
    rdmsr
    jmp 1f

    label bc_try_read_pmc
    mov r8, rdx
    mov ecx, esi
    lfence
    rdpmc
    lfence
1:  mov [r8], eax
    mov [r8 + 4], edx
    mov eax, 1
    ret

    label bc_try_write_msr
    mov ecx, esi
    mov eax, edx
    shr rdx, 32
    wrmsr
    mov eax, 1
    ret
    label bc_probes_end

    label bc_probe_failed
    xor eax, eax
    ret

/* PMU_SPIN_INSTRUCTIONS an iteration. */
    label bc_spin
    test rsi, rsi
    jz 2f
    .balign 16
1:  add rax, rsi
    add rax, rsi
    dec rsi
    jnz 1b
2:  ret

    label bc_call_on_stack
    push rbp
    mov rbp, rsp
    mov rsp, rdx
    mov rax, rdi
    mov rdi, rsi
    call rax
    leave
    ret

/* If the deadline's NMI came while the engine was running, there will be no other. */
    .macro cross_inwards
    push_all rbx, rbp, r12, r13, r14, r15
    mov ENGINE_RSP, rsp
    mov INSIDE, 1
    cmp EXPIRED, 0
    jne bc_abandon
    mov rax, KERNEL_CR3
    mov cr3, rax
    .endm

    label bc_start_inside
    cross_inwards
    mov rsp, rsi
    xor ebp, ebp
    sti
    call rdi
    ud2

    label bc_resume_inside
    cross_inwards
    mov rsp, rdi
    pop_all r15, r14, r13, r12, rbp, rbx
    popfq
    ret

    label bc_yield
    pushfq
    push_all rbx, rbp, r12, r13, r14, r15
    mov [rdi], rsp
    push 2
    popfq
    label bc_abandon
    mov INSIDE, 0
    mov rax, ENGINE_CR3
    mov cr3, rax
    mov rsp, ENGINE_RSP
    pop_all r15, r14, r13, r12, rbp, rbx
    ret

/* One block that asks for nothing. */
    .section .reloc, "a"
    .long 0x1000, 12, 0

    .section .note.GNU-stack, "", @progbits
