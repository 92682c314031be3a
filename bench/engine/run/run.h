/* One run: its cases in order, each saved as it ends. */
#ifndef ENGINE_RUN_RUN_H
#define ENGINE_RUN_RUN_H

#include "engine/catalog/cases.h"
#include "engine/catalog/cores.h"
#include "engine/plan/plan.h"
#include "engine/run/digest.h"

/* The port sets the first three members and zeroes the rest. */
struct run {
    const struct plan *plan;
    const struct cases *cases;
    struct cores *cores;

    struct digest digest;
    bool stopped;
};

/* Starts a new run by writing its `run` line. */
void run_begin(struct run *run, unsigned number);
/* In place of run_begin(), once digest_record() has taken in what an earlier boot wrote. It marks
 * the new boot in the record, and records the case that was open as crashed. */
void run_resume(struct run *run);

/* Measures what is left, then writes the views and the `end` line. */
void run_finish(struct run *run);

#endif
