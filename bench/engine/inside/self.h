/* Which thread is running. Each thread has a copy of every variable that is marked PER_THREAD. */
#ifndef ENGINE_INSIDE_SELF_H
#define ENGINE_INSIDE_SELF_H

#include "engine/port/mailbox.h"

/* With this model an access is one instruction, as it is for a global. */
#define PER_THREAD _Thread_local __attribute__((tls_model("local-exec")))

struct self {
    unsigned thread; /* Its place in bc_mailbox.threads. The kernel is called on thread 0. */
    /* The rest is for a thread that runs the kernel's body. All such threads follow the same
     * schedule, so only thread 0 counts its samples in the mailbox's report. */
    struct report *report;
    struct pair *pairs;
};

extern PER_THREAD struct self bc_self __attribute__((visibility("hidden")));

#endif
