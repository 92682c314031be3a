/* The text of a BC_MSR_EVENT attribute: the MSR that it counts, and the writes that set it up. */
#ifndef ENGINE_PLAN_MSR_WRITES_H
#define ENGINE_PLAN_MSR_WRITES_H

#include <barecycle.h>
#include <stdbool.h>
#include <stdint.h>

#include "engine/base/error.h"

struct msr_write {
    uint64_t msr, value;
};

/* Parses one write, such as "0x1a4=0xf". */
bool msr_write_parse(const char *text, struct msr_write *write);
/* Checks the attribute's key, "msr:ADDRESS:TAG", and its list of writes. */
bool msr_writes_check(const struct bc_attribute_ *attribute, struct error *error);

#endif
