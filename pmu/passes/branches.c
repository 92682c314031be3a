/* Finds, proves, starts and decodes last branch records. */
#include "pmu/passes/branches.h"

#include "pmu/base/bits.h"
#include "pmu/base/msr_numbers.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/identity.h"
#include "pmu/cpu/leaf.h"

#define HAS_ARCHITECTURAL_RECORDS FEATURE(LEAF_7_EDX, 19)
#define ARCHITECTURAL_DEPTH 0x14cf
#define FREEZE_RECORDS BIT(11) /* In DEBUGCTL. It would stop the records at the first overflow. */
#define SATURATED 0xffff

#define PROOF_ITERATIONS 40
#define PROOF_RECORDS 4 /* Leaving the loop and stopping take several of the newest records. */
#define PROOF_LOOP_BYTES 64
#define PROOF_MOST_CYCLES 64 /* For a turn of four simple instructions. */

enum word { FROM, TO, INFO, WORDS };

struct pmu_branch_layout {
    const char *name;
    uint32_t first[WORDS], stride; /* Entry 0's MSRs, with 0 for none, and the step to the next. */
    uint32_t top;                  /* The MSR that indexes the newest entry; 0 if entry 0 is. */
    uint32_t filter;
    uint64_t everything; /* The value of `filter` that lets all branches pass. */
    uint32_t control;
    uint64_t enable;
    enum word mispredicted_in; /* Its bit 63. */
    enum word cycles_in;       /* WORDS if there are none. */
    unsigned cycles_shift;
    uint64_t cycles_valid;      /* A bit that must be set beside the cycles, or 0. */
    uint64_t retired, unusable; /* Bits of `to` that must be set, and clear, or 0. */
};

#define LEGACY \
    .stride = 1, .top = 0x1c9, .filter = 0x1c8, .control = INTEL_DEBUG_CONTROL, .enable = BIT(0)

static const struct pmu_branch_layout with_info = {"Intel's legacy records",
                                                   {0x680, 0x6c0, 0xdc0},
                                                   LEGACY,
                                                   .mispredicted_in = INFO,
                                                   .cycles_in = INFO};
static const struct pmu_branch_layout goldmont = {
    "Goldmont's records",    {0x680, 0x6c0},  LEGACY,
    .mispredicted_in = FROM, .cycles_in = TO, .cycles_shift = 48};
static const struct pmu_branch_layout architectural = {"Intel's architectural records",
                                                       {0x1500, 0x1600, 0x1200},
                                                       .stride = 1,
                                                       .filter = 0x14ce,
                                                       .everything = 0x7f0002,
                                                       .control = 0x14ce,
                                                       .enable = BIT(0),
                                                       .mispredicted_in = INFO,
                                                       .cycles_in = INFO,
                                                       .cycles_valid = BIT(60)};
/* Bit 61 marks an entry that erratum 1452 has spoilt. */
static const struct pmu_branch_layout amd = {
    "AMD's records",         {0xc0010300, 0xc0010301}, .stride = 2,
    .filter = 0xc000010e,    .control = 0xc000010f,    .enable = BIT(6),
    .mispredicted_in = FROM, .cycles_in = WORDS,       .retired = BIT(63),
    .unusable = BIT(61)};

static const char *find_amd(const struct pmu_hw *hw, struct pmu_branch_unit *unit)
{
    struct pmu_cpuid leaf = pmu_leaf(hw, 0x80000022, 0);

    unit->layout = &amd;
    unit->depth = field(leaf.ebx, 9, 4);
    return has_bit(leaf.eax, 1) ? NULL : "AMD's branch records begin with Zen 4";
}

/* The depth is left as it is, since a write to it would erase the records. */
static const char *find_architectural(const struct pmu_hw *hw, struct pmu_branch_unit *unit)
{
    struct pmu_cpuid leaf = pmu_leaf(hw, 0x1c, 0);
    uint64_t depth;

    if (field(leaf.ebx, 1, 0) != 3 || field(leaf.ecx, 1, 0) != 3)
        return "this core's branch records lack filters, cycles or mispredictions";
    if (!pmu_read(hw, ARCHITECTURAL_DEPTH, &depth))
        return "the branch records cannot be read";
    unit->layout = &architectural;
    unit->depth = field(depth, 7, 0);
    return NULL;
}

static const char *find_legacy(const struct pmu_hw *hw, const struct pmu_cpu *cpu,
                               struct pmu_branch_unit *unit)
{
    uint64_t capabilities = 0;

    if (cpu_has(cpu, HAS_PERF_CAPABILITIES) &&
        !pmu_read(hw, INTEL_PERF_CAPABILITIES, &capabilities))
        return "the format of the branch records cannot be read";
    unsigned format = field(capabilities, 5, 0);
    unit->layout = format == 6 ? &goldmont : &with_info;
    unit->depth = 32;
    if (format > 7 || (format < 5 && cpu->hypervisor))
        return "this core offers no branch records of a known format";
    return format >= 5 ? NULL : "Intel's branch records have cycles only from Skylake and Goldmont";
}

static const char *find(const struct pmu_hw *hw, const struct pmu *pmu,
                        struct pmu_branch_unit *unit)
{
    if (pmu->cpu.emulated)
        return "the emulator has no branch records";
    if (!pmu->proved)
        return "branch records need ring 0; boot the image to get them";
    if (cpu_has_amd_registers(&pmu->cpu))
        return find_amd(hw, unit);
    if (pmu->cpu.maker != PMU_INTEL)
        return "this maker's branch records are not known";
    return cpu_has(&pmu->cpu, HAS_ARCHITECTURAL_RECORDS) ? find_architectural(hw, unit)
                                                         : find_legacy(hw, &pmu->cpu, unit);
}

static unsigned words_per_entry(const struct pmu_branch_layout *layout)
{
    return layout->first[INFO] ? 3 : 2;
}

/* A copy of the stack holds the entries in order, and then the index of the newest. */
static void list_reads(struct pmu_branch_unit *unit)
{
    const struct pmu_branch_layout *layout = unit->layout;
    struct pmu_branch_reads *reads = &unit->reads;

    unit->name = layout->name;
    unit->has_cycles = layout->cycles_in != WORDS;
    unit->depth = unit->depth < PMU_MAX_BRANCHES ? unit->depth : PMU_MAX_BRANCHES;
    *reads = (struct pmu_branch_reads){.control = layout->control, .enable = layout->enable};
    for (unsigned entry = 0; entry < unit->depth; entry++)
        for (unsigned word = 0; word < words_per_entry(layout); word++)
            reads->msrs[reads->count++] = layout->first[word] + entry * layout->stride;
    if (layout->top)
        reads->msrs[reads->count++] = layout->top;
}

static bool copy_stack(const struct pmu_hw *hw, const struct pmu_branch_reads *reads,
                       uint64_t *copy)
{
    for (unsigned i = 0; i < reads->count; i++)
        if (!hw->read_msr(hw, reads->msrs[i], &copy[i]))
            return false;
    return true;
}

static uint64_t address_in(uint64_t word)
{
    return (uint64_t)((int64_t)(word << 16) >> 16);
}

static struct pmu_branch decode(const struct pmu_branch_layout *layout, const uint64_t *words)
{
    struct pmu_branch branch = {.from = address_in(words[FROM]),
                                .to = address_in(words[TO]),
                                .mispredicted = has_bit(words[layout->mispredicted_in], 63)};

    if (layout->cycles_in != WORDS) {
        branch.cycles = (uint16_t)(words[layout->cycles_in] >> layout->cycles_shift);
        branch.timed = branch.cycles != SATURATED &&
                       (words[layout->cycles_in] & layout->cycles_valid) == layout->cycles_valid;
    }
    return branch;
}

unsigned pmu_decode_branches(const struct pmu_branch_unit *unit, const uint64_t *copy,
                             struct pmu_branch branches[PMU_MAX_BRANCHES])
{
    const struct pmu_branch_layout *layout = unit->layout;
    uint64_t top = layout->top ? copy[unit->reads.count - 1] % unit->depth : 0;
    unsigned count = 0;

    for (unsigned age = 0; age < unit->depth; age++) {
        uint64_t entry = layout->top ? (top + unit->depth - age) % unit->depth : age;
        const uint64_t *words = copy + entry * words_per_entry(layout);

        if (words[FROM] == 0)
            break;
        if (words[TO] & layout->unusable)
            branches[count++] = (struct pmu_branch){0};
        else if ((words[TO] & layout->retired) == layout->retired)
            branches[count++] = decode(layout, words);
    }
    return count;
}

/* Looks for the known loop: one short backward branch, again and again, in few cycles each. */
static const char *judge(const struct pmu_branch_unit *unit, const uint64_t *copy)
{
    struct pmu_branch branches[PMU_MAX_BRANCHES];
    unsigned count = pmu_decode_branches(unit, copy, branches);
    unsigned turns = 0, mispredicted = 0, brief = 0, cycles = 0;

    for (unsigned i = 1; i < count; i++) {
        const struct pmu_branch *at = &branches[i], *next = &branches[i - 1];

        if (at->from != next->from || at->to != next->to ||
            at->from - at->to - 1 >= PROOF_LOOP_BYTES)
            continue;
        turns++;
        mispredicted += at->mispredicted;
        if (at->timed && at->cycles <= PROOF_MOST_CYCLES) {
            brief++;
            cycles += at->cycles;
        }
    }
    if (turns < PROOF_RECORDS)
        return "the branch records did not show a known loop";
    if (2 * mispredicted > turns)
        return "the branch records called most turns of a known loop mispredicted";
    if (unit->has_cycles && (2 * brief < turns || cycles == 0))
        return "the branch records gave a known loop impossible cycles";
    return NULL;
}

/* The stack is emptied first, so that what an earlier user left cannot pass for the loop. */
static const char *prove(const struct pmu_hw *hw, struct pmu_branch_unit *unit, uint64_t off)
{
    const struct pmu_branch_reads *reads = &unit->reads;
    uint64_t copy[PMU_MAX_BRANCH_MSRS] = {0};

    for (unsigned i = 0; i < reads->count; i++)
        if (!hw->write_msr(hw, reads->msrs[i], 0))
            return "the branch records cannot be cleared";
    if (!hw->write_msr(hw, reads->control, off | reads->enable))
        return "the branch records cannot be turned on";
    hw->spin(hw, PROOF_ITERATIONS);
    if (!hw->write_msr(hw, reads->control, off) || !copy_stack(hw, reads, copy))
        return "the branch records cannot be read";
    return judge(unit, copy);
}

static const char *start(const struct pmu_hw *hw, const struct pmu *pmu,
                         struct pmu_branch_unit *unit)
{
    const struct pmu_branch_layout *layout = unit->layout;
    uint64_t off;

    if (!pmu_change(hw, &unit->undo, layout->control, layout->enable, 0) ||
        !pmu_change_surely(hw, &unit->undo, layout->filter, UINT64_MAX, layout->everything) ||
        (pmu->cpu.maker == PMU_INTEL &&
         !pmu_change(hw, &unit->undo, INTEL_DEBUG_CONTROL, FREEZE_RECORDS, 0)) ||
        !pmu_read(hw, layout->control, &off))
        return "the branch records cannot be set up";

    const char *problem = prove(hw, unit, off);
    if (!problem)
        hw->write_msr(hw, layout->control, off | layout->enable);
    return problem;
}

const char *pmu_start_branches(const struct pmu_hw *hw, const struct pmu *pmu,
                               struct pmu_branch_unit *unit)
{
    const char *problem = find(hw, pmu, unit);
    uint64_t control;

    if (problem)
        return problem;
    list_reads(unit);
    if (pmu_read(hw, unit->reads.control, &control) && (control & unit->reads.enable))
        return "firmware or a debugger is using the branch records";
    if (!copy_stack(hw, &unit->reads, unit->found))
        return "the branch records cannot be read";
    unit->undo.count = 0;
    problem = start(hw, pmu, unit);
    if (problem)
        pmu_stop_branches(hw, unit);
    return problem;
}

void pmu_stop_branches(const struct pmu_hw *hw, struct pmu_branch_unit *unit)
{
    pmu_restore(hw, &unit->undo);
    for (unsigned i = 0; i < unit->reads.count; i++)
        hw->write_msr(hw, unit->reads.msrs[i], unit->found[i]);
}
