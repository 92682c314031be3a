/* Running a long stretch of the loop in chunks, and keeping the readings of each. Empty samples are
 * spread among the chunks, to show what the readings themselves cost. */
#include "engine/inside/chunks.h"

#include "engine/base/macros.h"
#include "engine/common/chains.h"
#include "engine/inside/inside_port.h"
#include "engine/inside/meeting.h"
#include "engine/inside/self.h"

#define EMPTY_SAMPLES 15

static const struct order *const order = &bc_mailbox.order;
static struct chunks *const chunks = &bc_mailbox.chunks;

static void keep_empty_sample(const struct reading *reading)
{
    struct pair *pair = &bc_self.pairs[bc_self.report->samples++];

    pair->readings[0] = pair->readings[1] = *reading;
    for (enum chain chain = 0; order->sampling.chains != NO_CHAINS && chain < CHAIN_COUNT; chain++)
        bc_time_both_lengths(chain, pair->chains[chain]);
}

/* Few samples of a tenth of a second would escape every SMI, and one changes them little. */
static bool is_long(const struct reading *reading)
{
    return reading->ticks > order->tsc_hz / 10;
}

/* Since the last call. */
static bool timer_has_come(void)
{
    static PER_THREAD uint64_t timer;
    uint64_t before = timer;

    timer = bc_services->read_timer ? bc_services->read_timer() : 0;
    return before && timer != before;
}

static void add_to_chunk(const struct reading *reading, uint64_t effort, bool is_first)
{
    size_t at = bc_self.thread * chunks_per_thread(order->team.threads) + bc_self.report->chunks;
    uint64_t mask = is_first ? 0 : UINT64_MAX;

    chunks->ticks[at] = (chunks->ticks[at] & mask) + reading->ticks;
    chunks->dearest[at] = MAX(chunks->dearest[at] & mask, reading->ticks);
    chunks->efforts[at] = (chunks->efforts[at] & mask) + effort;
    chunks->waiting[at] = (chunks->waiting[at] & mask) + reading->waiting;
    chunks->started[at] = (chunks->started[at] & mask) + reading->started;
    chunks->was_hit[at] = (chunks->was_hit[at] && !is_first) ||
                          ((bc_hit_by_smi || bc_hit_by_nmi) && !is_long(reading));
    chunks->had_timer[at] = timer_has_come() || (chunks->had_timer[at] && !is_first);
    bc_self.report->chunk_reads = order->reads.pmc_count + order->reads.msr_count;
    for (unsigned i = 0; i < bc_self.report->chunk_reads; i++)
        chunks->counts[i][at] =
            (chunks->counts[i][at] & mask) + reading->after[i] - reading->before[i];
    bc_self.report->dropped_smi += bc_hit_by_smi;
    bc_self.report->dropped_nmi += bc_hit_by_nmi && !bc_hit_by_smi;
}

/* The dearest chunk is left out, as it may be a first iteration that is not like the others. */
static bool has_taken_too_long(void)
{
    static PER_THREAD uint64_t total, dearest;
    size_t at =
        bc_self.thread * chunks_per_thread(order->team.threads) + bc_self.report->chunks - 1;

    total += chunks->efforts[at];
    dearest = MAX(dearest, chunks->efforts[at]);
    return order->chunks.most_effort &&
           bc_meet(MEET_TO_SAMPLE, total - dearest) > order->chunks.most_effort;
}

/* The first empty samples all come before a lone chunk. */
static bool is_empty_sample_due(void)
{
    uint64_t wanted = MIN(EMPTY_SAMPLES, pairs_per_thread(order->team.threads));

    return (uint64_t)bc_self.report->samples * order->chunks.chunking.count <
           (bc_self.report->chunks + 1) * wanted;
}

bool bc_next_in_chunks(uint64_t turn, const struct reading *last, struct sample *next)
{
    static PER_THREAD uint64_t samples, last_end;
    struct report *report = bc_self.report;

    if (turn > 0 && next->empty) {
        keep_empty_sample(last);
    } else if (turn > 0) {
        add_to_chunk(last, last->end - last_end, samples == 0);
        if (++samples == order->chunks.chunking.samples) {
            samples = 0;
            if (++report->chunks == order->chunks.chunking.count)
                return false;
            if ((report->was_cut_short = has_taken_too_long()))
                return false;
        }
    }
    last_end = last ? last->end : 0;
    *next = (struct sample){.iterations = order->chunks.chunking.iterations,
                            .empty = is_empty_sample_due(),
                            .stepped = order->counting.plugin_flags != 0};
    return true;
}
