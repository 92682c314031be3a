/* Snippets that move the base of FS. */
#include "engine/inside/segment.h"

#include <stddef.h>

#include "engine/inside/reads.h"

#define MSR_OF_FS_BASE 0xc0000100

_Static_assert(offsetof(struct fs_bases, ours) == FS_OURS &&
                   offsetof(struct fs_bases, theirs) == FS_THEIRS,
               "reads.h is out of date");

/* It goes by bytes and not by instructions. A false alarm costs a little precision and no more. */
static bool may_move_fs(const char *start, const char *end, bool ring0)
{
    for (const unsigned char *at = (const void *)start; (const char *)at < end; at++) {
        const unsigned char *opcode = at + 1 + (at[1] >> 4 == 4); /* Past a REX prefix. */
        bool writes_base =
            at[0] == 0xf3 && opcode[0] == 0x0f && opcode[1] == 0xae && opcode[2] >> 3 == 0x1a;
        bool writes_msr = at[0] == 0x0f && at[1] == 0x30;
        bool loads_selector =
            (at[0] == 0x8e && (at[1] >> 3 & 7) == 4) || (at[0] == 0x0f && at[1] == 0xa1);

        if (writes_base || (ring0 && (writes_msr || loads_selector)))
            return true;
    }
    return false;
}

bool bc_prepare_for_moved_fs(const struct bc_snippet_ *snippet)
{
    uint64_t code_segment, base;

    __asm__("mov %%cs, %0; mov %%fs:0, %1" : "=r"(code_segment), "=r"(base));
    bool ring0 = code_segment % 4 == 0;
    /* The one-time init, the init and the late init all lie before the shorter form's body. */
    if (!may_move_fs(snippet->one_time, snippet->shorter_body, ring0) &&
        !may_move_fs(snippet->longer_body, snippet->longer_body + snippet->copy_bytes, ring0))
        return false;
    bc_fs = (struct fs_bases){.msr = ring0 ? MSR_OF_FS_BASE : 0, .ours = base, .theirs = base};
    return true;
}
