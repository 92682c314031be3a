/* Network cards: starting the firmware's drivers for them, and shutting one down for a while. */
#ifndef EFI_AGENT_CARD_H
#define EFI_AGENT_CARD_H

#include <efi.h>
#include <stdbool.h>

/* Returns the cards that have the firmware's TCP, for the caller to release(). If there are none,
 * it says what is missing and what to switch on. */
EFI_HANDLE *card_find_all(UINTN *count);
/* Returns false if the card knows that it has no link. */
bool card_has_link(EFI_HANDLE card);

/* These two must be called at TPL_CALLBACK, which must last from one to the other, because the
 * firmware's stack does not know that its card is down. Each returns whether it worked. */
bool card_shut_down(EFI_HANDLE card);
bool card_restart(EFI_HANDLE card);

#endif
