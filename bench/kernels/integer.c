/* Latency and throughput of instructions on general registers. */
#include "instruction.h"

#define SEED UINT64_C(0x0123456789abcdef)
#define TOUR BC_GROUP("tour")
#define REST BC_NEEDS("")

#define ROW(name, about, sets, text, constant, model, group) \
    INSTRUCTION(name, about, sets, uint64_t, "r", "", text, SEED, constant, model, group)

/* clang-format off */
/*  name        what it is             needs     assembly                 k   in C */
ROW(add,        "add r64, r64",        "sse2",   "add " K "," X,          7,  x + k,                 TOUR);
ROW(add_imm,    "add r64, imm8",       "sse2",   "add $7," X,             7,  x + k,                 REST);
ROW(inc,        "inc r64",             "sse2",   "inc " X,                1,  x + k,                 REST);
ROW(shl,        "shl r64, imm8",       "sse2",   "shl $3," X,             3,  x << k,                REST);
ROW(rol,        "rol r64, imm8",       "sse2",   "rol $3," X,             3,  x << k | x >> (64 - k), REST);
ROW(imul,       "imul r64, r64",       "sse2",   "imul " K "," X,         7,  x * k,                 TOUR);
ROW(popcnt,     "popcnt r64, r64",     "popcnt", "popcnt " X "," X,       0,  _mm_popcnt_u64(x),     REST);
ROW(lzcnt,      "lzcnt r64, r64",      "lzcnt",  "lzcnt " X "," X,        0,  _lzcnt_u64(x),         REST);
ROW(tzcnt,      "tzcnt r64, r64",      "bmi",    "tzcnt " X "," X,        0,  _tzcnt_u64(x),         REST);
ROW(bsf,        "bsf r64, r64",        "sse2",   "bsf " X "," X,          0,  x ? __builtin_ctzll(x) : 0, REST);
ROW(bswap,      "bswap r64",           "sse2",   "bswap " X,              0,  __builtin_bswap64(x),  REST);
ROW(pdep,       "pdep r64, r64, r64",  "bmi2",   "pdep " K "," X "," X,   0xf0f0ff, _pdep_u64(x, k), REST);
ROW(shlx,       "shlx r64, r64, r64",  "bmi2",   "shlx " K "," X "," X,   3,  x << k,                REST);
ROW(lea,        "lea r64, [b + i]",    "sse2",   "lea (" X "," K ")," X,  7,  x + k,                 REST);
ROW(lea_scaled, "lea r64, [b + i * 8 + disp8]", "sse2", "lea 5(" X "," K ",8)," X, 7, x + k * 8 + 5, REST);
/* clang-format on */

/* The loop leaves the carry undefined. Within an iteration it links all twelve chains. */
INSTRUCTION(adc, "adc r64, r64", "sse2", uint64_t, "r", "clc\n", "adc " K "," X, SEED, 7, x + k,
            REST);

/* Each cell points to the next. Their number shares no factor with the copies in an iteration. */
typedef const struct cell {
    const struct cell *next;
} * link;
static const struct cell cells[7] = {{cells + 1}, {cells + 2}, {cells + 3}, {cells + 4},
                                     {cells + 5}, {cells + 6}, {cells}};

/* clang-format off */
#define LOADS "mov r64, [r64] that hit the L1 cache"
LATENCY(load,    LOADS, "sse2", link, "r", "", "mov (" X ")," X, cells, NULL,  x->next, TOUR)
THROUGHPUT(load, LOADS, "sse2", link, "r", "", "mov (" K ")," X, NULL,  cells, k->next, REST)
/* clang-format on */
