/* The machine as a Linux process sees it: CPUID and the clock, but no MSR. */
#include "linux/machine.h"

#include <sched.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <time.h>

#include "engine/base/macros.h"
#include "engine/base/ticks.h"
#include "engine/port/churn.h"
#include "engine/port/port.h"
#include "pmu/base/hw.h"
#include "pmu/cpu/identify.h"
#include "pmu/cpu/identity.h"
#include "pmu/machine/clock.h"

#define LINUX_STEPS 800 /* A step is a signal here, which can cost ten microseconds. */

static bool refuse_read(const struct pmu_hw *hw, uint32_t index, uint64_t *value)
{
    (void)hw, (void)index;
    *value = 0;
    return false;
}

static bool refuse_write(const struct pmu_hw *hw, uint32_t index, uint64_t value)
{
    (void)hw, (void)index, (void)value;
    return false;
}

static bool refuse_device_read(const struct pmu_hw *hw, pmu_register name, uint64_t *value)
{
    return refuse_read(hw, (uint32_t)name, value);
}

static bool refuse_device_write(const struct pmu_hw *hw, pmu_register name, uint64_t value)
{
    return refuse_write(hw, (uint32_t)name, value);
}

static uint64_t read_tsc(const struct pmu_hw *hw)
{
    (void)hw;
    return read_ticks();
}

const struct pmu_hw port_hw = {
    .cpuid = real_cpuid,
    .read_msr = refuse_read,
    .write_msr = refuse_write,
    .read_pmc = refuse_read,
    .read_tsc = read_tsc,
    .read_device = refuse_device_read,
    .write_device = refuse_device_write,
    .churn = real_churn,
};

static uint64_t read_system_clock(const struct pmu_timer *timer)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * timer->hz + (uint64_t)now.tv_nsec;
}

void machine_describe(struct machine *machine)
{
    static const struct pmu_timer timer = {"the system clock", 1000000000, UINT64_MAX,
                                           read_system_clock};
    const struct pmu_timer *timers[] = {&timer};
    time_t now = time(NULL);
    struct utsname system;
    struct pmu_cpu cpu;

    uname(&system);
    snprintf(machine->firmware, sizeof machine->firmware, "Linux %s", system.release);
    strftime(machine->time, sizeof machine->time, "%Y-%m-%dT%H:%M:%S", localtime(&now));
    machine->cpu_count = (unsigned)get_nprocs_conf();
    machine->home_cpu = (unsigned)sched_getcpu();
    machine->default_steps = LINUX_STEPS;
    pmu_identify(&port_hw, &cpu);
    pmu_find_clock(&port_hw, &cpu, timers, COUNT_OF(timers), &machine->clock);
}

const char *port_on_core(unsigned cpu, void (*work)(void *), void *argument)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0)
        return "it is offline, or not allowed to this process";
    work(argument);
    return NULL;
}

const char *port_sibling(unsigned cpu, const struct pmu_cpu *identity)
{
    (void)cpu;
    return identity->thread_bits || identity->hypervisor ? "unknown" : "none";
}
