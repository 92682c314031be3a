/* Opening and closing the quiet window. All of it is set up anew each time, because firmware may
 * reset a core between two calls. */
#include "efi/x86/window.h"

#include <string.h>

#include "efi/x86/cpu.h"
#include "efi/x86/legacy.h"
#include "efi/x86/offsets.h"
#include "efi/x86/switch.h"
#include "efi/x86/vectors.h"
#include "engine/base/macros.h"
#include "engine/port/mailbox.h"
#include "engine/port/port.h"

#define GDT_ENTRIES 512
/* Our task state segment lies past the end of the firmware's own descriptors. */
#define TSS_SLOT (GDT_ENTRIES - 2)
#define TRAP_STACK_BYTES 8192
#define SEGMENT_ACCESSED BIT(40)
#define TSS_BUSY BIT(41)
#define SEGMENT_IS_CODE_OR_DATA BIT(44)

#define CR0_CLEARED (BIT(2) | BIT(3))                 /* EM, TS */
#define CR0_SET (BIT(1) | BIT(5) | CR0_WRITE_PROTECT) /* MP, NE */
/* Global pages are off, or the firmware's would stay in the TLB while a kernel runs. */
#define CR4_CLEARED BIT(7)
#define CR4_SET (BIT(9) | BIT(10)) /* SSE and its exceptions */

struct table_register {
    uint16_t limit;
    const void *base;
} __attribute__((packed));

/* Every trap switches to one of these stacks, so it neither trusts a kernel's stack pointer nor
 * overwrites the data below it. The last is for double faults and machine checks. */
enum { STACK_ORDINARY = 1, STACK_NMI, STACK_LAST_RESORT, TRAP_STACKS = STACK_LAST_RESORT };

static struct {
    uint64_t gdt[GDT_ENTRIES];
    uint64_t idt[256][2];
    struct {
        uint32_t unused[9];
        uint64_t stacks[7];
        uint32_t more_unused[3];
    } __attribute__((packed)) tss;
} tables IN_TABLE_PAGES __attribute__((aligned(64)));
static char trap_stacks[TRAP_STACKS][TRAP_STACK_BYTES] IN_SHARED_PAGES __attribute__((aligned(64)));
struct apic window_apic;

static struct {
    struct table_register gdt, idt;
    uint16_t task;
    uint64_t cr0, cr4, efer, fs_base, pat, xcr0, xfd;
    bool has_xfd;
    char fpu[512] __attribute__((aligned(16)));
} firmware;
static uint64_t our_cr4, our_xcr0;

bool window_has_no_execute(void)
{
    return port_hw.cpuid(&port_hw, 0x80000001, 0).edx & BIT(20);
}

static void build_gdt(void)
{
    uint64_t tss = (uintptr_t)&tables.tss;
    size_t entries = MIN((firmware.gdt.limit + 1U) / 8, TSS_SLOT);

    memcpy(tables.gdt, firmware.gdt.base, entries * 8);
    /* A kernel's page tables map the GDT read-only. The processor would fault when it set a
     * descriptor's accessed bit, so the bits are set here. */
    for (size_t i = 0; i < entries; i++)
        if (tables.gdt[i] & SEGMENT_IS_CODE_OR_DATA)
            tables.gdt[i] |= SEGMENT_ACCESSED;
    tables.gdt[TSS_SLOT] = (sizeof tables.tss - 1) | (tss & 0xffffff) << 16 | UINT64_C(0x89) << 40 |
                           (tss >> 24 & 0xff) << 56;
    tables.gdt[TSS_SLOT + 1] = tss >> 32;
    for (size_t i = 0; i < TRAP_STACKS; i++)
        tables.tss.stacks[i] = (uintptr_t)trap_stacks[i] + TRAP_STACK_BYTES;
}

static void build_idt(void)
{
    for (uint64_t vector = 0; vector < 256; vector++) {
        uint64_t stub = (uintptr_t)bc_trap_stubs + vector * TRAP_STUB_BYTES;
        uint64_t stack = vector == 2                   ? STACK_NMI
                         : vector == 8 || vector == 18 ? STACK_LAST_RESORT
                                                       : STACK_ORDINARY;

        tables.idt[vector][0] = (stub & 0xffff) | bc_controls.code_selector << 16 | stack << 32 |
                                UINT64_C(0x8e) << 40 | (stub >> 16 & 0xffff) << 48;
        tables.idt[vector][1] = stub >> 32;
    }
}

static void load_tables(struct table_register gdt, struct table_register idt)
{
    __asm__ volatile("lgdt %0; lidt %1" : : "m"(gdt), "m"(idt) : "memory");
}

static void load_task(uint16_t selector)
{
    tables.gdt[selector / 8] &= ~TSS_BUSY;
    __asm__ volatile("ltr %0" : : "r"(selector) : "memory");
}

static void write_xcr0(uint64_t value)
{
    __asm__ volatile("xsetbv" : : "c"(0), "a"((uint32_t)value), "d"((uint32_t)(value >> 32)));
}

static uint64_t read_xcr0(void)
{
    uint32_t low, high;

    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

void window_reset_core(void)
{
    /* An XSAVE area with the default x87 control word and MXCSR. Its header is zero, which puts all
     * other registers in their initial state. */
    static uint32_t initial[4096] __attribute__((aligned(64)));

    write_cr0((firmware.cr0 & ~CR0_CLEARED) | CR0_SET);
    write_cr4(our_cr4);
    load_tables((struct table_register){sizeof tables.gdt - 1, tables.gdt},
                (struct table_register){sizeof tables.idt - 1, tables.idt});
    initial[0] = 0x37f;
    initial[6] = 0x1f80;
    if (our_xcr0) {
        write_xcr0(our_xcr0);
        __asm__ volatile("xrstor64 %0" : : "m"(initial), "a"(-1), "d"(-1));
    } else {
        __asm__ volatile("fxrstor64 %0" : : "m"(initial));
    }
}

static void take_tables(void)
{
    __asm__ volatile("sgdt %0; sidt %1; str %2"
                     : "=m"(firmware.gdt), "=m"(firmware.idt), "=m"(firmware.task));
    __asm__ volatile("mov %%cs, %0; mov %%ss, %1"
                     : "=r"(bc_controls.code_selector), "=r"(bc_controls.stack_selector));
    build_gdt();
    build_idt();
    /* The task register is loaded before our IDT, whose gates need the stacks that it names. */
    load_tables((struct table_register){sizeof tables.gdt - 1, tables.gdt}, firmware.idt);
    load_task(TSS_SLOT * 8);
}

static void open_window(void)
{
    __asm__ volatile("fxsave64 %0" : "=m"(firmware.fpu));
    firmware.cr0 = read_cr0();
    firmware.cr4 = read_cr4();
    firmware.efer = read_msr(MSR_EFER);
    firmware.fs_base = read_msr(MSR_FS_BASE);
    firmware.pat = read_msr(MSR_PAT);
    bc_controls.engine_cr3 = read_cr3();
    bc_controls.deadline = UINT64_MAX;
    bc_border.inside = false;
    window_apic.present = false;
    take_tables();

    our_xcr0 = vectors_wanted(&port_hw);
    our_cr4 = (firmware.cr4 & ~CR4_CLEARED) | CR4_SET | (our_xcr0 ? CR4_XSAVE : 0);
    write_cr4(our_cr4);
    firmware.xcr0 = our_xcr0 ? read_xcr0() : 0;
    window_reset_core();
    firmware.has_xfd = (our_xcr0 & XCR0_AMX) == XCR0_AMX &&
                       bc_try_read_msr(&port_hw, MSR_XFD, &firmware.xfd) &&
                       bc_try_write_msr(&port_hw, MSR_XFD, 0);
    /* With SYSCALL off, a system call traps, and the runtime can answer it. */
    write_msr(MSR_EFER,
              (firmware.efer & ~EFER_SYSCALL) | (window_has_no_execute() ? EFER_NO_EXECUTE : 0));

    apic_silence(&window_apic, &port_hw);
    bc_controls.x2apic = window_apic.x2apic;
    bc_controls.apic_base = window_apic.base;
    legacy_silence();
}

static void restore_registers(void)
{
    legacy_restore();
    apic_restore(&window_apic);
    if (firmware.has_xfd)
        write_msr(MSR_XFD, firmware.xfd);
    if (read_msr(MSR_PAT) != firmware.pat)
        write_msr(MSR_PAT, firmware.pat);
    write_msr(MSR_FS_BASE, firmware.fs_base);
    write_msr(MSR_EFER, firmware.efer);
    if (our_xcr0)
        write_xcr0(firmware.xcr0);
    __asm__ volatile("fxrstor64 %0" : : "m"(firmware.fpu));
}

static void give_tables_back(void)
{
    /* A null selector cannot be loaded into the task register. If the firmware had one, ours stays
     * loaded, which is harmless because such firmware does not use it. */
    load_tables((struct table_register){sizeof tables.gdt - 1, tables.gdt}, firmware.idt);
    if (firmware.task != 0 && firmware.task < TSS_SLOT * 8)
        load_task(firmware.task);
    load_tables(firmware.gdt, firmware.idt);
    write_cr4(firmware.cr4);
    write_cr0(firmware.cr0);
}

static void *rescue_point[5];

/* The trap handler returns here after a fault in the engine. */
static void rescue(void)
{
    __builtin_longjmp(rescue_point, 1);
}

const struct engine_fault *window_run(void (*on_trap)(struct trap_frame *), void (*work)(void *),
                                      void *argument, void (*after_fault)(void))
{
    /* The firmware's stack may have as little as 32 KiB. */
    static char stack[256 << 10] __attribute__((aligned(64)));
    static struct engine_fault first_fault;
    static volatile int faults;
    uint64_t flags;

    /* GCC 12's built-in for the flags pops them into the wrong stack slot. */
    __asm__ volatile("pushfq; pop %0; cli" : "=r"(flags) : : "memory");
    faults = 0;
    bc_controls.on_trap = on_trap;
    bc_controls.rescue_ip = (uintptr_t)rescue;
    bc_controls.rescue_rsp = (uintptr_t)stack + sizeof stack - sizeof(void *);
    if (__builtin_setjmp(rescue_point) == 0) {
        open_window();
        bc_call_on_stack(work, argument, stack + sizeof stack);
    } else if (++faults == 1) {
        first_fault = bc_border.engine_fault;
        after_fault();
    }
    /* If tidying up faults as well, firmware gets back only what it cannot print without. */
    if (faults <= 1)
        restore_registers();
    give_tables_back();
    if (flags & FLAG_INTERRUPTS)
        __asm__ volatile("sti");
    return faults ? &first_fault : NULL;
}
