/* Warnings about a case's counted events. */
#include "engine/record/event_warnings.h"

#include "engine/base/error.h"
#include "engine/base/json_write.h"

static bool is_always_zero(const struct measurement *m, size_t event)
{
    for (size_t round = 0; round < m->setup.rounds; round++)
        if (m->rounds.series[event].values[round] != 0)
            return false;
    return true;
}

/* A host can take a counter from its guest at any time. The guest's then stands still, and nothing
 * tells it so. */
void event_warnings_add(const struct measurement *m, struct text *warnings)
{
    struct text names = {0};
    struct error line;

    if (!m->setup.pmu->cpu.hypervisor || !m->setup.machine->ring0)
        return;
    for (size_t i = 0; i < m->plan.count; i++)
        if (!m->plan.events[i].reason[0] && m->rounds.series[i].counter && is_always_zero(m, i))
            text_add(&names, "%s%s", names.length ? ", " : "", m->plan.events[i].key);
    if (names.length > 0) {
        error_set(&line,
                  "an exact 0 in a virtual machine may mean that the host took the counter: %s",
                  names.bytes);
        json_string(warnings, NULL, line.message);
    }
    text_free(&names);
}
