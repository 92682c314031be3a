/* Requests from the kernel's side to the engine. The source also defines the bc_port_ functions
 * that engine/inside/ needs from a port. */
#ifndef EFI_RUNTIME_REQUEST_H
#define EFI_RUNTIME_REQUEST_H

#include <stdint.h>

#include "efi/x86/border.h"

#pragma GCC visibility push(hidden)
/* Switches to the engine, which acts on the arguments in bc_border. Returns the engine's answer. */
uint64_t bc_ask(enum request request);
#pragma GCC visibility pop

#endif
