/* The assembly text behind BC_ASM: two runs of the body, each between the two readings. */
#ifndef BARECYCLE_SNIPPET_H
#define BARECYCLE_SNIPPET_H

/* clang-format off */

/* The padding that places the first copy is jumped over, not run. */
#define BC_SNIPPET_RUN_(label, copies, init, late_init, body)                          \
    ".balign 64\n"                                                                     \
    ".type " label ", @function\n"                                                     \
    label ":\n"                                                                        \
    init "\n"                                                                          \
    "mov r15, [rip + bc_snippet_loops_]\n"                                             \
    "mov [rip + bc_snippet_rax_], rax\n"                                               \
    "lea rax, [rip + .L" label ".resume]\n"                                            \
    "jmp bc_snippet_start_\n"                                                          \
    ".balign 64, 0xcc\n"                                                               \
    ".skip (.Lbc_offset - (.L" label ".body - .L" label ".resume)) & 63, 0xcc\n"       \
    ".L" label ".resume:\n"                                                            \
    late_init "\n"                                                                     \
    ".L" label ".body:\n"                                                              \
    ".rept " copies "\n"                                                               \
    body "\n"                                                                          \
    ".endr\n"                                                                          \
    ".L" label ".end:\n"                                                               \
    "dec r15\n"                                                                        \
    "jnz .L" label ".body\n"                                                           \
    "jmp qword ptr [rip + bc_snippet_stop_]\n"                                         \
    ".size " label ", . - " label "\n"

#define BC_SNIPPET_CODE_(name, unroll, options, init, late_init, body)                 \
    ".ifndef .Lbc_offset\n"                                                            \
    ".macro bc_snippet_options align_offset=0\n"                                       \
    ".set .Lbc_offset, \\align_offset\n"                                               \
    ".endm\n"                                                                          \
    ".endif\n"                                                                         \
    "bc_snippet_options " options "\n"                                                 \
    ".if (" unroll ") < 1\n"                                                           \
    ".error \"BC_ASM: unroll must be at least 1\"\n"                                   \
    ".endif\n"                                                                         \
    ".pushsection .text.bc_snippets, \"ax\", @progbits\n"                              \
    ".intel_syntax noprefix\n"                                                         \
    BC_SNIPPET_RUN_("bc_shorter_" name, unroll, init, late_init, body)                 \
    BC_SNIPPET_RUN_("bc_longer_" name, "2 * (" unroll ")", init, late_init, body)      \
    ".att_syntax prefix\n"                                                             \
    ".popsection\n"                                                                    \
    ".pushsection .data.rel.ro, \"aw\"\n"                                              \
    ".balign 8\n"                                                                      \
    ".globl bc_snippet_" name "\n"                                                     \
    "bc_snippet_" name ":\n"                                                           \
    ".quad bc_shorter_" name ", bc_longer_" name "\n"                                  \
    ".quad .Lbc_shorter_" name ".body, .Lbc_longer_" name ".body\n"                    \
    ".quad " unroll ", " unroll "\n"                                                   \
    ".quad (.Lbc_longer_" name ".end - .Lbc_longer_" name ".body) / (2 * (" unroll "))\n" \
    ".popsection\n"

/* clang-format on */

#endif
