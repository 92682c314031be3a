/* Records why an event cannot be counted. */
#include "pmu/events/event.h"

#include <stdarg.h>
#include <stdio.h>

void pmu_absent(struct pmu_event *event, const char *format, ...)
{
    va_list arguments;

    if (event->reason[0])
        return;
    va_start(arguments, format);
    vsnprintf(event->reason, sizeof event->reason, format, arguments);
    va_end(arguments);
}
