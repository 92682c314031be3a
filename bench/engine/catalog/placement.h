/* Choosing the cores for a case's threads. */
#ifndef ENGINE_CATALOG_PLACEMENT_H
#define ENGINE_CATALOG_PLACEMENT_H

#include <stdbool.h>

#include "engine/base/error.h"
#include "engine/catalog/cores.h"
#include "engine/plan/keys.h"
#include "engine/port/team.h"

#define MAX_PAIRED_CORES 64

/* Refuses a `helpers` setting that lists a core which cannot be used. */
bool placement_check(struct cores *cores, const struct setting *helpers, struct error *error);
/* Lists `first`, and then every core that the `helpers` setting allows, the most fitting first. */
void placement_choose(struct cores *cores, const struct setting *helpers, unsigned first,
                      struct team *team);
/* The size of that team if all cores can be started. This starts none. */
unsigned placement_size(const struct cores *cores, const struct setting *helpers, unsigned first);
/* Leaves at most MAX_PAIRED_CORES in the team, spread over its cache groups and kinds of core. */
void placement_thin(const struct cores *cores, struct team *team);
/* Words a list of numbers such as "0-3,8", cut short if it is very long. */
void placement_spell(const unsigned *numbers, unsigned count, char text[80]);

#endif
