/* What the agent (efi/agent) offers to an image that it starts. The image finds it on the handle of
 * its parent. A machine may run an old agent for years, so members are only added, at the end, and
 * `revision` counts the additions. */
#ifndef EFI_BASE_AGENT_PROTOCOL_H
#define EFI_BASE_AGENT_PROTOCOL_H

#include <efi.h>

#define AGENT_PROTOCOL_GUID                                \
    {                                                      \
        0x6f0c1a52, 0x93be, 0x4d17,                        \
        {                                                  \
            0xa4, 0x5e, 0x2b, 0x8c, 0x71, 0xd0, 0x39, 0xe6 \
        }                                                  \
    }
#define AGENT_REVISION 2

struct kept_range {
    EFI_PHYSICAL_ADDRESS start, end;
};

struct agent_protocol {
    UINT32 revision;
    UINT32 run_number; /* For a new run. */
    const char *plan;
    UINTN plan_bytes;
    const char *record; /* What was measured before a reset. It is empty for a new run. */
    UINTN record_bytes;
    BOOLEAN stop_wanted;
    BOOLEAN uses_other_cores; /* The image sets it if it has started any. */
    /* A control that lasts until reset, or "". An image writes it, and later images read it. */
    char lasting_control[64];

    /* These three resume the network, and return once the workstation has the bytes. */
    void(EFIAPI *put_line)(const char *line, UINTN length);
    void(EFIAPI *put_view)(const char *name, const char *content, UINTN length);
    void(EFIAPI *put_error)(const char *line, UINTN length);

    /* Asks for the card to be shut down during a pause. Returns whether its driver can do so. */
    BOOLEAN(EFIAPI *want_nic_off)(void);
    /* Keeps the firmware from polling the card, by staying at TPL_CALLBACK. While it times a
     * kernel, the image promises to call heartbeat() at least every `seconds`. */
    void(EFIAPI *pause_network)(UINT32 seconds);
    /* Says that no core is measuring just now, so the agent may show that it is alive. */
    void(EFIAPI *heartbeat)(void);
    /* Resumes the network and lets the workstation go. An image calls it before it returns its
     * memory, which takes seconds with firmware that overwrites whatever is freed. */
    void(EFIAPI *finish)(void);

    /* From revision 2: pages that jobs leave allocated, for each later job's kernels. */
    struct kept_range kept;
};

#endif
