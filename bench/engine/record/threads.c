/* What a `result` line says of a case's threads: where each ran, and its own figures. */
#include "engine/record/threads.h"

#include "engine/base/error.h"
#include "engine/base/json_write.h"
#include "engine/base/memory.h"
#include "engine/catalog/cores.h"
#include "engine/measure/setup.h"
#include "engine/measure/thread_use.h"
#include "engine/record/metrics.h"

/* Leaves the thread's object open. */
static void open_thread(const struct setup *setup, unsigned thread, struct text *out)
{
    const struct core *core = &setup->cores->list[setup->team.cpus[thread]];

    json_open(out, NULL, '{');
    json_integer(out, "cpu", setup->team.cpus[thread]);
    json_integer(out, "apic_id", core->pmu.cpu.apic_id);
    json_optional(out, "kind", core->pmu.cpu.kind);
    json_integer(out, "core", core->place.core);
    json_integer(out, "cache_group", core->place.cache_group);
    json_integer(out, "package", core->place.package);
    if (core->node >= 0)
        json_integer(out, "node", core->node);
}

/* A thread's metrics are those of a case that has only its rounds, and no uncore events. */
static void write_metrics(const struct measurement *m, unsigned thread, struct text *out)
{
    struct measurement *alone = allocate(1, sizeof *alone);

    *alone = *m;
    alone->rounds = m->threads.each[thread];
    alone->threads = (struct thread_rounds){0};
    alone->traffic = (struct traffic){0};
    if (thread > 0) {
        alone->stepping.iterations = 0;
        error_set(&alone->stepping.problem, "without counters, only thread 0 is followed");
    }
    metrics_write(alone, out);
    release(alone);
}

void threads_write(const struct measurement *m, struct text *out)
{
    const struct setup *setup = &m->setup;
    bool has_figures = m->threads.each && m->outcome.ending.status == STATUS_OK;
    unsigned own = m->outcome.thread_use.started;

    if (has_figures || setup->threads > 1 || own > 0) {
        json_open(out, "threads", '[');
        for (unsigned thread = 0; thread < setup->threads; thread++) {
            open_thread(setup, thread, out);
            if (m->outcome.ending.status == STATUS_OK && m->threads.each)
                write_metrics(m, thread, out);
            json_close(out, '}');
        }
        json_close(out, ']');
    }
    if (has_figures)
        json_number(out, "started_apart_ns",
                    rounds_median(setup, m->threads.apart) * 1e9 /
                        (double)setup->machine->clock.tsc_hz);
    if (own == 0)
        return;
    json_open(out, "own_threads", '[');
    for (unsigned thread = setup->threads; thread < setup->threads + own; thread++) {
        open_thread(setup, thread, out);
        json_close(out, '}');
    }
    json_close(out, ']');
}

/* Threads that start a twentieth of a sample apart spend that much of it without contention. */
static bool started_far_apart(const struct measurement *m)
{
    double sample_ticks = m->subject.iteration_ticks * (double)m->subject.iterations;

    return m->threads.each && !m->setup.pmu->cpu.emulated &&
           rounds_median(&m->setup, m->threads.apart) > sample_ticks / 20;
}

void threads_warn(const struct measurement *m, struct text *warnings)
{
    const struct thread_use *use = &m->outcome.thread_use;
    struct error line;

    if (m->outcome.ending.status != STATUS_OK)
        return;
    if (use->left_running) {
        error_set(&line, "thread %u was still running when the kernel returned, and was stopped",
                  use->left_running);
        json_string(warnings, NULL, line.message);
    }
    if (use->lacked_a_core) {
        thread_use_word_lack(&m->setup.team, &line);
        json_string(warnings, NULL, line.message);
    }
    if (started_far_apart(m))
        json_string(warnings, NULL,
                    "the threads started far apart, or their time-stamp counters disagree");
}
