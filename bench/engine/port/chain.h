/* The reference chains: runs of dependent instructions whose latency is known. Timing one gives the
 * core's frequency where no counter does. inside/chains.S reads this header too. */
#ifndef ENGINE_PORT_CHAIN_H
#define ENGINE_PORT_CHAIN_H

#define CHAIN_CYCLES 192 /* One iteration of any chain takes this long, on a wide enough core. */

#ifndef __ASSEMBLER__
enum chain {
    CHAIN_MULTIPLY, /* The reference. */
    CHAIN_ADD,      /* It checks the reference. */
    CHAIN_WIDE,     /* Three chains of adds at once, which slow down if the core is shared. */
    CHAIN_COUNT,
};

/* When a round of pairs times them. A round of chunks that times them does so among its chunks. */
enum chain_timing {
    NO_CHAINS,
    CHAINS_BETWEEN, /* Beside each pair of samples, for an estimate of its cycles. */
    CHAINS_AFTER,   /* After the last pair, where they change no count, to see a shared core. */
};

/* Each chain is timed at two lengths, so that the cost of timing it cancels. The multiplies get as
 * many iterations in all as the other two together; time_chains() in schedule.c says why. */
#define CHAIN_SHORTER 4
#define CHAIN_EXTRA(chain) ((chain) == CHAIN_MULTIPLY ? 48 : 20)
#endif

#endif
