/* Reading the machine's GPUs, which is done only if the user or a kernel has a use for it. */
#ifndef EFI_MACHINE_GPUS_H
#define EFI_MACHINE_GPUS_H

#include "engine/catalog/cases.h"
#include "engine/catalog/cores.h"

/* Fills in `gpu` and `idle` of each of the machine's adapters. */
void gpus_survey(struct cores *cores);
/* Does so if any of these cases is measured beside a GPU's figures. */
void gpus_survey_for(const struct cases *cases, struct cores *cores);

#endif
