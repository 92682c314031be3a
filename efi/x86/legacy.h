/* The legacy interrupt controller, the 8259, on which some firmware still runs its tick. */
#ifndef EFI_X86_LEGACY_H
#define EFI_X86_LEGACY_H

#include <stdbool.h>

/* Set once the machine is known to have an 8259 that may be touched. */
extern bool legacy_is_there;

/* Masks all of its interrupts, if the calling core is the one that gets them. Our interrupt table
 * must be loaded. */
void legacy_silence(void);
/* Undoes legacy_silence(). */
void legacy_restore(void);

#endif
