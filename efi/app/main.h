/* One boot: find the plan, offer the menu, run, and then do what the plan's `after` key says. */
#ifndef EFI_APP_MAIN_H
#define EFI_APP_MAIN_H

#include <efi.h>

/* Returns the status for the shell or the boot manager, unless it resets or powers off the
 * machine. */
EFI_STATUS barecycle_main(void);

#endif
