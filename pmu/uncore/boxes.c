/* Programs the boxes, adds up their counters, and distrusts any that misbehaves. */
#include "pmu/uncore/boxes.h"

#include <string.h>

#include "pmu/base/bits.h"

#define SPARE_LINES 4096 /* A counter may move in steps. */

static void refuse_kind(struct pmu_meter *meter, const struct pmu_box_kind *kind,
                        const char *reason)
{
    for (unsigned row = 0; row < kind->row_count; row++)
        pmu_meter_refuse(meter, kind->rows[row].event, reason);
}

static bool is_trusted(const struct pmu_meter *meter, const struct pmu_box_kind *kind)
{
    for (unsigned row = 0; row < kind->row_count; row++)
        if (!meter->events[kind->rows[row].event].reason[0])
            return true;
    return false;
}

static pmu_register select_register(const struct pmu_box *box, unsigned index)
{
    return box->select + (uint64_t)index * box->select_step;
}

/* Where there is no enable bit, any event in a select is being counted. */
static bool is_in_use(const struct pmu_hw *hw, const struct pmu_box *box)
{
    uint64_t enable = (uint32_t)box->kind->select_bits, select;

    for (unsigned i = 0; i < box->counters; i++)
        if (pmu_read(hw, select_register(box, i), &select) && select & (enable ? enable : 0xff))
            return true;
    return false;
}

/* Intel's boxes are cleared through their control register, before use and after it. AMD's counts
 * are zeroed one by one, since some stick at their limit and do not wrap. */
static bool program(struct pmu_boxes *boxes, const struct pmu_box *box)
{
    const struct pmu_box_kind *kind = box->kind;
    const struct pmu_hw *hw = boxes->hw;

    if (box->control &&
        !(pmu_on_undo(&boxes->undo, box->control, kind->reset) &&
          pmu_write(hw, box->control, kind->reset) && pmu_write(hw, box->control, 0)))
        return false;
    for (unsigned row = 0; row < kind->row_count; row++) {
        pmu_register select = select_register(box, row);
        uint64_t value = kind->rows[row].code | kind->select_bits;

        if (box->control
                ? !pmu_write(hw, select, value)
                : !pmu_change(hw, &boxes->undo, box_count_register(box, row), UINT64_MAX, 0) ||
                      !pmu_change(hw, &boxes->undo, select, UINT64_MAX, value))
            return false;
    }
    return true;
}

static void start(struct pmu_meter *meter, unsigned turn)
{
    struct pmu_boxes *boxes = (struct pmu_boxes *)meter;

    boxes->has_read = false;
    for (unsigned i = 0; i < boxes->list.count; i++) {
        const struct pmu_box *box = &boxes->list.boxes[i];

        boxes->is_running[i] = false;
        if (box->kind->turn != turn || !is_trusted(meter, box->kind))
            continue;
        if (box->select && is_in_use(boxes->hw, box))
            refuse_kind(meter, box->kind, "firmware is using its counters");
        else if (box->select && !program(boxes, box))
            refuse_kind(meter, box->kind, "its counters refused to be programmed");
        else
            boxes->is_running[i] = true;
    }
}

/* In configuration space a count has two halves, and the lower may carry between the two reads. */
static bool read_count(const struct pmu_hw *hw, pmu_register name, uint64_t *count)
{
    uint64_t high, again;

    if (register_space(name) != PMU_PCI)
        return pmu_read(hw, name, count);
    if (!pmu_read(hw, name + 4, &high) || !hw->read_device(hw, name, count) ||
        !pmu_read(hw, name + 4, &again) || (again != high && !hw->read_device(hw, name, count)))
        return false;
    *count |= again << 32;
    return true;
}

static void read_counter(struct pmu_boxes *boxes, unsigned index, unsigned row)
{
    const struct pmu_box *box = &boxes->list.boxes[index];
    const struct pmu_box_kind *kind = box->kind;
    enum pmu_uncore_event event = kind->rows[row].event;
    uint64_t count;

    if (!read_count(boxes->hw, box_count_register(box, row), &count)) {
        pmu_meter_refuse(&boxes->meter, event, "one of its counters reads as all ones");
        return;
    }
    uint64_t lines = boxes->has_read ? (count - boxes->last[index][row]) & low_bits(kind->bits) : 0;
    uint64_t microseconds =
        (boxes->hw->read_tsc(boxes->hw) - boxes->read_at) / (boxes->tsc_hz / 1000000 + 1) + 1;
    boxes->last[index][row] = count;
    if (lines > SPARE_LINES &&
        (lines - SPARE_LINES) / microseconds > kind->most_per_second / 1000000)
        pmu_meter_refuse(&boxes->meter, event, "one of its counters moves impossibly fast");
    pmu_meter_add(boxes->meter.totals, event, lines);
}

static void read_all(struct pmu_meter *meter)
{
    struct pmu_boxes *boxes = (struct pmu_boxes *)meter;
    uint64_t now = boxes->hw->read_tsc(boxes->hw);

    for (unsigned i = 0; i < boxes->list.count; i++)
        for (unsigned row = 0; boxes->is_running[i] && row < boxes->list.boxes[i].kind->row_count;
             row++)
            read_counter(boxes, i, row);
    boxes->read_at = now;
    boxes->has_read = true;
}

static void stop(struct pmu_meter *meter)
{
    struct pmu_boxes *boxes = (struct pmu_boxes *)meter;

    pmu_restore(boxes->hw, &boxes->undo);
}

static void add_kind(struct pmu_boxes *boxes, const struct pmu_box_kind *kind)
{
    unsigned before = boxes->list.count;
    const char *if_none = pmu_locate_boxes(boxes->hw, kind, &boxes->list);

    if (boxes->list.overflowed)
        refuse_kind(&boxes->meter, kind, "this machine has more than 64 memory channels");
    if (boxes->list.count == before)
        refuse_kind(&boxes->meter, kind, if_none);
    for (unsigned i = before; i < boxes->list.count; i++)
        for (unsigned row = 0; row < kind->row_count; row++)
            pmu_meter_note(&boxes->meter, kind, kind->rows[row].event);
    for (enum pmu_uncore_event event = 0; kind->bits == 32 && event <= UNCORE_DRAM; event++)
        boxes->meter.events[event].longest_ticks =
            (uint64_t)((double)BIT(32) / (double)kind->most_per_second * (double)boxes->tsc_hz);
}

void pmu_open_boxes(const struct pmu_hw *hw, const struct pmu_cpu *cpu, uint64_t tsc_hz,
                    struct pmu_boxes *boxes)
{
    struct pmu_meter *meter = &boxes->meter;

    memset(boxes, 0, sizeof *boxes);
    *meter = (struct pmu_meter){.start = start, .read = read_all, .stop = stop};
    boxes->hw = hw;
    boxes->tsc_hz = tsc_hz;
    pmu_meter_begin(meter, cpu);
    for (const struct pmu_box_kind *const *kind = pmu_box_kinds(cpu); *kind; kind++)
        if (is_trusted(meter, *kind))
            add_kind(boxes, *kind);
    pmu_prove_meter(hw, meter, tsc_hz);
}
