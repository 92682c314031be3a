/* Checks the attributes of every kernel before anything runs. */
#ifndef ENGINE_CATALOG_ATTRIBUTES_H
#define ENGINE_CATALOG_ATTRIBUTES_H

#include <stdbool.h>

#include "engine/base/error.h"

/* Sorts the kernels and checks their attributes. A port calls this first. */
bool kernels_prepare(struct error *error);

#endif
