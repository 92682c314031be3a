/* From a plan to the list of cases: each job on each of its cores, kernels and sweep values. */
#ifndef ENGINE_CATALOG_CASES_H
#define ENGINE_CATALOG_CASES_H

#include "engine/base/error.h"
#include "engine/catalog/case.h"
#include "engine/catalog/cores.h"
#include "engine/plan/plan.h"
#include "engine/port/mailbox.h"

struct cases {
    struct run_case *list;
    size_t count;
};

/* Without `cores` the plan is only checked, for a machine that is not at hand. Release `list`
 * afterwards, even on failure. */
bool cases_build(struct cases *cases, const struct plan *plan, struct cores *cores,
                 struct error *error);

#endif
