/* What the files of the Linux port share. */
#ifndef LINUX_H
#define LINUX_H

#include <sys/types.h>

#include <port.h>

#define PROFILE_SIGNAL SIGPROF

/* machine.c */
void machine_describe(struct machine *machine);

/* perf.c */

/* Returns NULL if this process may count, else why not. */
const char *perf_problem(void);
/* Opens the pass's counters on the calling process and fills in the order. Returns 0 or an errno.
 */
int perf_open_pass(const struct counting *counting, struct order *order);
/* Makes the event raise PROFILE_SIGNAL in the calling process. Returns 0 or an errno. */
int perf_open_profile(const struct counting *counting);

/* inside/child.c */

/* Runs the mailbox's order in this process, which is a child made for it. */
__attribute__((noreturn)) void bc_run_child(bool profile_by_timer);

#endif
