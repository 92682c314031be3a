/* What the firmware's ACPI tables say: where the timers and the interrupt controllers are, and
 * which memory is near which core. */
#ifndef EFI_MACHINE_ACPI_H
#define EFI_MACHINE_ACPI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_NODE (-1)

/* An address or port is 0 if the machine has no such device. */
struct acpi {
    uint64_t hpet, io_apic;
    uint16_t pm_timer_port;
    bool pm_timer_is_wide; /* The timer has 32 bits rather than 24. */
    bool has_8259;
};

/* Fills in `acpi` from the tables, and tells efi/x86/devices.h where the PCI buses are. Until it
 * has been called, the functions below find nothing. */
void acpi_read(struct acpi *acpi);
/* Returns the first table with that signature and stores its length, or returns NULL. */
const uint8_t *acpi_table(const char *signature, size_t *length);

/* Physical memory that belongs to one NUMA node. */
struct node_range {
    uint64_t start, end;
    int node;
};

/* Returns the node of the core with that APIC ID, or NO_NODE. */
int acpi_node_of_core(uint32_t apic_id);
/* Finds the next range. Start with `*cursor` at 0. Returns false after the last. */
bool acpi_next_range(size_t *cursor, struct node_range *range);

#endif
