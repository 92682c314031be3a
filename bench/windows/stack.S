/* Helpers that the compiler calls where arguments or results are still in their registers. */

.macro function name
    .weak bc_windows_\name
    .type bc_windows_\name, @function
bc_windows_\name:
.endm

    .text
/* Touches each page of a frame of RAX bytes, so that it cannot skip the stack's guard. */
function __chkstk
    lea 8(%rsp), %r10
    mov %rax, %r11
1:  sub $4096, %r11
    jb 2f
    sub $4096, %r10
    testb $0, (%r10)
    jmp 1b
2:  ret

function __security_check_cookie
    cmp bc_windows___security_cookie(%rip), %rcx
    jne bc_windows___report_gsfailure
    ret

/* Control Flow Guard, as it is in a program for which Windows has not turned it on. */
function _guard_dispatch_icall_nop
    jmp *%rax
function _guard_check_icall_nop
    ret

    .section .data.rel.ro
    .balign 8
    .weak bc_windows___guard_dispatch_icall_fptr, bc_windows___guard_check_icall_fptr
bc_windows___guard_dispatch_icall_fptr:
    .quad bc_windows__guard_dispatch_icall_nop
bc_windows___guard_check_icall_fptr:
    .quad bc_windows__guard_check_icall_nop

    .section .note.GNU-stack, "", @progbits
