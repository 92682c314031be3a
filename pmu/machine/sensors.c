/* Reads a core's activity, its temperature and whether it is being throttled. */
#include "pmu/machine/sensors.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"

#define PCI_ROOT PMU_PCI_FUNCTION(0, 0, 0, 0)
#define PCI_SMN_INDEX (PCI_ROOT | 0x60)
#define PCI_SMN_DATA (PCI_ROOT | 0x64)
#define PCI_NORTHBRIDGE_3 PMU_PCI_FUNCTION(0, 0, 0x18, 3)
#define PCI_REPORTED_TEMPERATURE (PCI_NORTHBRIDGE_3 | 0xa4)
#define SMN_REPORTED_TEMPERATURE 0x59800

/* In Intel's thermal status registers, each even bit says that something is happening now. The odd
 * bit above it is a log: it stays set until a 0 is written to it, and writing a 1 does nothing. */
#define HEAT_NOW BIT(0)
#define HEAT_LOG BIT(1)
#define POWER_NOW BIT(10)
#define POWER_LOG BIT(11)
#define ALL_LOGS 0xaaaa
#define PACKAGE_SHIFT 16

static void take_status(uint64_t status, unsigned shift, struct pmu_sensors *sensors)
{
    sensors->throttled |= (status & HEAT_NOW) != 0;
    sensors->power_limited |= (status & POWER_NOW) != 0;
    sensors->logs |= (uint32_t)(status & ALL_LOGS) << shift;
}

static void read_intel_heat(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                            struct pmu_sensors *sensors)
{
    uint64_t status, package, target;

    if (!cpu_has(cpu, HAS_THERMOMETER) || !pmu_read(hw, INTEL_THERMAL_STATUS, &status) ||
        !has_bit(status, 31))
        return;
    sensors->has_throttling = true;
    take_status(status, 0, sensors);
    if (cpu_has(cpu, HAS_PACKAGE_THERMOMETER) &&
        pmu_read(hw, INTEL_PACKAGE_THERMAL_STATUS, &package))
        take_status(package, PACKAGE_SHIFT, sensors);
    /* The sensor gives the degrees below a limit. The oldest cores do not report that limit. */
    if (pmu_read(hw, INTEL_TEMPERATURE_TARGET, &target) && field(target, 23, 16)) {
        sensors->has_temperature = true;
        sensors->celsius = (double)field(target, 23, 16) - field(status, 22, 16);
    }
}

static bool is_amd_device(const struct pmu_hw *hw, pmu_register function)
{
    uint64_t id;

    return pmu_read(hw, function, &id) &&
           (field(id, 15, 0) == 0x1022 || field(id, 15, 0) == 0x1d94);
}

static bool read_smn(const struct pmu_hw *hw, uint32_t address, uint64_t *value)
{
    struct pmu_undo undo;

    undo.count = 0;
    bool ok = is_amd_device(hw, PCI_ROOT) &&
              pmu_change(hw, &undo, PCI_SMN_INDEX, UINT32_MAX, address) &&
              pmu_read(hw, PCI_SMN_DATA, value);
    pmu_restore(hw, &undo);
    return ok;
}

/* Reads the first package's control temperature (Tctl). Excavator is left out, because it keeps
 * that temperature in a different register. */
static void read_amd_heat(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                          struct pmu_sensors *sensors)
{
    bool zen = cpu->family >= 0x17;
    uint64_t value = 0;

    if (!cpu->uarch || (cpu->family == 0x15 && cpu->model >= 0x60))
        return;
    if (zen ? !read_smn(hw, SMN_REPORTED_TEMPERATURE, &value)
            : !is_amd_device(hw, PCI_NORTHBRIDGE_3) ||
                  !pmu_read(hw, PCI_REPORTED_TEMPERATURE, &value))
        return;
    sensors->has_temperature = value != 0;
    sensors->celsius = field(value, 31, 21) / 8.0;
    if (zen && (has_bit(value, 19) || field(value, 17, 16) == 3))
        sensors->celsius -= 49;
}

void pmu_read_sensors(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *sensors)
{
    memset(sensors, 0, sizeof *sensors);
    if (pmu->no_sensors)
        return;
    sensors->has_activity =
        cpu_has(&pmu->cpu, HAS_APERF) && pmu_read(hw, MSR_APERF, &sensors->aperf) &&
        pmu_read(hw, MSR_MPERF, &sensors->mperf) && sensors->aperf && sensors->mperf;
    if (pmu->cpu.hypervisor)
        return;
    if (pmu->cpu.maker == PMU_INTEL)
        read_intel_heat(hw, &pmu->cpu, sensors);
    else if (cpu_has_amd_registers(&pmu->cpu))
        read_amd_heat(hw, &pmu->cpu, sensors);
}

void pmu_sensors_begin(const struct pmu_hw *hw, const struct pmu *pmu, struct pmu_sensors *before)
{
    const uint64_t ours = HEAT_LOG | POWER_LOG;

    pmu_read_sensors(hw, pmu, before);
    uint64_t core = before->logs & ALL_LOGS, package = before->logs >> PACKAGE_SHIFT;
    if (core & ours)
        hw->write_msr(hw, INTEL_THERMAL_STATUS, core & ~ours);
    if (package & ours)
        hw->write_msr(hw, INTEL_PACKAGE_THERMAL_STATUS, package & ~ours);
    if ((core | package) & ours)
        pmu_read_sensors(hw, pmu, before);
}

/* A log that could not be cleared says nothing about this stretch of time. */
void pmu_sensors_end(const struct pmu_hw *hw, const struct pmu *pmu,
                     const struct pmu_sensors *before, struct pmu_sensors *after)
{
    pmu_read_sensors(hw, pmu, after);
    uint32_t fresh = after->logs & ~before->logs;
    fresh |= fresh >> PACKAGE_SHIFT;
    after->throttled |= before->throttled || fresh & HEAT_LOG;
    after->power_limited |= before->power_limited || fresh & POWER_LOG;
    after->has_activity &= before->has_activity;
    after->aperf -= before->aperf;
    after->mperf -= before->mperf;
}
