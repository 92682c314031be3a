/* What happens around each sample: the hidden half of BC_SAMPLE and BC_TIMED. */
#ifndef ENGINE_INSIDE_SAMPLER_H
#define ENGINE_INSIDE_SAMPLER_H

#include <barecycle.h>
#include <stdint.h>

/* The handle that a kernel is given. */
struct bc {
    uint64_t random;
    uint64_t iterations;
};

#pragma GCC visibility push(hidden)

/* Sets up the reads that the order asks for. */
void bc_sampler_prepare(void);
/* For a kernel that has returned: NULL if it finished its timed loop, else what it did wrong. */
const char *bc_sampler_complaint(void);
/* Takes all samples of a kernel that is a snippet. */
void bc_run_snippet(struct bc *bc, const struct bc_snippet_ *snippet);

#pragma GCC visibility pop

#endif
