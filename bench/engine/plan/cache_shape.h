/* The plan keys `l1d` and `llc`, which give the QEMU plugin's cache model its sizes. */
#ifndef ENGINE_PLAN_CACHE_SHAPE_H
#define ENGINE_PLAN_CACHE_SHAPE_H

#include <stdbool.h>

#include "engine/base/error.h"
#include "engine/port/plugin.h"

#define STANDARD_L1D ((struct cache_shape){32 << 10, 8})
#define STANDARD_LLC ((struct cache_shape){8 << 20, 16})

/* Parses "SIZE" or "SIZE, WAYS". Without WAYS, `shape` keeps the number that it has. */
bool cache_shape_parse(const char *text, struct cache_shape *shape, struct error *error);

#endif
