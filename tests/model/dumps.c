/* Making the model from a file: a dump from `cpuid -r`, or the image's bug report, which has the
 * same lines and adds the values of MSRs. */
#include "state.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the hexadecimal numbers of a line, and returns how many there are. */
static size_t scan(char *line, uint64_t *numbers, size_t most)
{
    size_t count = 0;

    while (count < most && (line = strstr(line, "0x")))
        numbers[count++] = strtoull(line, &line, 16);
    return count;
}

static void load_line(struct model *model, char *line)
{
    uint64_t n[6] = {0};
    size_t count = scan(line, n, COUNT_OF(n));

    if (strncmp(line, "   msr ", 7) == 0) {
        assert(model->reported_count < COUNT_OF(model->reported));
        model->reported[model->reported_count++] =
            (struct reported_msr){(uint32_t)n[0], count == 1, n[1]};
    } else if (count == 6 && strstr(line, ": eax=") && (has_subleaves((uint32_t)n[0]) || !n[1])) {
        store_leaf(
            model, (uint32_t)n[0], (uint32_t)n[1],
            (struct pmu_cpuid){(uint32_t)n[2], (uint32_t)n[3], (uint32_t)n[4], (uint32_t)n[5]});
    }
}

bool load_dump(struct model *model, const char *source)
{
    const char *mark = strrchr(source, '#');
    unsigned long wanted = mark ? strtoul(mark + 1, NULL, 10) : 0, cpu = 0;
    char line[4096];

    (void)snprintf(line, sizeof line, "%.*s", (int)(mark ? mark - source : 4000), source);
    FILE *file = fopen(line, "r");
    if (!file)
        return false;
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, "CPU ", 4) == 0)
            cpu = strtoul(line + 4, NULL, 10);
        else if (cpu == wanted)
            load_line(model, line);
    }
    return fclose(file) == 0 && model->leaf_count > 0;
}

static void lack(struct model *model, uint32_t msr)
{
    for (unsigned i = 0; i < model->plain_count; i++)
        if (model->plain[i].msr == msr)
            model->plain[i] = model->plain[--model->plain_count];
}

/* Where the report and the model's own idea of this processor differ, the report wins. */
void apply_reported_msrs(struct model *model)
{
    for (const struct reported_msr *at = model->reported;
         at < model->reported + model->reported_count; at++) {
        if (is_counter_msr(at->msr) && at->faults)
            model_break_msr(model, at->msr, MODEL_MSR_FAULTS);
        else if (is_counter_msr(at->msr))
            write_counter_msr(model, at->msr, at->value, HARDWARE);
        else if (at->faults)
            lack(model, at->msr);
        else if (!write_plain_msr(model, at->msr, at->value, HARDWARE))
            have(model, true, at->msr, at->value, 0);
    }
}
