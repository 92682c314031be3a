/* Reading the ACPI tables. The offsets are those of the ACPI specification. */
#include "efi/machine/acpi.h"

#include <efi.h>
#include <string.h>

#include "efi/base/firmware.h"
#include "efi/x86/cpu.h"
#include "efi/x86/devices.h"
#include "engine/base/macros.h"

#define HEADER_BYTES 36
#define MAX_TABLE_BYTES (1 << 20) /* A longer one is taken to be damaged. */
#define SYSTEM_IO 1

static const uint8_t *list, *srat;
static size_t address_bytes = 8; /* Of an entry in the list. */

static uint64_t field(const uint8_t *table, size_t offset, size_t bytes)
{
    uint64_t value = 0;

    memcpy(&value, table + offset, bytes);
    return value;
}

static size_t length_of(const uint8_t *table)
{
    return field(table, 4, 4);
}

static void read_fadt(const uint8_t *fadt, struct acpi *acpi)
{
    enum { PM_TIMER = 76, FLAGS = 112, X_PM_TIMER = 208, WIDE_TIMER = 8, HARDWARE_REDUCED = 20 };

    if (length_of(fadt) < FLAGS + 4 || field(fadt, FLAGS, 4) & BIT(HARDWARE_REDUCED))
        return;
    acpi->pm_timer_is_wide = field(fadt, FLAGS, 4) & BIT(WIDE_TIMER);
    acpi->pm_timer_port = (uint16_t)field(fadt, PM_TIMER, 4);
    if (length_of(fadt) >= X_PM_TIMER + 12 && fadt[X_PM_TIMER] == SYSTEM_IO &&
        field(fadt, X_PM_TIMER + 4, 8) != 0)
        acpi->pm_timer_port = (uint16_t)field(fadt, X_PM_TIMER + 4, 8);
}

/* Steps through the entries that follow a table's own fields, each of which starts with its type
 * and length. Returns the next that has this type and at least this length, or NULL. */
static const uint8_t *next_entry(const uint8_t *table, size_t *at, uint8_t type, size_t bytes)
{
    while (table && *at + 2 <= length_of(table) && table[*at + 1] >= 2) {
        const uint8_t *entry = table + *at;

        *at += entry[1];
        if (entry[0] == type && entry[1] >= bytes && *at <= length_of(table))
            return entry;
    }
    return NULL;
}

/* Finds the I/O APIC whose pins start at interrupt 0. */
static void read_madt(const uint8_t *madt, struct acpi *acpi)
{
    enum { FLAGS = 40, FIRST_ENTRY = 44, IO_APIC = 1 };
    size_t at = FIRST_ENTRY;

    acpi->has_8259 = field(madt, FLAGS, 4) & 1;
    for (const uint8_t *entry; (entry = next_entry(madt, &at, IO_APIC, 12));)
        if (field(entry, 8, 4) == 0)
            acpi->io_apic = field(entry, 4, 4);
}

static void read_mcfg(const uint8_t *mcfg)
{
    enum { FIRST_ENTRY = 44, ENTRY_BYTES = 16, SEGMENT = 8, FIRST_BUS = 10, LAST_BUS = 11 };

    for (size_t at = FIRST_ENTRY; at + ENTRY_BYTES <= length_of(mcfg); at += ENTRY_BYTES)
        if (field(mcfg, at, 8))
            devices_add_pci_window(field(mcfg, at, 8), (unsigned)field(mcfg, at + SEGMENT, 2),
                                   mcfg[at + FIRST_BUS], mcfg[at + LAST_BUS]);
}

static const uint8_t *find_pointer(EFI_GUID wanted)
{
    for (UINTN i = 0; i < system_table->NumberOfTableEntries; i++) {
        const EFI_CONFIGURATION_TABLE *table = &system_table->ConfigurationTable[i];

        if (memcmp(&table->VendorGuid, &wanted, sizeof wanted) == 0)
            return table->VendorTable;
    }
    return NULL;
}

/* The list of tables is the XSDT or, where firmware has only the older form, the RSDT. */
static void find_list(void)
{
    enum { REVISION = 15, RSDT = 16, XSDT = 24 };
    const uint8_t *pointer = find_pointer((EFI_GUID)ACPI_20_TABLE_GUID);

    pointer = pointer ? pointer : find_pointer((EFI_GUID)ACPI_TABLE_GUID);
    if (!pointer)
        return;
    address_bytes = pointer[REVISION] >= 2 && field(pointer, XSDT, 8) ? 8 : 4;
    list = (const uint8_t *)field(pointer, address_bytes == 8 ? XSDT : RSDT, address_bytes);
}

const uint8_t *acpi_table(const char *signature, size_t *length)
{
    if (!list)
        return NULL;

    size_t end = MIN(length_of(list), MAX_TABLE_BYTES);

    for (size_t at = HEADER_BYTES; at + address_bytes <= end; at += address_bytes) {
        const uint8_t *table = (const uint8_t *)field(list, at, address_bytes);

        if (table && memcmp(table, signature, 4) == 0 && length_of(table) <= MAX_TABLE_BYTES) {
            *length = length_of(table);
            return table;
        }
    }
    return NULL;
}

void acpi_read(struct acpi *acpi)
{
    const uint8_t *table;
    size_t length;

    *acpi = (struct acpi){0};
    find_list();
    if ((table = acpi_table("FACP", &length)))
        read_fadt(table, acpi);
    if ((table = acpi_table("APIC", &length)))
        read_madt(table, acpi);
    if ((table = acpi_table("MCFG", &length)))
        read_mcfg(table);
    if ((table = acpi_table("HPET", &length)) && length >= 52)
        acpi->hpet = field(table, 44, 8);
    srat = acpi_table("SRAT", &length);
}

/* The SRAT's entries. Bit 0 of an entry's flags says that it is in use. */
enum { SRAT_FIRST_ENTRY = 48, SRAT_APIC = 0, SRAT_MEMORY = 1, SRAT_X2APIC = 2 };

int acpi_node_of_core(uint32_t apic_id)
{
    const uint8_t *entry;

    for (size_t at = SRAT_FIRST_ENTRY; (entry = next_entry(srat, &at, SRAT_APIC, 16));)
        if (entry[4] & 1 && entry[3] == apic_id)
            return (int)(entry[2] | field(entry, 9, 3) << 8);
    for (size_t at = SRAT_FIRST_ENTRY; (entry = next_entry(srat, &at, SRAT_X2APIC, 24));)
        if (entry[12] & 1 && field(entry, 8, 4) == apic_id)
            return (int)field(entry, 4, 4);
    return NO_NODE;
}

bool acpi_next_range(size_t *cursor, struct node_range *range)
{
    *cursor = MAX(*cursor, SRAT_FIRST_ENTRY);
    for (const uint8_t *entry; (entry = next_entry(srat, cursor, SRAT_MEMORY, 40));) {
        uint64_t start = field(entry, 8, 8);

        *range = (struct node_range){start, start + field(entry, 16, 8), (int)field(entry, 2, 4)};
        if (entry[28] & 1)
            return true;
    }
    return false;
}
