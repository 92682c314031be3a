/* The way into bc_syscall(), functions that only an operating system could carry out, and other
 * names for functions that musl has. */
    .intel_syntax noprefix
    .text

/* Callers expect SYSCALL to preserve the 128 bytes below the stack pointer, the flags, and all
 * registers but RAX, RCX and R11. */
    .globl bc_syscall_entry
    .hidden bc_syscall_entry
bc_syscall_entry:
    lea rsp, [rsp - 128]
    push rcx
    pushfq
    .irp register, r9, r8, r10, rdx, rsi, rdi, rbp
    push \register
    .endr
    mov rbp, rsp
    sub rsp, 512
    and rsp, -16
    fxsave64 [rsp]
    mov rdi, rax
    lea rsi, [rbp + 8]
    lea rdx, [rbp + 64]
    cld
    call bc_syscall
    fxrstor64 [rsp]
    mov rsp, rbp
    .irp register, rbp, rdi, rsi, rdx, r10, r8, r9
    pop \register
    .endr
    popfq
    pop rcx
    lea rsp, [rsp + 128]
    jmp rcx

    .macro function name
    .weak \name
    .type \name, @function
\name:
    .endm

/* Libraries often refer to these functions without calling them. They are therefore defined, so
 * that the link succeeds, and a call ends the case. */
    .macro needs_system names:vararg
    .irp name, \names
    function \name
    lea rdi, [rip + 1f]
    jmp refuse
    .pushsection .rodata
1:  .asciz "\name()"
    .popsection
    .endr
    .endm

refuse:
    mov rsi, rsp
    jmp bc_refuse_call

    needs_system fork, system, popen, execve, pipe, kill, alarm, signal, sigaction, dlopen
    needs_system sched_getcpu, sched_setaffinity
    needs_system socket, getaddrinfo, __res_init, getchar, __isoc99_scanf

/* The unwinder refers to these weakly, and calls them all once anything has linked
 * pthread_key_create(), as Rust's library does. Naming them here makes sure that they are linked. */
    .globl pthread_mutex_lock, pthread_mutex_unlock, pthread_once
    .globl pthread_getspecific, pthread_setspecific

    .macro same_as name, other
    function \name
    jmp \other
    .endm

/* musl uses these names for its own allocations. */
    .irp name, malloc, calloc, realloc, free
    same_as __libc_\name, \name
    .endr
/* glibc's headers make a program call these names in place of the standard ones. */
    .irp name, strtol, strtoul, strtoll, strtoull, strtoimax, strtoumax, sscanf, vsscanf, fscanf, vfscanf
    same_as __isoc23_\name, \name
    .endr
    .irp name, fseeko, ftello, mmap, fcntl, fopen, open, openat, lseek, pread, stat, lstat, fstat, readdir
    same_as \name\()64, \name
    .endr
    .irp name, open, open64, openat, openat64
    same_as __\name\()_2, \name
    .endr
    same_as __pread64_chk, __pread_chk
    same_as newlocale, __newlocale
    same_as freelocale, __freelocale
    same_as __longjmp_chk, longjmp
    same_as secure_getenv, getenv

    .section .note.GNU-stack, "", @progbits
