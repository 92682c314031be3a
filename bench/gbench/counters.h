/* What a benchmark reports of itself: counters, bytes, items, manual time and complexity. */
#ifndef GBENCH_COUNTERS_H
#define GBENCH_COUNTERS_H

#include <barecycle.h>
#include <benchmark/barecycle_core.h>

#pragma GCC visibility push(hidden)

/* Precedes each call of the benchmark function. */
void bc_gb_forget_counters(void);
/* Reports what the last call left. It made `iterations`, and `unit` of them are one of the
 * engine's. */
void bc_gb_report_counters(struct bc *bc, const struct bc_gb_family *family, int64_t iterations,
                           int64_t unit);

#pragma GCC visibility pop

#endif
