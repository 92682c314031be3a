/* Going through the stages of a boot. Each is named on the stick, the screen and the serial port
 * before it starts, and one that a boot has died in is skipped from then on. */
#ifndef EFI_STAGES_STAGES_H
#define EFI_STAGES_STAGES_H

#include <stdbool.h>
#include <stdint.h>

#include "efi/stages/journal.h"
#include "engine/base/error.h"
#include "engine/plan/stage_names.h"
#include "engine/port/machine.h"

/* Learns from the journal how the last boot ended. `unwanted` is the set of stages that the plan
 * skips. Returns false if too many boots in a row have died where no skipping helps. */
bool stages_open(int64_t unwanted, struct error *error);
/* Says on the screen and in `machine`'s warnings which stages are skipped, and why. */
void stages_explain(struct machine *machine);

/* Ends the present stage and begins this one. Returns false if it is to be skipped. */
bool stage_begin(enum stage stage);
/* Ends the present stage. Call it before any wait for the user, who may switch the machine off. */
void stage_end(void);
/* Notes that this boot has got further than the one that died, so the two are not a loop. */
void stages_note_progress(void);

/* The journal as it stands. */
const struct journal *stages_journal(void);
/* Adds a fault, as a JSON object, to the journal. Returns false if it could not be saved. */
bool stages_save_fault(const char *fault);

#endif
