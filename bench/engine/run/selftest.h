/* Judging the cases of bench/kernels/selftest.c. */
#ifndef ENGINE_RUN_SELFTEST_H
#define ENGINE_RUN_SELFTEST_H

#include <barecycle.h>

#include "engine/measure/measure.h"

/* The examiner for one of the selftest's kernels; NULL for any other kernel. */
const struct examiner *selftest_examiner(const struct bc_kernel_ *kernel);

#endif
