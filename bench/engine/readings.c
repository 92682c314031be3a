/* BC_READINGS: the samples of the last round, as they were taken. */
#include "json.h"
#include "measure.h"

struct readings {
    double *values;    /* The shorter sample of each pair, then the longer. */
    size_t samples;    /* Pairs. */
    double difference; /* Of the two aggregates, not divided by anything. */
};

static size_t room_for(const struct measurement *m)
{
    return (size_t)job_number(m->what->job, KEY_SAMPLES,
                              kernel_number(m->subject.kernel, BC_SAMPLES_, MAX_SAMPLES));
}

/* There is one for each event, then one for ticks. */
void readings_allocate(struct measurement *m)
{
    if (!kernel_attribute(m->subject.kernel, BC_READINGS_))
        return;
    m->readings = allocate(m->event_count + 1, sizeof *m->readings);
    for (size_t i = 0; i <= m->event_count; i++)
        m->readings[i].values = allocate(2 * room_for(m), sizeof(double));
}

void readings_free(struct measurement *m)
{
    for (size_t i = 0; m->readings && i <= m->event_count; i++)
        release(m->readings[i].values);
    release(m->readings);
}

static void keep(struct readings *readings, size_t index, double value, double difference)
{
    readings->values[index] = value;
    readings->samples = index / 2 + 1;
    readings->difference = difference;
}

void readings_keep(struct measurement *m, const struct pmu_pass *pass, const struct round *round)
{
    struct counting counting = {.pmu = m->pmu, .events = m->events, .pass = pass};
    size_t samples = m->readings ? MIN(bc_mailbox.report.samples, room_for(m)) : 0;
    double counts[PMU_MAX_READS];

    for (size_t i = 0; i < 2 * samples; i++) {
        const struct reading *reading = &bc_mailbox.pairs[i / 2].readings[i % 2];

        port_counts(&counting, reading->before, reading->after, counts);
        for (size_t slot = 0; slot < pass->count; slot++)
            if (!pass->slots[slot].companion)
                keep(&m->readings[pass->slots[slot].event], i, counts[slot],
                     round->counts[slot] * round->operations);
        if (pass == &m->passes[m->time_pass])
            keep(&m->readings[m->event_count], i, (double)reading->ticks,
                 round->ticks * round->operations);
    }
}

void readings_write(const struct measurement *m, size_t index, struct text *out)
{
    const struct readings *readings = m->readings ? &m->readings[index] : NULL;

    if (!readings || readings->samples == 0)
        return;
    json_open(out, "readings", '{');
    for (size_t longer = 0; longer < 2; longer++) {
        json_open(out, longer ? "longer" : "shorter", '[');
        for (size_t i = 0; i < readings->samples; i++)
            json_number(out, NULL, readings->values[2 * i + longer]);
        json_close(out, ']');
    }
    json_number(out, "difference", readings->difference);
    json_close(out, '}');
}
