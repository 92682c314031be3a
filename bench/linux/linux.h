/* What the files of the Linux port share. */
#ifndef LINUX_H
#define LINUX_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include <port.h>

#define PROFILE_SIGNAL SIGPROF

enum { EXIT_FAILURES = 1, EXIT_BAD_INPUT = 2, EXIT_UNFINISHED = 3 };

/* machine.c */
void machine_describe(struct machine *machine);

/* perf.c */

/* Returns NULL if this process may count, else why not. */
const char *perf_problem(void);

/* The counters of one entry, in a form that needs none of the engine's memory. */
struct perf_request {
    struct perf_event_attr events[PMU_MAX_READS];
    size_t count;
    bool is_profile; /* Its one event then raises PROFILE_SIGNAL. */
};

void perf_describe(const struct counting *counting, struct perf_request *request);
/* Opens them on the calling process and fills in the order. Returns 0 or an errno. */
int perf_open(const struct perf_request *request, struct order *order);

/* inside/child.c */

/* Runs the mailbox's order in this process, which is a child made for it. */
__attribute__((noreturn)) void bc_run_child(bool profile_by_timer);

#endif
