/* Replacing the task state segment that an image has left loaded. */
#include "efi/agent/job/task_register.h"

#include <stdint.h>

#include "efi/base/firmware.h"

#define TSS_BYTES 104
#define TSS_AVAILABLE UINT64_C(0x89)
#define ANSWER_MICROSECONDS 1000000

struct table_register {
    uint16_t limit;
    uint64_t base;
} __attribute__((packed));

/* The start of the MP services of the Platform Initialization specification. */
struct all_cores {
    void *count, *describe;
    EFI_STATUS(EFIAPI *start)
    (struct all_cores *self, void(EFIAPI *procedure)(void *), BOOLEAN one_by_one, EFI_EVENT done,
     UINTN microseconds, void *argument, UINTN **failed);
};

/* An image's selector lies past the end of the firmware's table. The agent keeps that selector, so
 * that the next image does not take the segment for the firmware's. LTR marks a descriptor as busy,
 * so each core has its own, in a table of which only that entry exists. */
static void EFIAPI tidy_this_core(void *unused)
{
    static uint8_t segment[TSS_BYTES];
    uint64_t base = (uintptr_t)segment;
    uint64_t descriptor[] = {(TSS_BYTES - 1) | (base & 0xffffff) << 16 | TSS_AVAILABLE << 40 |
                                 (base >> 24 & 0xff) << 56,
                             base >> 32};
    struct table_register firmware;
    uint16_t selector;

    (void)unused;
    __asm__ volatile("sgdt %0; str %1" : "=m"(firmware), "=m"(selector));
    if (selector <= firmware.limit)
        return;

    struct table_register own = {(uint16_t)(selector + sizeof descriptor - 1),
                                 (uintptr_t)descriptor - selector};
    __asm__ volatile("lgdt %0; ltr %1; lgdt %2"
                     :
                     : "m"(own), "r"(selector), "m"(firmware)
                     : "memory");
}

void task_register_tidy(bool other_cores_too)
{
    EFI_GUID guid = {0x3fdda605, 0xa76e, 0x4f46, {0xad, 0x29, 0x12, 0xf4, 0x53, 0x1b, 0x3d, 0x08}};
    struct all_cores *cores = find_protocol(NULL, guid);
    EFI_TPL before = boot_services->RaiseTPL(TPL_HIGH_LEVEL);

    tidy_this_core(NULL);
    boot_services->RestoreTPL(before);
    if (cores && other_cores_too)
        cores->start(cores, tidy_this_core, FALSE, NULL, ANSWER_MICROSECONDS, NULL, NULL);
}
