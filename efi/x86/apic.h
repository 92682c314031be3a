/* The local APIC, in either mode: silencing the firmware's interrupts, and our own timer. */
#ifndef X86_APIC_H
#define X86_APIC_H

#include <hw.h>

/* Offsets in the xAPIC's page. */
enum apic_register {
    APIC_ID = 0x20,
    APIC_PRIORITY = 0x80,
    APIC_EOI = 0xb0,
    APIC_SPURIOUS = 0xf0,
    APIC_IN_SERVICE_TOP = 0x170, /* Vectors 0xe0 to 0xff. */
    APIC_PENDING_TOP = 0x270,
    APIC_LVT_TIMER = 0x320,
    APIC_LVT_COUNTERS = 0x340,
    APIC_LVT_LINT0 = 0x350,
    APIC_INITIAL_COUNT = 0x380,
    APIC_CURRENT_COUNT = 0x390,
    APIC_DIVIDE = 0x3e0,
};

#define APIC_MASKED (1U << 16)
#define APIC_OUR_VECTORS 0xffff0000U /* In the two _TOP registers. */
#define X2APIC_MSR(offset) (0x800 + (offset) / 16)

struct apic {
    const struct pmu_hw *hw;
    bool present, x2apic;
    uintptr_t base;
    uint32_t saved[7];
    uint64_t saved_deadline;
};

/* Finds the calling core's APIC, masks what firmware uses and blocks vectors below 0xf0. */
void apic_silence(struct apic *apic, const struct pmu_hw *hw);
void apic_restore(const struct apic *apic);

/* Without an APIC these read 0 and write nothing. */
uint32_t apic_read(const struct apic *apic, enum apic_register offset);
void apic_write(const struct apic *apic, enum apic_register offset, uint32_t value);
uint32_t apic_id(const struct apic *apic);

/* Counts of the timer per TSC tick, measured over `ticks`; 0 if the timer does not run. */
double apic_timer_rate(const struct apic *apic, uint64_t ticks);
/* Interrupts every `counts`, or at an equal fraction of that if it is too long for the timer. */
void apic_start_timer(const struct apic *apic, uint8_t vector, uint64_t counts);
void apic_stop_timer(const struct apic *apic);

#endif
