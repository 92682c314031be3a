/* Where the firmware's ACPI tables say that the timers and the I/O APIC are. */
#ifndef EFI_MACHINE_ACPI_H
#define EFI_MACHINE_ACPI_H

#include <stdbool.h>
#include <stdint.h>

/* An address or port is 0 if the machine has no such device. */
struct acpi {
    uint64_t hpet, io_apic;
    uint16_t pm_timer_port;
    bool pm_timer_is_wide; /* The timer has 32 bits rather than 24. */
};

/* Fills in `acpi` from the tables. */
void acpi_read(struct acpi *acpi);

#endif
