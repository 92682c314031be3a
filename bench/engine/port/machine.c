/* What a port has found out about the machine as a whole. */
#include "engine/port/machine.h"

#include <stdarg.h>
#include <stdio.h>

void machine_warn(struct machine *machine, const char *format, ...)
{
    va_list arguments;

    if (machine->warning_count == MAX_WARNINGS)
        return;
    struct error *warning = &machine->warnings[machine->warning_count++];
    va_start(arguments, format);
    vsnprintf(warning->message, sizeof warning->message, format, arguments);
    va_end(arguments);
}
