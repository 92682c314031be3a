/* Where a run goes on Linux: its files, and a progress line on the terminal. */
#ifndef LINUX_OUTPUTS_H
#define LINUX_OUTPUTS_H

#include <stdbool.h>

/* Creates the record in that folder, or ends the program. */
void outputs_open(const char *path, bool mirror);

/* With `mirror`, the record also goes to standard output, and a full disk does not end the run.
 * This then tells whether any file is incomplete. */
bool outputs_have_failed(void);

#endif
