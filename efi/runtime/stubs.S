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
    .irp register, rdi, rsi, rdx, r8, r9, r10, rbp
    push \register
    .endr
    mov rbp, rsp
    sub rsp, 512
    and rsp, -16
    fxsave64 [rsp]
    mov rcx, rax
    lea r8, [rbp + 64]
    cld
    call bc_syscall
    fxrstor64 [rsp]
    mov rsp, rbp
    .irp register, rbp, r10, r9, r8, rdx, rsi, rdi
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

    needs_system fopen, fopen64, freopen, tmpfile, open, open64, __open_2, openat, creat, read, __read_chk
    needs_system lseek64, fstat64, stat, stat64, access, opendir, mkdir, remove, rename, unlink, getcwd
    needs_system time, clock, clock_gettime, gettimeofday, getrusage, sleep, usleep, nanosleep, alarm
    needs_system fork, system, popen, execve, pipe, getpid, kill, signal, sigaction, dlopen
    needs_system pthread_create, thrd_create, sched_yield, sched_getcpu, sched_setaffinity
    needs_system socket, getaddrinfo, getrandom, getentropy, arc4random, getchar, __isoc99_scanf

    .macro same_as name, other
    function \name
    jmp \other
    .endm

/* musl uses these names for its own allocations. */
    .irp name, malloc, calloc, realloc, free
    same_as __libc_\name, \name
    .endr
/* glibc's headers make a program call these names in place of the standard ones. */
    .irp name, strtol, strtoul, strtoll, strtoull, strtoimax, strtoumax, sscanf, vsscanf
    same_as __isoc23_\name, \name
    .endr
    .irp name, fseeko, ftello, mmap
    same_as \name\()64, \name
    .endr
    same_as newlocale, __newlocale
    same_as freelocale, __freelocale
    same_as __longjmp_chk, longjmp
    same_as secure_getenv, getenv

    .section .note.GNU-stack, "", @progbits
