/* Reads a core's activity, its temperature and whether it is being throttled. */
#include "pmu/machine/sensors.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"

#define PCI_ROOT 0
#define PCI_SMN_INDEX (PCI_ROOT | 0x60)
#define PCI_SMN_DATA (PCI_ROOT | 0x64)
#define PCI_NORTHBRIDGE_3 (0x18 << 11 | 3 << 8)
#define PCI_REPORTED_TEMPERATURE (PCI_NORTHBRIDGE_3 | 0xa4)
#define SMN_REPORTED_TEMPERATURE 0x59800

static void read_intel_heat(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                            struct pmu_sensors *sensors)
{
    uint64_t status, package, target;

    if (!cpu_has(cpu, HAS_THERMOMETER) || !pmu_read(hw, INTEL_THERMAL_STATUS, &status) ||
        !has_bit(status, 31))
        return;
    sensors->has_throttling = true;
    sensors->throttled = has_bit(status, 0);
    if (cpu_has(cpu, HAS_PACKAGE_THERMOMETER) &&
        pmu_read(hw, INTEL_PACKAGE_THERMAL_STATUS, &package))
        sensors->throttled |= has_bit(package, 0);
    /* The sensor gives the degrees below a limit. The oldest cores do not report that limit. */
    if (pmu_read(hw, INTEL_TEMPERATURE_TARGET, &target) && field(target, 23, 16)) {
        sensors->has_temperature = true;
        sensors->celsius = (double)field(target, 23, 16) - field(status, 22, 16);
    }
}

static bool is_amd_device(const struct pmu_hw *hw, uint32_t address)
{
    uint32_t id;

    return hw->read_pci(hw, address, &id) &&
           (field(id, 15, 0) == 0x1022 || field(id, 15, 0) == 0x1d94);
}

static bool read_smn(const struct pmu_hw *hw, uint32_t address, uint32_t *value)
{
    uint32_t old;
    bool ok;

    if (!is_amd_device(hw, PCI_ROOT) || !hw->read_pci(hw, PCI_SMN_INDEX, &old) ||
        !hw->write_pci(hw, PCI_SMN_INDEX, address))
        return false;
    ok = hw->read_pci(hw, PCI_SMN_DATA, value);
    hw->write_pci(hw, PCI_SMN_INDEX, old);
    return ok;
}

/* Reads the first package's control temperature (Tctl). Excavator is left out, because it keeps
 * that temperature in a different register. */
static void read_amd_heat(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                          struct pmu_sensors *sensors)
{
    bool zen = cpu->family >= 0x17;
    uint32_t value = 0;

    if (!cpu->uarch || (cpu->family == 0x15 && cpu->model >= 0x60))
        return;
    if (zen ? !read_smn(hw, SMN_REPORTED_TEMPERATURE, &value)
            : !is_amd_device(hw, PCI_NORTHBRIDGE_3) ||
                  !hw->read_pci(hw, PCI_REPORTED_TEMPERATURE, &value))
        return;
    sensors->has_temperature = value && value != UINT32_MAX;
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
