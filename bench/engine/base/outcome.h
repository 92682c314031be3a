/* How a run ended. The values are the exit statuses of the Linux program, of the image in the
 * UEFI Shell and of the barecycle command. */
#ifndef ENGINE_BASE_OUTCOME_H
#define ENGINE_BASE_OUTCOME_H

enum outcome {
    OUTCOME_OK,
    OUTCOME_FAILURES,   /* The run is complete, and some case failed. */
    OUTCOME_BAD_INPUT,  /* Nothing was measured. */
    OUTCOME_UNFINISHED, /* The run was stopped, or its results could not be saved. */
};

#endif
