/* A sample in which the clock was paused consists of several stretches, each between two readings
 * in bc_reads. These functions make one reading of them. */
#ifndef ENGINE_INSIDE_PAUSES_H
#define ENGINE_INSIDE_PAUSES_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Adds the stretch that has just ended to the sample, which goes on. */
void bc_keep_stretch(void);
/* The stretch that has just ended was empty. What it cost is taken off the sample. */
void bc_discount_stretch(void);
/* The time-stamp counter at the start of the sample that has just ended. */
uint64_t bc_first_start(void);
/* After the last stretch: leaves the whole sample's readings in bc_reads. */
void bc_join_stretches(void);

#pragma GCC visibility pop

#endif
