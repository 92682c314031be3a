/* Where a run goes on Linux: its files, and a progress line on the terminal. */
#ifndef LINUX_OUTPUTS_H
#define LINUX_OUTPUTS_H

/* Creates the record in that folder, or ends the program. */
void outputs_open(const char *path);

#endif
