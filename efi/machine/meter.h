/* The image's meter of memory traffic. The source also defines port_meter(). */
#ifndef EFI_MACHINE_METER_H
#define EFI_MACHINE_METER_H

/* Answers a kernel's side, which cannot reach the counters: puts their totals in the mailbox. */
void meter_serve(void);

#endif
