/* Keeping the network out of a measurement. Firmware polls its card from a timer at TPL_CALLBACK,
 * even while another core measures, so the agent stays at that level for as long as a case runs. */
#ifndef EFI_AGENT_QUIET_H
#define EFI_AGENT_QUIET_H

#include <stdbool.h>

/* Chooses whether the card is shut down too. Returns whether it will be, which it finds by trying.
 */
bool quiet_choose(bool wants_card_off);
/* The most that the agent adds to a silence of the image, with room to spare. */
unsigned quiet_spare_seconds(bool is_card_off);
/* Starts the quiet. Returns false if the card should have been shut down and was not. */
bool quiet_begin(void);
/* Ends the quiet, if it has begun. */
void quiet_end(void);
/* Returns true if it has been quiet for so long that the workstation needs a sign of life. */
bool quiet_is_overdue(void);

#endif
