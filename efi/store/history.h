/* Earlier runs on the stick. Each run has a numbered folder, such as barecycle/results/0001. */
#ifndef EFI_STORE_HISTORY_H
#define EFI_STORE_HISTORY_H

#include "engine/plan/plan.h"
#include "engine/record/past.h"

#define RESULTS_PATH "barecycle/results"

/* Makes the path of a file in a run's folder, or of the folder itself if `file` is empty. */
void history_path(char path[64], unsigned number, const char *file);
/* Reads a run's record. If there is none, `past` is empty. The caller calls past_run_free(). */
void history_load(unsigned number, struct past_run *past);
/* Counts this build's complete runs of a plan, and stops counting at `enough`. */
unsigned history_count_complete(const struct plan *plan, unsigned enough);

#endif
