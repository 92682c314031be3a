/* The table of top-down formulas. events/topdown.c counts their terms and evaluates them. */
#include "pmu/cpu/topdown_formulas.h"

#include "pmu/cpu/select.h"

/* clang-format off */
#define RETIRING [SHARE_RETIRING]
#define BAD [SHARE_BAD_SPECULATION]
#define FRONTEND [SHARE_FRONTEND]
#define BACKEND [SHARE_BACKEND]
#define FOUR_WIDE(recovery_cycles)                                                                 \
    {4, {{CODE(0xc2, 2), {RETIRING = 1, BAD = -1}}, {CODE(0x0e, 1), {BAD = 1}},                    \
         {recovery_cycles, {BAD = 4}}, {CODE(0x9c, 1), {FRONTEND = 1}}}, SHARE_BACKEND}
#define ARCHITECTURAL                                                                              \
    {CODE(0xc2, 2), {RETIRING = 1}}, {CODE(0x9c, 1), {FRONTEND = 1}}, {CODE(0xa4, 2), {BACKEND = 1}}
#define ATOM(retiring)                                                                             \
    {retiring, {RETIRING = 1}}, {CODE(0x71, 0), {FRONTEND = 1}}, {CODE(0x74, 0), {BACKEND = 1}}
#define ZEN(width)                                                                                 \
    {width, {{CODE(0xc1, 0), {RETIRING = 1, BAD = -1}}, {CODE(0xaa, 7), {BAD = 1}},                \
             {CODE(0x1a0, 1), {FRONTEND = 1}}, {CODE(0x1a0, 0x1e), {BACKEND = 1}}}, PMU_SHARES}

const struct pmu_topdown
    pmu_sandy_bridge_topdown = FOUR_WIDE(CODE(0x0d, 3) | CMASK(1)),
    pmu_skylake_topdown = FOUR_WIDE(CODE(0x0d, 1)),
    pmu_sunny_cove_topdown = {0, {ARCHITECTURAL, {CODE(0x0d, 0x10), {FRONTEND = -1}},
                                  {CODE(0x0d, 1) | CMASK(1) | SELECT_EDGE, {BACKEND = 5}}},
                              SHARE_BAD_SPECULATION},
    pmu_golden_cove_topdown = {0, {ARCHITECTURAL, {CODE(0xad, 0x10), {FRONTEND = -1}}},
                               SHARE_BAD_SPECULATION},
    pmu_lion_cove_topdown = {0, {ARCHITECTURAL}, SHARE_BAD_SPECULATION},
    pmu_tremont_topdown = {4, {ATOM(CODE(0xc2, 0)), {CODE(0x73, 6), {BAD = 1}}}, PMU_SHARES},
    pmu_gracemont_topdown = {5, {ATOM(CODE(0xc2, 0))}, SHARE_BAD_SPECULATION},
    pmu_crestmont_topdown = {6, {ATOM(CODE(0x72, 0)), {CODE(0x73, 0), {BAD = 1}}}, PMU_SHARES},
    pmu_skymont_topdown = {8, {ARCHITECTURAL, {CODE(0x73, 0), {BAD = 1}}}, PMU_SHARES},
    pmu_zen4_topdown = ZEN(6),
    pmu_zen5_topdown = ZEN(8);
/* clang-format on */
