/* A run that the agent has started: the image's end of base/agent_protocol.h. */
#include "efi/store/agent.h"

#include <stdio.h>
#include <string.h>

#include "efi/base/agent_protocol.h"
#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/machine/processors.h"
#include "efi/stages/stages.h"
#include "efi/x86/cpu.h"
#include "engine/base/json_read.h"
#include "engine/base/macros.h"
#include "engine/base/memory.h"
#include "engine/files/archive.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/link.h"
#include "engine/record/past.h"
#include "engine/record/record.h"
#include "engine/run/digest.h"

/* Progress is noted after each round, which is seldom more entries than this. */
#define TIMEOUTS_OF_SILENCE 3

static const struct run *current_run;
static bool is_emulated;

/* Returns NULL if something else started the image. */
static struct agent_protocol *agent(void)
{
    static struct agent_protocol *found;
    static bool has_looked;

    if (!has_looked) {
        EFI_LOADED_IMAGE *image = find_protocol(own_image, (EFI_GUID)LOADED_IMAGE_PROTOCOL);

        has_looked = true;
        if (image && image->ParentHandle)
            found = find_protocol(image->ParentHandle, (EFI_GUID)AGENT_PROTOCOL_GUID);
    }
    return found;
}

bool agent_is_present(void)
{
    return agent() != NULL;
}

/* A store takes the longer the more translations its page has left, so the first stores are spread
 * out, to hit a different one each. */
static void rewrite(const char *start, const char *end)
{
    static const uint8_t order[] = {0, 4, 2, 6, 1, 5, 3, 7};
    volatile uint64_t *words = (uint64_t *)start;
    size_t count = (size_t)(end - start) / sizeof *words;

    for (size_t pass = 0; pass < COUNT_OF(order); pass++)
        for (size_t i = order[pass]; i < count; i += COUNT_OF(order))
            words[i] = words[i];
}

/* OVMF overwrites an image that has ended, a byte at a time, while the next job waits. QEMU is slow
 * at each store to a page until it has dropped its translations of that page's code. Storing whole
 * words gets there in less than half the time. */
static void drop_translations(void)
{
    EFI_TPL before = boot_services->RaiseTPL(TPL_HIGH_LEVEL);
    uint64_t cr0 = read_cr0();

    write_cr0(cr0 & ~CR0_WRITE_PROTECT);
    rewrite(archive_text(0), archive_text(bc_archive->bytes));
    rewrite(bc_text_start, bc_text_end);
    write_cr0(cr0);
    boot_services->RestoreTPL(before);
}

static void leave_agent(void)
{
    struct error error;

    if (stages_journal()->fault[0]) {
        error_set(&error, "internal fault: %s", stages_journal()->fault);
        record_error(OUTCOME_UNFINISHED, error.message);
    }
    agent()->uses_other_cores = processors_others_were_started();
    agent()->finish();
    if (is_emulated)
        drop_translations();
}

void agent_take_job(struct text *plan)
{
    firmware_on_leaving(leave_agent);
    if (agent()->revision >= 2)
        allocation_kept = &agent()->kept;
    text_put(plan, agent()->plan, agent()->plan_bytes);
}

static bool resume(struct run *run, struct error *error)
{
    struct past_run past = {0};

    text_put(&past.record, agent()->record, agent()->record_bytes);
    past_run_parse(&past);
    bool fits =
        past_run_matches(&past, run->plan) && past_run_is_of_machine(&past, run->cases, run->cores);
    past_run_free(&past);
    if (!fits)
        return error_set(error, "the run began on another machine, so it cannot go on here");
    digest_record(&run->digest, agent()->record, agent()->record_bytes);
    run_resume(run);
    return true;
}

bool agent_start_run(struct run *run, struct machine *machine, struct error *error)
{
    bool wants_off = plan_number(run->plan, KEY_NETWORK) == NETWORK_OFF;
    bool is_off = wants_off && agent()->want_nic_off();

    current_run = run;
    is_emulated = run->cores->list[run->cases->list[0].cpu].pmu.cpu.emulated;
    machine->network = is_off ? "off" : "paused";
    if (wants_off && !is_off)
        machine_warn(machine, "the firmware cannot shut the network card down, so it was paused");
    if (agent()->lasting_control[0])
        machine_warn(machine, "an earlier job set %s, and part of that lasts until a reset",
                     agent()->lasting_control);
    if (agent()->record_bytes > 0)
        return resume(run, error);
    run_begin(run, agent()->run_number);
    return true;
}

static void note_lasting_controls(const struct json *result)
{
    FOR_EACH_IN (control, json_get(result, "controls")) {
        if (strcmp(json_text(control, "until_reset"), "true") == 0)
            snprintf(agent()->lasting_control, sizeof agent()->lasting_control, "%s = %s",
                     json_text(control, "name"), json_text(control, "wanted"));
    }
}

static UINT32 seconds_of_silence(void)
{
    const struct job *job = current_run->cases->list[current_run->digest.done].job;

    return (UINT32)(TIMEOUTS_OF_SILENCE * job_number(job, KEY_TIMEOUT, 0) / 1000);
}

static void send_line(const char *line, size_t length)
{
    if (!agent())
        return;
    struct json *fields = json_parse(line, length);

    agent()->put_line(line, length);
    note_lasting_controls(fields);
    if (strcmp(json_text(fields, "type"), "begin") == 0)
        agent()->pause_network(seconds_of_silence());
    release(fields);
}

static void send_view(const char *name, const struct text *content)
{
    if (agent())
        agent()->put_view(name, content->bytes, content->length);
}

static void send_error(const char *message, const struct text *line)
{
    (void)message;
    if (agent())
        agent()->put_error(line->bytes, line->length);
}

static void note_progress(bool *goes_on)
{
    if (!agent())
        return;
    agent()->heartbeat();
    *goes_on &= !agent()->stop_wanted;
}

const struct output agent_output = {.put_line = send_line,
                                    .put_view = send_view,
                                    .put_error = send_error,
                                    .note_progress = note_progress};
