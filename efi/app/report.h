/* The one file to attach to a bug report: what is needed to replay this machine. */
#ifndef EFI_APP_REPORT_H
#define EFI_APP_REPORT_H

#include <stdbool.h>

#include "engine/base/text.h"
#include "engine/catalog/cores.h"

#define REPORT_PATH "barecycle/report.txt"

/* Adds the firmware, the journal, the ACPI tables, the memory map and each core to `report`. */
void report_add_machine(struct text *report, struct cores *cores);
/* Adds the record of that run, which is the selftest. */
void report_add_selftest(struct text *report, unsigned run_number);
/* Saves the report, or says why it cannot and sends it to the serial port instead. */
bool report_save(const struct text *report);

#endif
