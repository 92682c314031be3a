/* The kernels that the barecycle command writes for a program's registered benchmarks. */
#ifndef BENCHMARK_BARECYCLE_TABLE_H_
#define BENCHMARK_BARECYCLE_TABLE_H_

#include <barecycle.h>

struct bc_gb_kernel {
    struct bc_kernel_ kernel;
    unsigned namesakes_before; /* Google Benchmark lets several cases have one name. */
};

/* The body of each of those kernels. */
void bc_gb_run_case(struct bc *bc);
/* The body of the one kernel of a first link, which writes the cases to a file descriptor. */
void bc_gb_list_cases(struct bc *bc);

/* The table defines these. Names can depend on the number of processors, so it is always that of
 * the machine that listed them. */
extern const int bc_gb_listing_descriptor, bc_gb_processors;
/* The hash of the cases that were listed, and their names, which end with NULL. */
extern const uint64_t bc_gb_listed_hash;
extern const char *const bc_gb_listed_names[];

#endif
