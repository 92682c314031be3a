/* A kernel as `barecycle list` shows it. */
#ifndef ENGINE_CATALOG_DESCRIBE_H
#define ENGINE_CATALOG_DESCRIBE_H

#include <barecycle.h>

#include "engine/base/text.h"

/* Adds one line of JSON for `barecycle list`. */
void kernel_describe(const struct bc_kernel_ *kernel, struct text *out);

#endif
