/* Which sample comes next, for each task. `turn` counts the samples of this entry so far. */
#include "engine/inside/schedule.h"

#include "engine/base/ticks.h"
#include "engine/inside/chains.h"
#include "engine/inside/freezing.h"
#include "engine/inside/trace.h"
#include "engine/port/chain.h"

#define PILOT_TRIES 3 /* At each length; the fastest is believed. */

bool bc_hit_by_smi, bc_hit_by_nmi;

static const struct order *const order = &bc_mailbox.order;
static struct report *const report = &bc_mailbox.report;

/* Describes the shorter or the longer sample of a pair. They differ by `iterations`. */
static struct sample half(uint64_t iterations, bool paired, bool longer)
{
    bool doubles = paired && longer && !order->kernel->snippet;

    return (struct sample){.iterations = doubles ? 2 * iterations : iterations,
                           .longer = longer,
                           .empty = !paired && !longer};
}

/* Goes to four times the iterations until a sample is long enough to scale from. A snippet's longer
 * form is timed, since its shorter one may be empty. */
static bool next_for_pilot(unsigned turn, const struct reading *last, struct sample *next)
{
    static uint64_t fastest;
    bool is_snippet = order->kernel->snippet != NULL;

    if (turn == 0) {
        report->iterations = order->iterations ? order->iterations : 1;
    } else {
        fastest = turn % PILOT_TRIES == 1 || last->ticks < fastest ? last->ticks : fastest;
        report->ticks = is_snippet ? fastest / 2 : fastest;
        if (fastest > order->slow_ticks)
            return false;
    }
    if (turn > 0 && turn % PILOT_TRIES == 0) {
        if (order->iterations || report->ticks >= order->sample_ticks / 2 ||
            report->iterations >= 1 << 24)
            return false;
        report->iterations *= 4;
    }
    *next = (struct sample){.iterations = report->iterations, .longer = is_snippet};
    return true;
}

/* One iteration runs first, uncounted, so that whatever a kernel does only once stays out. */
static bool next_for_stepping(unsigned turn, struct sample *next)
{
    if (turn > order->samples || report->out_of_steps) {
        if (!order->plugin_flags)
            bc_finish_stepping();
        return false;
    }
    *next = (struct sample){.iterations = turn > 0 ? order->iterations : 1,
                            .longer = order->longer,
                            .stepped = turn > 0};
    return true;
}

/* Timing a chain leaves a gap between two samples, in which a kernel can lose its place in the
 * caches. So the multiply chain is timed after the shorter sample of a pair, and the two add
 * chains, which together take as long, after the longer one. Both samples then follow an equal gap,
 * and its effect cancels in their difference. */
static void time_chains(struct pair *pair, bool after_longer)
{
    for (enum chain chain = 0; chain < CHAIN_COUNT; chain++) {
        if ((chain == CHAIN_MULTIPLY) == after_longer)
            continue;
        bc_time_chain(chain, 1); /* A long sample may have evicted its code. */
        pair->chains[chain][0] = bc_time_chain(chain, CHAIN_SHORTER);
        pair->chains[chain][1] = bc_time_chain(chain, CHAIN_SHORTER + CHAIN_EXTRA(chain));
    }
}

/* A pair with a sample that was hit is taken again, but not for ever. */
static bool next_for_round(unsigned turn, const struct reading *last, struct sample *next)
{
    static bool pair_was_hit;
    struct pair *pair = &bc_mailbox.pairs[report->samples];
    bool is_kept = turn > 2 * order->warm_ups;

    if (is_kept) {
        pair->readings[(turn - 1) % 2] = *last;
        report->dropped_smi += bc_hit_by_smi;
        report->dropped_nmi += bc_hit_by_nmi && !bc_hit_by_smi;
        pair_was_hit |= bc_hit_by_smi || bc_hit_by_nmi;
    }
    if (turn > 0 && order->reference)
        time_chains(pair, turn % 2 == 0);
    if (turn > 0 && turn % 2 == 0) {
        report->samples += is_kept && !pair_was_hit;
        pair_was_hit = false;
        if (report->samples >= order->samples || turn / 2 > order->warm_ups + 2 * order->samples)
            return false;
    }
    *next = half(order->iterations, order->paired, turn % 2);
    return true;
}

/* Takes all the shorter samples and then all the longer, so that each length has the caches to
 * itself. */
static bool next_in_blocks(unsigned turn, const struct reading *last, struct sample *next)
{
    static unsigned runs, kept[2];
    static bool longer;
    const struct bc_snippet_ *snippet = order->kernel->snippet;

    if (turn > order->first_runs && ++runs > order->warm_ups) {
        bc_mailbox.pairs[kept[longer]].readings[longer] = *last;
        report->dropped_smi += bc_hit_by_smi;
        report->dropped_nmi += bc_hit_by_nmi && !bc_hit_by_smi;
        kept[longer] += !bc_hit_by_smi && !bc_hit_by_nmi;
    }
    if (kept[longer] == order->samples || runs > order->warm_ups + 2 * order->samples) {
        if (longer) {
            report->samples = kept[0] < kept[1] ? kept[0] : kept[1];
            for (unsigned i = 0; order->reference && i < 2 * report->samples; i++)
                time_chains(&bc_mailbox.pairs[i / 2], i % 2);
            return false;
        }
        longer = true;
        runs = 0;
    }
    bool shorter_is_empty = !order->paired || (snippet && snippet->shorter_copies == 0);
    *next = half(order->iterations, order->paired,
                 turn < order->first_runs ? shorter_is_empty : longer);
    return true;
}

static bool next_for_profile(unsigned turn, struct sample *next)
{
    static uint64_t started;

    if (turn == 0)
        started = read_ticks();
    *next = (struct sample){.iterations = order->iterations, .longer = true};
    return turn == 0 || read_ticks() - started < order->sample_ticks;
}

bool bc_schedule(const struct reading *last, struct sample *next)
{
    static unsigned turn;

    switch (order->task) {
    case TASK_PILOT:
        return next_for_pilot(turn++, last, next);
    case TASK_STEP:
        return next_for_stepping(turn++, next);
    case TASK_FREEZE:
        *next = (struct sample){.iterations = order->iterations, .longer = order->longer};
        return bc_prepare_freeze(turn++);
    case TASK_PROFILE:
        return next_for_profile(turn++, next);
    default:
        return (order->in_blocks ? next_in_blocks : next_for_round)(turn++, last, next);
    }
}
