/* Snippets that move the base of FS, which is also how the inside finds its thread's variables. */
#ifndef ENGINE_INSIDE_SEGMENT_H
#define ENGINE_INSIDE_SEGMENT_H

#include <barecycle.h>
#include <stdbool.h>

/* Fills in `bc_fs`, and returns true, if the snippet holds an instruction that could move the base.
 */
__attribute__((visibility("hidden"))) bool
bc_prepare_for_moved_fs(const struct bc_snippet_ *snippet);

#endif
