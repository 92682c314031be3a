/* Who gets in. Callers shake hands side by side, in a few channels that exist from the start, so a
 * silent one delays nobody and a stranger makes the agent allocate nothing. */
#ifndef EFI_AGENT_DOOR_H
#define EFI_AGENT_DOOR_H

#include "efi/agent/channel.h"
#include "efi/agent/wire.h"

/* Waits for a client that proves itself and makes a sound request. It closes all other channels. */
struct channel *door_admit(struct request *request);
/* Tells whoever is calling that the machine is busy, without waiting for anything. */
void door_turn_away(void);

#endif
