/* One run: its cases in order, each saved as it ends. */
#ifndef ENGINE_RUN_H
#define ENGINE_RUN_H

#include "record.h"
#include "views.h"

/* Starts zeroed but for the first three. */
struct run {
    const struct plan *plan;
    const struct cases *cases;
    const struct cores *cores;

    char id[16];
    size_t done, failures;
    bool case_is_open, stopped;
    struct text csv;
    struct summary summary;
    struct levels levels;
};

/* Either write the `run` line, */
void run_begin(struct run *run, unsigned number);
/* or take in what an earlier boot wrote. Returns the bytes that are whole lines of this run. */
size_t run_replay(struct run *run, const char *record, size_t length);
/* and then mark the new boot, and record the case that was open as crashed. */
void run_resume(struct run *run);

/* Measures what is left, then writes the views and the `end` line. */
void run_finish(struct run *run);
void run_free(struct run *run);

#endif
