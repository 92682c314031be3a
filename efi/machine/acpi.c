/* Reading the ACPI tables. The offsets are those of the ACPI specification. */
#include "efi/machine/acpi.h"

#include <efi.h>
#include <string.h>

#include "efi/base/firmware.h"
#include "efi/x86/cpu.h"

#define HEADER_BYTES 36
#define SYSTEM_IO 1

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

/* Finds the I/O APIC whose pins start at interrupt 0. */
static void read_madt(const uint8_t *madt, struct acpi *acpi)
{
    enum { FIRST_ENTRY = 44, IO_APIC = 1 };

    for (size_t at = FIRST_ENTRY; at + 12 <= length_of(madt) && madt[at + 1]; at += madt[at + 1])
        if (madt[at] == IO_APIC && field(madt, at + 8, 4) == 0)
            acpi->io_apic = field(madt, at + 4, 4);
}

static const uint8_t *find_xsdt(void)
{
    EFI_GUID wanted = ACPI_20_TABLE_GUID;

    for (UINTN i = 0; i < system_table->NumberOfTableEntries; i++) {
        const EFI_CONFIGURATION_TABLE *table = &system_table->ConfigurationTable[i];

        if (memcmp(&table->VendorGuid, &wanted, sizeof wanted) == 0)
            return (const uint8_t *)field(table->VendorTable, 24, 8);
    }
    return NULL;
}

void acpi_read(struct acpi *acpi)
{
    const uint8_t *xsdt = find_xsdt();

    *acpi = (struct acpi){0};
    for (size_t at = HEADER_BYTES; xsdt && at + 8 <= length_of(xsdt); at += 8) {
        const uint8_t *table = (const uint8_t *)field(xsdt, at, 8);

        if (table && memcmp(table, "FACP", 4) == 0)
            read_fadt(table, acpi);
        else if (table && memcmp(table, "APIC", 4) == 0)
            read_madt(table, acpi);
        else if (table && memcmp(table, "HPET", 4) == 0 && !acpi->hpet)
            acpi->hpet = field(table, 44, 8);
    }
}
