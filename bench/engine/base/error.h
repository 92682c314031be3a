/* Messages for the user. */
#ifndef ENGINE_BASE_ERROR_H
#define ENGINE_BASE_ERROR_H

#include <stdbool.h>

#include "engine/base/macros.h"

/* A message for the user. error_set() returns false, so that a check can end with it. */
struct error {
    char message[512];
};
PRINTF_LIKE(2) bool error_set(struct error *error, const char *format, ...);
/* Puts "PLACE: " in front of the message, and returns false. */
PRINTF_LIKE(2) bool error_locate(struct error *error, const char *format, ...);

#endif
