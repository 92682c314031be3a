/* Finds the registers of a machine's boxes, in each of the ways that processors offer. */
#include "pmu/uncore/locate.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr.h"
#include "pmu/base/pci.h"
#include "pmu/cpu/leaf.h"

#define HOST_BRIDGE PMU_PCI_FUNCTION(0, 0, 0, 0)
#define MCHBAR (HOST_BRIDGE + 0x48)
#define SECOND_CONTROLLER 0x10000
#define AT_64(address) PMU_REGISTER(PMU_MEMORY_64, address)
#define PLACE(device, function) ((device) << 15 | (function) << 12)

enum { AMD_L3 = 0xc0010230, AMD_FABRIC = 0xc0010240, AMD_UMC = 0xc0010800 };

struct search {
    const struct pmu_hw *hw;
    const struct pmu_box_kind *kind;
    struct pmu_box_list *list;
};

/* A channel that is not fitted may read as all ones, or have the address of another. */
static void add(const struct search *search, struct pmu_box box)
{
    struct pmu_box_list *list = search->list;
    uint64_t value;

    box.kind = search->kind;
    for (unsigned i = 0; i < list->count; i++)
        if (list->boxes[i].count == box.count && list->boxes[i].kind == box.kind)
            return;
    if ((box.select && box.counters < box.kind->row_count) ||
        !pmu_read(search->hw, box_count_register(&box, 0), &value))
        return;
    if (list->count == PMU_MAX_BOXES)
        list->overflowed = true;
    else
        list->boxes[list->count++] = box;
}

uint64_t pmu_find_mchbar(const struct pmu_hw *hw)
{
    uint64_t low = pci_device_of(hw, HOST_BRIDGE, PCI_VENDOR_INTEL) ? pci_read(hw, MCHBAR) : 0;

    if (!has_bit(low, 0))
        return 0;
    return (uint64_t)field(pci_read(hw, MCHBAR + 4), 19, 0) << 32 | (low & ~low_bits(12));
}

static void look_in_mchbar(const struct search *search)
{
    uint64_t base = pmu_find_mchbar(search->hw);

    if (base && search->kind->bits == 32) {
        add(search, (struct pmu_box){.count = PMU_REGISTER(PMU_MEMORY_32, base)});
    } else if (base) {
        add(search, (struct pmu_box){.count = AT_64(base)});
        add(search, (struct pmu_box){.count = AT_64(base + SECOND_CONTROLLER)});
    }
}

/* Other functions have these IDs too, so the place matters. */
static void look_for_channel_functions(const struct search *search, pmu_register bus)
{
    static const uint32_t places[] = {PLACE(10, 2), PLACE(10, 6), PLACE(11, 2),
                                      PLACE(12, 2), PLACE(12, 6), PLACE(13, 2)};
    static const uint16_t devices[] = {0x2042, 0x2046, 0x204a};

    for (size_t i = 0; i < LENGTH(places); i++) {
        pmu_register at = bus + places[i];

        if (pci_device_of(search->hw, at, PCI_VENDOR_INTEL) == devices[i % LENGTH(devices)])
            add(search, (struct pmu_box){NULL, at + 0xf4, at + 0xd8, at + 0xa0, 4, 8, 4});
    }
}

static void look_for_socket_window(const struct search *search, pmu_register bus)
{
    enum { DEVICE = 0x3451, WINDOW = 0xd0, FIRST_CONTROLLER = 0xd8, CONTROLLERS = 4 };
    pmu_register at = bus + PLACE(0, 1);
    uint64_t base, offset;

    if (pci_device_of(search->hw, at, PCI_VENDOR_INTEL) != DEVICE)
        return;
    base = (uint64_t)field(pci_read(search->hw, at + WINDOW), 28, 0) << 23;
    for (uint64_t i = 0; base && i < CONTROLLERS; i++)
        if (pmu_read(search->hw, at + FIRST_CONTROLLER + 4 * i, &offset))
            add(search, (struct pmu_box){.count = AT_64(base | field(offset, 10, 0) << 12)});
}

/* Each entry of a discovery table has three words. Returns false for one that is not in use. */
static bool read_entry(const struct pmu_hw *hw, uint64_t address, uint64_t words[3])
{
    for (uint64_t i = 0; i < 3; i++)
        if (!pmu_read(hw, AT_64(address + 8 * i), &words[i]))
            return false;
    return words[0] && words[1];
}

static void read_discovery_table(const struct search *search, uint64_t table)
{
    enum { MEMORY_CHANNEL = 6, IS_IN_MEMORY = 1 };
    uint64_t head[3], unit[3];

    if (!table || !read_entry(search->hw, table, head))
        return;
    for (uint64_t i = 1; i <= field(head[0], 25, 16); i++) {
        if (!read_entry(search->hw, table + i * 8 * field(head[0], 15, 8), unit) ||
            field(unit[2], 15, 0) != MEMORY_CHANNEL || field(unit[0], 63, 62) != IS_IN_MEMORY ||
            field(unit[0], 23, 16) != search->kind->bits || unit[1] >> 52)
            continue;
        uint32_t select = field(unit[0], 15, 8), count = field(unit[0], 31, 24);
        pmu_register control = PMU_REGISTER(PMU_MEMORY_32, unit[1]);
        if (select && count)
            add(search, (struct pmu_box){NULL, control, control + select, AT_64(unit[1] + count), 4,
                                         8, field(unit[0], 7, 0)});
    }
}

/* A vendor-specific extended capability names the BAR that holds the table. */
static void look_in_capabilities(const struct search *search, pmu_register function)
{
    enum { FIRST = 0x100, MOST = 480, VENDOR_SPECIFIC = 0x23, DISCOVERY = 1 };
    const struct pmu_hw *hw = search->hw;

    for (uint32_t at = FIRST, hops = 0; at >= FIRST && at <= 0xff0 && hops < MOST; hops++) {
        uint32_t header = pci_read(hw, function + at);

        if (field(header, 15, 0) == VENDOR_SPECIFIC &&
            field(pci_read(hw, function + at + 8), 15, 0) == DISCOVERY)
            read_discovery_table(search, pci_bar(hw, function, pci_read(hw, function + at + 12)));
        at = field(header, 31, 22) * 4;
    }
}

static void look_for_discovery_tables(const struct search *search, pmu_register bus)
{
    enum { DEVICES = 32, FUNCTIONS = 8 };

    for (unsigned device = 0; device < DEVICES; device++) {
        if (!pci_device_of(search->hw, bus + PLACE(device, 0), PCI_VENDOR_INTEL))
            continue;
        for (unsigned function = 0; function < FUNCTIONS; function++)
            if (pci_device_of(search->hw, bus + PLACE(device, function), PCI_VENDOR_INTEL))
                look_in_capabilities(search, bus + PLACE(device, function));
    }
}

static void look_on_every_bus(const struct search *search,
                              void (*look)(const struct search *, pmu_register))
{
    for (unsigned segment = 0; segment < PCI_SEGMENTS; segment++)
        for (unsigned bus = 0; bus < PCI_BUSES; bus++)
            look(search, PMU_PCI_FUNCTION(segment, bus, 0, 0));
}

static void add_msrs(const struct search *search, uint32_t base, unsigned counters)
{
    add(search, (struct pmu_box){NULL, 0, base, base + 1, 2, 2, counters});
}

static void look_for_umcs(const struct search *search)
{
    struct pmu_cpuid leaf = pmu_leaf(search->hw, 0x80000022, 0);
    unsigned active = has_bit(leaf.eax, 0) ? count_bits(leaf.ecx) : 0;

    for (unsigned i = 0; i < active; i++) {
        unsigned each = field(leaf.ebx, 23, 16) / active;

        add_msrs(search, AMD_UMC + 2 * each * i, each);
    }
}

const char *pmu_locate_boxes(const struct pmu_hw *hw, const struct pmu_box_kind *kind,
                             struct pmu_box_list *list)
{
    static void (*const on_a_bus[])(const struct search *, pmu_register) = {
        [IN_PCI_FUNCTIONS] = look_for_channel_functions,
        [IN_SOCKET_WINDOWS] = look_for_socket_window,
        [IN_DISCOVERY_TABLES] = look_for_discovery_tables};
    const struct search search = {hw, kind, list};

    switch (kind->place) {
    case IN_MCHBAR:
        look_in_mchbar(&search);
        return "the memory controller's window (MCHBAR) is turned off, or reads as all ones";
    case IN_L3_MSRS:
        if (has_bit(pmu_leaf(hw, 0x80000001, 0).ecx, 28))
            add_msrs(&search, AMD_L3, 6);
        break;
    case IN_FABRIC_MSRS:
        if (has_bit(pmu_leaf(hw, 0x80000001, 0).ecx, 24))
            add_msrs(&search, AMD_FABRIC, 4);
        break;
    case IN_UMC_MSRS:
        look_for_umcs(&search);
        break;
    default:
        look_on_every_bus(&search, on_a_bus[kind->place]);
        return "the memory controllers' counters are hidden by firmware, or read as all ones";
    }
    return "CPUID does not announce its counters, or they fault or read as all ones";
}
