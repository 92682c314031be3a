/* The phases of measuring one case, an entry at a time. */
#include "measure.h"

#include <stdio.h>
#include <string.h>

#define ROUNDS 20
#define WINDOW_SECONDS 2 /* Then the firmware gets a turn, and the user sees progress. */

static double *new_series(size_t rounds)
{
    double *values = allocate(rounds, sizeof *values);

    for (size_t i = 0; i < rounds; i++)
        values[i] = MISSING;
    return values;
}

static void allocate_results(struct measurement *m)
{
    static double *scratch; /* Large, so it is kept from case to case. */

    if (!scratch)
        scratch = port_resize(NULL, ROUND_SCRATCH * sizeof *scratch);
    m->scratch = scratch;
    m->passes = allocate(m->event_count + 1, sizeof *m->passes);
    m->series = allocate(m->event_count, sizeof *m->series);
    for (size_t i = 0; i < m->event_count; i++)
        m->series[i] =
            (struct series){.values = new_series(m->rounds), .cycles = new_series(m->rounds)};
    readings_allocate(m);
    m->ticks = new_series(m->rounds);
    m->estimates = new_series(m->rounds);
    m->wide_typical = new_series(m->rounds);
    m->wide_fastest = new_series(m->rounds);
    m->versus.ratios = new_series(m->rounds);
    m->executions = allocate(1, sizeof *m->executions);
    m->profile = allocate(1, sizeof *m->profile);
}

static void finish(struct measurement *m, enum status status, const char *reason)
{
    m->ending = (struct ending){.status = status};
    snprintf(m->ending.reason, sizeof m->ending.reason, "%.255s", reason);
    m->phase = PHASE_DONE;
}

struct measurement *measurement_new(const struct run_case *what, const struct cores *cores)
{
    struct measurement *m = allocate(1, sizeof *m);
    const struct setting *profile = what->job->settings[KEY_PROFILE];
    const char *other = kernel_attribute(what->kernel, BC_VERSUS_);
    struct pmu_event group[PMU_MAX_GROUP];
    struct error why_not;

    m->what = what;
    m->machine = cores->machine;
    m->pmu = &cores->list[what->cpu].pmu;
    m->apic_id = m->pmu->cpu.apic_id;
    m->subject.kernel = what->kernel;
    m->rounds = (unsigned)job_number(what->job, KEY_ROUNDS,
                                     kernel_number(what->kernel, BC_ROUNDS_, ROUNDS));
    m->stepped = MISSING;
    m->versus.subject.kernel = other ? kernel_named(other) : NULL;
    m->versus.random = (uint64_t)job_number(what->job, KEY_SEED, 0);
    pmu_resolve(m->pmu, profile->number == PROFILE_EVENT ? profile->value : "cycles", group);
    m->profile_event = group[0];
    events_gather(m);
    selftest_prepare(m);
    allocate_results(m);
    if (!kernel_can_run(what->kernel, &m->pmu->cpu, m->machine->ring0, &why_not))
        finish(m, STATUS_SKIPPED, why_not.message);
    return m;
}

void measurement_free(struct measurement *m)
{
    for (size_t i = 0; i < m->event_count; i++) {
        release(m->series[i].values);
        release(m->series[i].cycles);
    }
    readings_free(m);
    void *blocks[] = {m->events,
                      m->passes,
                      m->series,
                      m->ticks,
                      m->estimates,
                      m->wide_typical,
                      m->wide_fastest,
                      m->versus.ratios,
                      m->executions,
                      m->profile,
                      m};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        release(blocks[i]);
}

size_t sort_rounds(const struct measurement *m, const double *rounds)
{
    return stats_sort(memcpy(m->scratch, rounds, m->rounds * sizeof *rounds), m->rounds);
}

/* Each phase makes at most one entry per call, and returns true if it has more to make. */

static bool pilot(struct measurement *m)
{
    events_schedule(m);
    if (entry_pilot(m, &m->subject, &m->ending)) {
        m->start = bc_mailbox.report.start;
        m->stop = bc_mailbox.report.stop;
    }
    return false;
}

static bool step(struct measurement *m)
{
    if (events_find(m, "instructions") >= 0 || job_number(m->what->job, KEY_PROFILE, 0))
        entry_step(m);
    return false;
}

static double counted_cycles(const struct measurement *m, const struct pmu_pass *pass,
                             const struct round *round)
{
    ptrdiff_t cycles = events_find(m, "cycles");

    for (size_t slot = 0; slot < pass->count && !round->not_counted; slot++)
        if ((ptrdiff_t)pass->slots[slot].event == cycles)
            return round->counts[slot];
    return MISSING;
}

static void keep_counts(struct measurement *m, const struct pmu_pass *pass,
                        const struct round *round, size_t number)
{
    for (size_t slot = 0; slot < pass->count; slot++) {
        struct pmu_event *event = &m->events[pass->slots[slot].event];
        struct series *series = &m->series[pass->slots[slot].event];

        if (pass->slots[slot].companion)
            continue;
        if (round->not_counted)
            snprintf(event->reason, sizeof event->reason, "%s", round->not_counted);
        series->values[number] = round->counts[slot] * event->scale;
        series->cycles[number] = counted_cycles(m, pass, round);
        series->counter = pass->slots[slot].counter;
    }
}

static void derive(struct measurement *m, size_t number)
{
    for (size_t i = 0; i < m->event_count; i++)
        m->scratch[i] = m->events[i].reason[0] ? MISSING : m->series[i].values[number];
    pmu_derive(m->pmu, m->events, m->event_count, m->scratch);
    for (size_t i = 0; i < m->event_count; i++)
        m->series[i].values[number] = m->scratch[i];
}

/* Passes take turns, so that a drift in time touches all events alike. */
static bool take_round(struct measurement *m)
{
    size_t number = m->entries / m->pass_count, pass = m->entries % m->pass_count;
    struct round round;

    if (!entry_round(m, &m->subject, &m->passes[pass], &round, &m->ending))
        return false;
    keep_counts(m, &m->passes[pass], &round, number);
    readings_keep(m, &m->passes[pass], &round);
    if (pass == m->time_pass) {
        m->ticks[number] = round.ticks;
        m->estimates[number] = round.estimate;
        m->wide_typical[number] = round.wide_typical;
        m->wide_fastest[number] = round.wide_fastest;
        m->chains_disagree += round.chains_disagree;
        m->clustered += round.clustered;
    }
    if (pass == m->pass_count - 1)
        derive(m, number);
    return m->entries + 1 < m->rounds * m->pass_count;
}

static bool give_up_comparing(struct measurement *m, const struct subject *subject,
                              const struct ending *ending)
{
    return error_set(&m->versus.problem, "%s did not run: %s", subject->kernel->name,
                     ending->reason);
}

/* After the other kernel's pilot come blocks of ABBA or BAAB, which cancel a steady drift. */
static bool compare(struct measurement *m)
{
    struct subject *other = &m->versus.subject;
    const struct pmu_pass *pass = &m->passes[m->time_pass];
    struct ending ending;
    struct round round;

    if (!other->kernel)
        return false;
    if (m->entries == 0)
        return kernel_can_run(other->kernel, &m->pmu->cpu, m->machine->ring0, &m->versus.problem) &&
               (entry_pilot(m, other, &ending) || give_up_comparing(m, other, &ending));

    size_t block = (m->entries - 1) / 4, place = (m->entries - 1) % 4;
    if (place == 0) {
        m->versus.other_first = next_random(&m->versus.random) & 1;
        m->versus.costs[0] = m->versus.costs[1] = 0;
    }
    bool is_other = (place == 0 || place == 3) == m->versus.other_first;
    if (!entry_round(m, is_other ? other : &m->subject, pass, &round, &ending))
        return give_up_comparing(m, is_other ? other : &m->subject, &ending);

    m->versus.costs[is_other] += events_counted(m, "cycles") ? counted_cycles(m, pass, &round)
                                 : m->estimating             ? round.estimate
                                                             : round.ticks;
    if (place == 3)
        m->versus.ratios[block] = m->versus.costs[0] / m->versus.costs[1];
    return m->entries < 4 * (size_t)m->rounds;
}

static bool profile(struct measurement *m)
{
    if (job_number(m->what->job, KEY_PROFILE, 0) != PROFILE_NO)
        entry_profile(m);
    return false;
}

static void make_entry(struct measurement *m)
{
    static bool (*const phases[])(struct measurement *) = {pilot, step, take_round, compare,
                                                           profile};

    if (phases[m->phase](m)) {
        m->entries++;
    } else {
        m->entries = 0;
        m->phase = m->ending.status == STATUS_OK ? m->phase + 1 : PHASE_DONE;
    }
}

/* A core that has just woken, or been given a new frequency, takes a while to reach it. */
static void wait_for_steady_clock(void)
{
    uint64_t last = 0;

    for (int steady = 0, tries = 0; steady < 4 && tries < 400; tries++) {
        uint64_t ticks = bc_time_chain(CHAIN_MULTIPLY, 500);

        steady = ticks * 100 > last * 99 && ticks * 99 < last * 100 ? steady + 1 : 0;
        last = ticks;
    }
}

static void add_sensors(struct pmu_sensors *sum, const struct pmu_sensors *before,
                        struct pmu_sensors after)
{
    after.has_activity &= before->has_activity;
    after.aperf += sum->aperf - before->aperf;
    after.mperf += sum->mperf - before->mperf;
    after.throttled |= sum->throttled || before->throttled;
    *sum = after;
}

static void work_on_core(void *argument)
{
    struct measurement *m = argument;
    const struct job *job = m->what->job;
    uint64_t end = read_ticks() + m->machine->clock.tsc_hz * WINDOW_SECONDS;
    struct pmu_sensors before, after;
    struct pmu_cpu here;
    struct pmu_undo undo = {.count = 0};

    pmu_identify(&port_hw, &here);
    m->apic_id = here.apic_id;
    m->control_count = pmu_apply_controls(&port_hw, m->pmu, job_number(job, KEY_PREFETCH, 0),
                                          job_number(job, KEY_FREQUENCY, 0), m->controls, &undo);
    if (!m->pmu->cpu.emulated)
        wait_for_steady_clock();
    pmu_read_sensors(&port_hw, m->pmu, &before);
    do
        make_entry(m);
    while (m->phase != PHASE_DONE && read_ticks() < end);
    if (m->phase == PHASE_DONE)
        selftest_judge(m);
    pmu_read_sensors(&port_hw, m->pmu, &after);
    add_sensors(&m->sensors, &before, after);
    pmu_restore(&port_hw, &undo);
}

bool measurement_advance(struct measurement *m)
{
    uint64_t started = read_ticks();

    if (m->phase == PHASE_DONE)
        return false;
    const char *problem = port_on_core(m->what->cpu, work_on_core, m);
    if (problem)
        finish(m, STATUS_FAILED, problem);
    m->seconds += (double)(read_ticks() - started) / (double)m->machine->clock.tsc_hz;
    return m->phase != PHASE_DONE;
}
