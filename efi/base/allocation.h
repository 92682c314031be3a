/* Memory from the firmware. The engine gets small blocks through port_resize(), and kernels get one
 * large range. Firmware frees neither when the image exits, so all must be returned before any
 * exit, or the next boot option would find little memory. */
#ifndef EFI_BASE_ALLOCATION_H
#define EFI_BASE_ALLOCATION_H

#include <efi.h>
#include <stdbool.h>

#include "efi/base/agent_protocol.h"

/* Under an agent, the start of the range is noted here and not given back, so the next job need not
 * wait for firmware that overwrites what is freed. It is NULL otherwise. */
extern struct kept_range *allocation_kept;

/* Claims a piece of the range for kernels. Returns false if the firmware refuses. With `may_stay`,
 * a piece that follows the kept range becomes a part of it. */
bool allocation_claim_range(EFI_PHYSICAL_ADDRESS start, EFI_PHYSICAL_ADDRESS end, bool may_stay);
/* Gives those pieces and every block back to the firmware. */
void allocation_return_all(void);

#endif
