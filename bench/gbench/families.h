/* The families that have been registered, and the cases that they give. */
#ifndef GBENCH_FAMILIES_H
#define GBENCH_FAMILIES_H

#include <benchmark/barecycle_core.h>

struct gb_case {
    const struct bc_gb_family *family;
    struct bc_gb_numbers arguments;
    int threads;
    const char *name;        /* As --benchmark_list_tests prints it. */
    const char *family_name; /* The same without the arguments. */
};

#pragma GCC visibility push(hidden)

/* Visits the cases in the order of their registration, until `visit` returns false. Given a `name`,
 * it visits only those that have it. A case's strings last only for the visit. */
void bc_gb_visit_cases(const char *name, bool (*visit)(const struct gb_case *));
/* A number that changes if other cases are registered. It is much quicker than naming them all. */
uint64_t bc_gb_hash_cases(void);

#pragma GCC visibility pop

#endif
