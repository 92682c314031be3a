/* A copy of each run on the stick that the agent was booted from, in the usual folders. Booted from
 * the network, or with a stick that fails, the agent keeps no copy and the run goes on. */
#ifndef EFI_AGENT_JOB_LOCAL_COPY_H
#define EFI_AGENT_JOB_LOCAL_COPY_H

#include <stddef.h>

#include "engine/base/text.h"

/* Starts a run's copy with the record so far, and returns the number of its folder. */
unsigned local_copy_begin(const char *record, size_t length);
void local_copy_line(const char *line, size_t length);
void local_copy_view(const char *name, const struct text *content);
void local_copy_end(void);
/* Has the firmware give back its caches of the stick, which hold the name of every run. */
void local_copy_unmount(void);

#endif
