/* The mark for a function of the runtime that a user's program may define for itself. */
#ifndef EFI_RUNTIME_REPLACEABLE_H
#define EFI_RUNTIME_REPLACEABLE_H

/* A user's own definition takes the place of ours. */
#define REPLACEABLE __attribute__((weak))

#endif
