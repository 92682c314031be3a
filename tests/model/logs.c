/* What the model remembers for a test to judge: faults, broken rules and changed registers. */
#include "state.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void add_to_log(struct text *text, const char *format, ...)
{
    size_t used = strlen(text->lines);
    char line[160];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    text->count++;
    if (used + sizeof line < sizeof text->lines)
        (void)snprintf(text->lines + used, sizeof text->lines - used, "%s\n", line);
}

unsigned model_log_count(const struct model *model, enum model_log log)
{
    return model->logs[log].count;
}

const char *model_log_text(const struct model *model, enum model_log log)
{
    return model->logs[log].lines;
}

void model_clear_logs(struct model *model)
{
    memset(model->logs, 0, sizeof model->logs);
}

static void remember(struct model *model, uint32_t msr)
{
    assert(model->snapshot_count < COUNT_OF(model->snapshot));
    model->snapshot[model->snapshot_count++] = (struct saved_msr){msr, model_peek(model, msr)};
}

void model_snapshot(struct model *model)
{
    static const uint32_t shared[] = {MSR_FIXED_CTRL,   0x38e,      0x38f,
                                      MSR_PERF_METRICS, 0xc0000300, 0xc0000301};
    const uint32_t microcode = 0x8b; /* Scratch space: reading the revision means writing it. */

    model->snapshot_count = 0;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        remember(model, shared[i]);
    for (unsigned i = 0; i < COUNTER_SLOTS; i++) {
        if (!(model->is.counters & BIT(i)))
            continue;
        if (i < FIXED_BASE)
            remember(model, select_msr(model, i));
        if (!is_running(model, i))
            remember(model, count_msr(model, i));
    }
    for (unsigned i = 0; i < model->plain_count; i++)
        if (model->plain[i].writable && model->plain[i].msr != microcode)
            remember(model, model->plain[i].msr);
}

const char *model_changes(struct model *model)
{
    model->changes = (struct text){0};
    for (unsigned i = 0; i < model->snapshot_count; i++) {
        struct saved_msr before = model->snapshot[i];
        uint64_t now = model_peek(model, before.msr);

        if (now != before.value)
            add_to_log(&model->changes, "%#x: %#" PRIx64 " became %#" PRIx64, before.msr,
                       before.value, now);
    }
    return model->changes.lines;
}
