/* Which sample comes next, for each task. `turn` counts the samples of this entry so far.
 * Every thread decides for itself, from values that they have agreed on, so all decide alike. */
#include "engine/inside/schedule.h"

#include "engine/base/ticks.h"
#include "engine/common/chains.h"
#include "engine/inside/allocation_pass.h"
#include "engine/inside/chunks.h"
#include "engine/inside/freezing.h"
#include "engine/inside/meeting.h"
#include "engine/inside/self.h"
#include "engine/inside/trace.h"
#include "engine/port/chain.h"

#define PILOT_TRIES 3 /* At each length; the fastest is believed. */

PER_THREAD bool bc_hit_by_smi, bc_hit_by_nmi;

static const struct order *const order = &bc_mailbox.order;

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
    static PER_THREAD uint64_t fastest;
    bool is_snippet = order->kernel->snippet != NULL;

    if (turn == 0) {
        bc_self.report->pilot.iterations =
            order->sampling.iterations ? order->sampling.iterations : 1;
    } else {
        uint64_t ticks = bc_meet(MEET_TO_SAMPLE, last->ticks);

        fastest = turn % PILOT_TRIES == 1 || ticks < fastest ? ticks : fastest;
        bc_self.report->pilot.ticks = is_snippet ? fastest / 2 : fastest;
        if (turn == 1)
            bc_self.report->pilot.first_ticks = bc_self.report->pilot.ticks;
        /* A slow first iteration may be the only slow one. */
        if (fastest > (turn == 1 ? order->pilot.slow_first_ticks : order->pilot.slow_ticks))
            return false;
    }
    if (turn > 0 && turn % PILOT_TRIES == 0) {
        if (order->sampling.iterations ||
            bc_self.report->pilot.ticks >= order->pilot.sample_ticks / 2 ||
            bc_self.report->pilot.iterations >= 1 << 24)
            return false;
        bc_self.report->pilot.iterations *= 4;
    }
    *next = (struct sample){.iterations = bc_self.report->pilot.iterations, .longer = is_snippet};
    return true;
}

/* The count of a first call is a difference too: of that call, and of an empty sample. */
static bool next_for_first_call(unsigned turn, struct sample *next)
{
    *next = (struct sample){.iterations = 1,
                            .empty = turn == 0 && !order->sampling.longer,
                            .stepped = turn == 0 && bc_self.thread == 0};
    return turn < (order->sampling.longer ? 1 : 2);
}

/* One iteration runs first, uncounted, so that whatever a kernel does only once stays out. */
static bool next_for_stepping(unsigned turn, struct sample *next)
{
    if (turn > order->sampling.samples ||
        bc_meet(MEET_TO_SAMPLE, bc_self.report->counting.out_of_steps)) {
        if (!order->counting.plugin_flags && bc_self.thread == 0)
            bc_finish_stepping();
        return false;
    }
    *next = (struct sample){.iterations = turn > 0 ? order->sampling.iterations : 1,
                            .longer = order->sampling.longer,
                            .stepped = turn > 0 && bc_self.thread == 0};
    return true;
}

/* Timing a chain leaves a gap between two samples, in which a kernel can lose its place in the
 * caches. So the multiply chain is timed after the shorter sample of a pair, and the two add
 * chains, which together take as long, after the longer one. Both samples then follow an equal gap,
 * and its effect cancels in their difference. */
static void time_chains(struct pair *pair, bool after_longer)
{
    for (enum chain chain = 0; chain < CHAIN_COUNT; chain++)
        if ((chain == CHAIN_MULTIPLY) != after_longer)
            bc_time_both_lengths(chain, pair->chains[chain]);
}

/* Returns false, as there is no next sample. */
static bool end_with_chains(bool wanted)
{
    for (unsigned i = 0; wanted && i < 2 * bc_self.report->samples; i++)
        time_chains(&bc_self.pairs[i / 2], i % 2);
    return false;
}

/* A pair with a sample that was hit is taken again, but not for ever. */
static bool next_for_round(unsigned turn, const struct reading *last, struct sample *next)
{
    static PER_THREAD bool pair_was_hit;
    struct pair *pair = &bc_self.pairs[bc_self.report->samples];
    bool is_kept = turn > 2 * order->sampling.warm_ups;

    if (is_kept) {
        pair->readings[(turn - 1) % 2] = *last;
        bc_self.report->dropped_smi += bc_hit_by_smi;
        bc_self.report->dropped_nmi += bc_hit_by_nmi && !bc_hit_by_smi;
        pair_was_hit |= bc_hit_by_smi || bc_hit_by_nmi;
    }
    if (turn > 0 && order->sampling.chains == CHAINS_BETWEEN)
        time_chains(pair, turn % 2 == 0);
    if (turn > 0 && turn % 2 == 0) {
        bc_self.report->samples += is_kept && !pair_was_hit;
        pair_was_hit = false;
        if (bc_self.report->samples >= order->sampling.samples ||
            turn / 2 > order->sampling.warm_ups + 2 * order->sampling.samples)
            return end_with_chains(order->sampling.chains == CHAINS_AFTER);
    }
    *next = half(order->sampling.iterations, order->sampling.paired, turn % 2);
    return true;
}

/* Takes all the shorter samples and then all the longer, so that each length has the caches to
 * itself. */
static bool next_in_blocks(unsigned turn, const struct reading *last, struct sample *next)
{
    static PER_THREAD unsigned runs, kept[2];
    static PER_THREAD bool longer;
    const struct bc_snippet_ *snippet = order->kernel->snippet;

    if (turn > order->sampling.first_runs && ++runs > order->sampling.warm_ups) {
        bc_self.pairs[kept[longer]].readings[longer] = *last;
        bc_self.report->dropped_smi += bc_hit_by_smi;
        bc_self.report->dropped_nmi += bc_hit_by_nmi && !bc_hit_by_smi;
        kept[longer] += !bc_hit_by_smi && !bc_hit_by_nmi;
    }
    if (kept[longer] == order->sampling.samples ||
        runs > order->sampling.warm_ups + 2 * order->sampling.samples) {
        if (longer) {
            bc_self.report->samples = kept[0] < kept[1] ? kept[0] : kept[1];
            return end_with_chains(order->sampling.chains != NO_CHAINS);
        }
        longer = true;
        runs = 0;
    }
    bool shorter_is_empty = !order->sampling.paired || (snippet && snippet->shorter_copies == 0);
    *next = half(order->sampling.iterations, order->sampling.paired,
                 turn < order->sampling.first_runs ? shorter_is_empty : longer);
    return true;
}

static bool next_for_profile(unsigned turn, struct sample *next)
{
    static PER_THREAD uint64_t started;

    if (turn == 0)
        started = read_ticks();
    *next = (struct sample){.iterations = order->sampling.iterations, .longer = true};
    if (turn == 0 || order->sampling.first_call)
        return turn == 0;
    return turn * order->sampling.iterations < order->profile.least_iterations ||
           bc_meet(MEET_TO_SAMPLE, read_ticks() - started) < order->profile.ticks;
}

/* A sample that was hit on one thread is dropped on all. */
static void share_hits(void)
{
    uint64_t worst = bc_meet(MEET_TO_SAMPLE, bc_hit_by_smi ? 2 : bc_hit_by_nmi);

    bc_hit_by_smi = worst == 2;
    bc_hit_by_nmi = worst == 1;
}

bool bc_schedule(const struct reading *last, struct sample *next)
{
    static PER_THREAD uint64_t warm_ups, turn;

    if (warm_ups < order->sampling.warm_up.samples) {
        warm_ups++;
        *next = (struct sample){.iterations = order->sampling.warm_up.iterations, .warms_up = true};
        return true;
    }
    switch (order->task) {
    case TASK_PILOT:
        return next_for_pilot(turn++, last, next);
    case TASK_STEP:
        return (order->sampling.first_call ? next_for_first_call : next_for_stepping)(turn++, next);
    case TASK_CHUNKS:
        share_hits();
        return bc_next_in_chunks(turn++, last, next);
    case TASK_FREEZE:
        *next = (struct sample){.iterations = order->sampling.iterations,
                                .longer = order->sampling.longer};
        return bc_prepare_freeze(turn++);
    case TASK_PROFILE:
        return next_for_profile(turn++, next);
    case TASK_ALLOCATIONS:
        return bc_next_for_allocations(turn++, next);
    default:
        share_hits();
        return (order->sampling.in_blocks ? next_in_blocks : next_for_round)(turn++, last, next);
    }
}
