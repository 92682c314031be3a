/* The sizes of the fixed buffers in pmu/, which never allocates memory. */
#ifndef PMU_BASE_SIZES_H
#define PMU_BASE_SIZES_H

#define PMU_TEXT 160     /* Bytes for an event's name or for a reason, with the final NUL. */
#define PMU_MAX_GROUP 10 /* The most events that one name, such as `topdown`, can stand for. */
#define PMU_MAX_PMCS 20  /* The most counters that one pass reads with RDPMC. */
#define PMU_MAX_MSRS 8   /* The most MSRs that one pass reads. */
#define PMU_MAX_READS (PMU_MAX_PMCS + PMU_MAX_MSRS)

#endif
