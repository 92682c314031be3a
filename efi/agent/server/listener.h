/* Accepting clients. Handshakes run side by side, in a few channels that exist from the start, so a
 * silent peer delays nobody and an unauthenticated one makes the agent allocate nothing. */
#ifndef EFI_AGENT_SERVER_LISTENER_H
#define EFI_AGENT_SERVER_LISTENER_H

#include "efi/agent/server/channel.h"
#include "efi/agent/server/wire.h"

#define NO_TIME_LIMIT UINT64_MAX

/* Waits for an authenticated client with a valid request, and then closes all other channels.
 * Returns NULL if it finds itself idle after now_ms() has passed `until_ms`. */
struct channel *listener_accept(struct request *request, uint64_t until_ms);
/* Tells each pending connection that the machine is busy, without waiting for anything. */
void listener_reject_pending(void);

#endif
