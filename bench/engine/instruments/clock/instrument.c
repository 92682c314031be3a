/* The clock: a pilot and a survey, which decide how the loop is sampled, and the times of the
 * rounds. Where no counter has the cycles, it estimates them. */

#include "engine/instruments/instrument.h"
#include "engine/base/error.h"
#include "engine/base/json_write.h"
#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/base/stats.h"
#include "engine/base/ticks.h"
#include "engine/catalog/kernels.h"
#include "engine/instruments/clock/method.h"
#include "engine/measure/figure.h"
#include "engine/measure/measure.h"
#include "engine/plan/keys.h"
#include "engine/sampling/sampling.h"
#include "engine/sampling/survey.h"
#include "pmu/events/portable.h"

#define COSTLY_PILOT_US 500000

/* A Google Benchmark case cannot say with BC_ROUNDS that its set-up is costly. */
static void spare_rounds(struct setup *setup, uint64_t pilot_ticks)
{
    if (kernel_is_registered(setup->kernel) && !setup->job->settings[KEY_ROUNDS] &&
        !kernel_attribute(setup->kernel, BC_ROUNDS_) &&
        pilot_ticks > ticks_in(setup, COSTLY_PILOT_US))
        setup->rounds = MIN(setup->rounds, ROUNDS_FOR_INTERVAL);
}

static bool measure(struct measurement *m, void *survey, size_t entry)
{
    uint64_t started = read_ticks();

    if (entry == 0) {
        entry_pilot(&m->setup, &m->subject, &m->outcome);
        spare_rounds(&m->setup, read_ticks() - started);
        return true;
    }
    if (survey_advance(survey, &m->setup, &m->subject, entry - 1, &m->outcome))
        return true;
    m->setup.rounds = rounds_within_budget(&m->setup, sampled_effort(&m->subject));
    return false;
}

static bool estimate_cycles(const struct measurement *m, const void *state, size_t index,
                            struct figure *out)
{
    const struct pmu_event *event = &m->plan.events[index];

    (void)state;
    if (!event->reason[0] || !pmu_event_is(event, EVENT_CYCLES))
        return false;
    if (m->setup.pmu->cpu.emulated)
        *out = figure_absent("an emulator has no core cycles to count or estimate", "");
    else if (!m->plan.estimating)
        return false;
    else if (2 * m->rounds.chains_disagree > m->setup.rounds)
        *out = figure_absent(event->reason,
                             "no estimate either, as the two reference chains disagree");
    else
        *out = (struct figure){.source = ESTIMATED, .rounds = m->rounds.estimates};
    return true;
}

static void write_time(const struct measurement *m, const char *key, const double *ticks,
                       struct text *out)
{
    double *nanoseconds = allocate(m->setup.rounds, sizeof *nanoseconds);

    figure_open(m, key, figure_in_nanoseconds(m, ticks, nanoseconds), out);
    if (m->setup.machine->clock.doubtful)
        json_bool(out, "doubtful", true);
    json_close(out, '}');
    release(nanoseconds);
}

static void write_times(const struct measurement *m, const void *state, struct text *out)
{
    bool is_program = kernel_has(m->setup.kernel, BC_PROGRAM_);
    bool starts_threads = m->outcome.thread_use.started > 0;

    (void)state;
    figure_open(m, "ticks",
                (struct figure){.source = figure_time_source(m), .rounds = m->rounds.ticks}, out);
    figure_write_readings(m, m->plan.count, out);
    json_close(out, '}');
    if (!m->setup.machine->ring0 || starts_threads)
        write_time(m, "cpu_ns", is_program ? m->rounds.all_ticks : m->rounds.own_ticks, out);
    if (starts_threads && !is_program)
        write_time(m, "process_cpu_ns", m->rounds.all_ticks, out);
    write_time(m, "ns", m->rounds.ticks, out);
}

/* How much slower than its best the loop that needs the whole core typically ran, if notably so. */
static double core_sharing(const struct measurement *m)
{
    double typical = stats_median(m->setup.scratch, rounds_sort(&m->setup, m->rounds.wide_typical));

    return stats_held_back(typical, m->setup.scratch,
                           rounds_sort(&m->setup, m->rounds.wide_fastest));
}

/* One value for each round that has a time. */
static void write_test_loop(const struct measurement *m, struct text *out)
{
    json_open(out, "test_loop", '{');
    json_open(out, "rounds", '[');
    for (size_t i = 0; i < m->setup.rounds; i++)
        if (!IS_MISSING(m->rounds.ticks[i]))
            json_number(out, NULL, m->rounds.wide_typical[i]);
    json_close(out, ']');
    json_close(out, '}');
}

static void write_method(const struct measurement *m, const void *state, struct text *out)
{
    double sharing = core_sharing(m);

    (void)state;
    method_write(m, out);
    if (figure_has_any(m, m->rounds.wide_typical))
        write_test_loop(m, out);
    if (sharing > 0)
        json_number(out, "shared_core", sharing);
}

/* Iterations(1) of a few instructions takes less time than two readings of the clock differ by. */
static bool is_too_short_to_time(const struct measurement *m)
{
    return !m->setup.pmu->cpu.emulated && kernel_attribute(m->subject.kernel, BC_FIRST_CALL_) &&
           !kernel_has(m->subject.kernel, BC_PROGRAM_) &&
           rounds_median(&m->setup, m->rounds.ticks) * subject_batch(&m->subject) <
               (double)ticks_in(&m->setup, 1) / 2;
}

static bool has_two_clusters(const struct measurement *m)
{
    const double *rounds = m->plan.estimating ? m->rounds.estimates : m->rounds.ticks;
    size_t count = rounds_sort(&m->setup, rounds);

    return !m->setup.pmu->cpu.emulated && (2 * m->rounds.clustered > m->setup.rounds ||
                                           stats_two_clusters(m->setup.scratch, count));
}

static void warn(const struct measurement *m, const void *state, struct text *out)
{
    const char *cut_short = m->subject.span.cut_short.message;
    struct error line;

    (void)state;
    if (measurement_is_ok(m) && is_too_short_to_time(m))
        json_string(out, NULL, "the whole loop is too short to time; raise its Iterations");
    else if (measurement_is_ok(m) && has_two_clusters(m))
        json_string(out, NULL, "the times fall into two clusters, and a median hides one");
    error_set(&line, "rare work may be missed, as a longer run of the loop went wrong: %s",
              cut_short);
    json_optional(out, NULL, *cut_short ? line.message : NULL);
}

const struct instrument clock_instrument = {
    .state_bytes = sizeof(struct survey),
    .measure = measure,
    .supply = estimate_cycles,
    .write_metrics = write_times,
    .write = write_method,
    .warn = warn,
};
