/* Saving the current run to the stick. */
#ifndef EFI_STORE_STORE_H
#define EFI_STORE_STORE_H

#include <stdbool.h>

#include "engine/port/machine.h"
#include "engine/port/output.h"
#include "engine/run/run.h"

/* Writes the record and the views into the folder that store_start() chose. */
extern const struct output store_output;

/* Starts a run in a new folder. If the newest run on the stick is unfinished and has the same
 * build, plan and machine, continues that run instead. */
void store_start(struct run *run, struct machine *machine);
/* Returns true if some of the current run could not be saved. */
bool store_has_failed(void);

#endif
