/* One boot: find the plan, offer the menu, run, and then do what `after` says. */
#include "efi/app/main.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "efi/app/menu.h"
#include "efi/app/report.h"
#include "efi/base/firmware.h"
#include "efi/io/console.h"
#include "efi/io/serial.h"
#include "efi/io/volume.h"
#include "efi/machine/describe.h"
#include "efi/machine/gpus.h"
#include "efi/machine/memory.h"
#include "efi/machine/processors.h"
#include "efi/stages/crash.h"
#include "efi/stages/stages.h"
#include "efi/store/agent.h"
#include "efi/store/history.h"
#include "efi/store/store.h"
#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/base/outcome.h"
#include "engine/base/text.h"
#include "engine/catalog/attributes.h"
#include "engine/catalog/cases.h"
#include "engine/catalog/cores.h"
#include "engine/plan/keys.h"
#include "engine/plan/plan.h"
#include "engine/port/link.h"
#include "engine/port/machine.h"
#include "engine/record/past.h"
#include "engine/record/record.h"
#include "engine/run/digest.h"
#include "engine/run/run.h"

#define PLAN_PATH "barecycle/plan.ini"
#define MAX_OVERRIDES 64
/* Flush does not empty a stick's own cache, so the stick gets this long before a reset. */
#define SETTLE_MS 2000
#define READING_MS 10000

/* What a plan is loaded from: the text of a plan file, and KEY=VALUE settings that override it. */
struct recipe {
    struct text file;
    const char *overrides[MAX_OVERRIDES + 4];
    size_t override_count;
};

/* What the plan says about the boot as a whole. It is read before any hardware is touched. */
struct wishes {
    int64_t skipped_stages;
    bool serial, counting, report;
    bool has_had_all_boots;
};

static struct machine machine;
static struct cores cores;
static struct menu menu = {.cores = &cores};
static const EFI_SHELL_PARAMETERS_PROTOCOL *shell;

static bool has_arguments(void)
{
    return shell && shell->Argc > 1;
}

/* Adds the UEFI shell's arguments as overrides. They may come from a script, so unless they say
 * otherwise there is no menu and the image returns to the shell. */
static bool add_arguments(struct recipe *recipe, struct error *error)
{
    if (shell->Argc > MAX_OVERRIDES)
        return error_set(error, "more arguments than the limit of %d", MAX_OVERRIDES - 1);
    recipe->overrides[recipe->override_count++] = "menu=0";
    recipe->overrides[recipe->override_count++] = "after=exit";
    for (UINTN i = 1; i < shell->Argc; i++) {
        struct text word = {0};

        text_put(&word, "", 0);
        for (const CHAR16 *at = shell->Argv[i]; *at; at++)
            text_add_character(&word, *at);
        recipe->overrides[recipe->override_count++] = word.bytes;
    }
    return true;
}

static void look_for_misnamed_plan(void)
{
    struct text content;

    if (!EFI_ERROR(volume_read(PLAN_PATH ".txt", 0, &content))) {
        menu.notice = PLAN_PATH ".txt is ignored: rename it to plan.ini (Notepad adds the .txt)";
        machine_warn(&machine, "%s", menu.notice);
    }
    text_free(&content);
}

/* If this build's newest run is unfinished, takes the plan from its record. A run that was chosen
 * in the menu has no plan file, so its record holds the only copy. */
static bool adopt_unfinished_run(struct recipe *recipe)
{
    struct past_run past;

    history_load(volume_highest_number(RESULTS_PATH), &past);
    bool adopts = past_run_matches(&past, NULL) && !past.end;
    if (adopts)
        text_add(&recipe->file, "%s", past_run_plan(&past));
    past_run_free(&past);
    return adopts;
}

static bool find_recipe(struct recipe *recipe, struct error *error)
{
    EFI_STATUS status = volume_read(PLAN_PATH, MAX_PLAN_BYTES + 1, &recipe->file);

    *recipe = (struct recipe){.file = recipe->file};
    if (EFI_ERROR(status) && status != EFI_NOT_FOUND && status != EFI_UNSUPPORTED)
        return error_set(error, "cannot read " PLAN_PATH ": %s", volume_explain(status));
    if (!EFI_ERROR(status))
        menu.default_action = "Run plan.ini";
    else if (!has_arguments() && adopt_unfinished_run(recipe))
        menu.default_action = "Finish the run that broke off";
    else
        menu.default_action =
            strcmp(bc_default_select, "tour") == 0 ? "Start the tour" : "Start all";
    return !has_arguments() || add_arguments(recipe, error);
}

static bool load(const struct recipe *recipe, struct plan *plan, struct error *error)
{
    return plan_load(plan, "plan.ini", recipe->file.bytes, recipe->file.length, recipe->overrides,
                     recipe->override_count, error);
}

/* Returns false if every job measures time alone. */
static bool needs_counters(const struct plan *plan)
{
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const struct setting *events = job->settings[KEY_EVENTS];

        if (!events || strcasecmp(events->value, "none") != 0 ||
            job_number(job, KEY_PROFILE, PROFILE_NO) == PROFILE_EVENT)
            return true;
    }
    return false;
}

/* Only complete runs count towards `boots`, so rebooting after a run that the next boot cannot read
 * back would go on for ever. */
static bool run_reads_back(const struct plan *plan, unsigned complete_before)
{
    if (history_count_complete(plan, complete_before + 1) > complete_before)
        return true;
    console_say("barecycle: the run does not read back from the stick, so there is no reboot.");
    return false;
}

/* Runs the plan and saves its results. Changes `*after` if the user stopped the run. */
static enum outcome run_plan(const struct plan *plan, const struct cases *cases, enum after *after)
{
    struct run run = {.plan = plan, .cases = cases, .cores = &cores};
    size_t lasting_warnings = machine.warning_count;
    unsigned complete = *after == AFTER_REBOOT ? history_count_complete(plan, UINT32_MAX) : 0;
    struct error error;

    if (!memory_reserve(cases, &cores, &error)) {
        record_error(OUTCOME_UNFINISHED, error.message);
        return OUTCOME_UNFINISHED;
    }
    machine_check_siblings(&cores);
    processors_set_patience(plan);
    gpus_survey_for(cases, &cores);
    stage_begin(STAGE_RUN);
    console_forget_keys();
    if (!agent_is_present()) {
        store_start(&run, &machine);
    } else if (!agent_start_run(&run, &machine, &error)) {
        record_error(OUTCOME_UNFINISHED, error.message);
        return OUTCOME_UNFINISHED;
    }
    run_finish(&run);
    stage_end();
    machine.warning_count = lasting_warnings;

    if (run.stopped && *after != AFTER_EXIT)
        *after = AFTER_WAIT; /* Somebody is at the keyboard. */
    if (*after == AFTER_WAIT) {
        console_clear();
        console_page(run.digest.summary.text.bytes);
    }
    if (!agent_is_present())
        console_say(store_has_failed() ? "Run %.*s was NOT saved in full."
                                       : "Saved in " RESULTS_PATH "/%.*s.",
                    (int)(strchr(run.digest.id, '-') - run.digest.id), run.digest.id);
    bool has_failures = run.digest.failures > 0;
    digest_free(&run.digest);
    if (run.stopped || store_has_failed() ||
        (*after == AFTER_REBOOT && !run_reads_back(plan, complete)))
        return OUTCOME_UNFINISHED;
    return has_failures ? OUTCOME_FAILURES : OUTCOME_OK;
}

static enum outcome run_recipe(struct recipe recipe, enum after *after)
{
    enum outcome outcome = OUTCOME_BAD_INPUT;
    struct cases cases = {0};
    struct error error;
    struct plan plan;
    char cpu[64];

    snprintf(cpu, sizeof cpu, "cpu=%s", menu.cpu);
    if (menu.cpu[0])
        recipe.overrides[recipe.override_count++] = cpu;
    for (unsigned i = 0; i < machine.cpu_count; i++)
        cores.list[i].used = false;

    bool is_loaded = load(&recipe, &plan, &error);
    machine_describe(&machine, &cores, is_loaded && needs_counters(&plan));
    stage_end(); /* A fault while the cases are listed is not that of the last stage. */
    if (is_loaded && cases_build(&cases, &plan, &cores, &error))
        outcome = run_plan(&plan, &cases, after);
    else
        record_error(outcome, error.message);
    stage_end();
    release(cases.list);
    plan_free(&plan);
    return outcome;
}

static enum outcome run_selection(const char *kernels, enum after *after)
{
    char select[sizeof menu.select + 8];

    snprintf(select, sizeof select, "select=%s", kernels);
    return run_recipe((struct recipe){.overrides = {select}, .override_count = 1}, after);
}

/* The machine's part is saved before the selftest too, in case the selftest is what hangs. */
static enum outcome make_report(enum after *after)
{
    struct text report = {0};

    *after = *after == AFTER_REBOOT ? AFTER_EXIT : *after; /* A report is not counted as a boot. */
    machine_describe(&machine, &cores, true);
    report_add_machine(&report, &cores);
    if (!has_group("selftest"))
        text_add(&report, "\nThis image has no selftest; `barecycle image --builtin` adds it.\n");
    bool is_saved = report_save(&report);
    if (has_group("selftest") && run_selection("selftest", after) <= OUTCOME_FAILURES && is_saved) {
        report_add_selftest(&report, volume_highest_number(RESULTS_PATH));
        is_saved = report_save(&report);
    }
    if (is_saved)
        console_say("The file for a bug report is " REPORT_PATH ".");
    text_free(&report);
    return is_saved ? OUTCOME_OK : OUTCOME_UNFINISHED;
}

/* Reads the plan's keys for the whole run, before the menu is shown. */
static void preview(const struct recipe *recipe, enum after *after, struct wishes *wishes,
                    struct error *error)
{
    struct plan plan;

    if (load(recipe, &plan, error)) {
        unsigned boots = (unsigned)plan_number(&plan, KEY_BOOTS);

        *after = (enum after)plan_number(&plan, KEY_AFTER);
        menu.countdown = (unsigned)plan_number(&plan, KEY_MENU);
        menu.is_unattended = *after != AFTER_WAIT;
        *wishes = (struct wishes){.skipped_stages = plan_number(&plan, KEY_SKIP),
                                  .serial = plan_number(&plan, KEY_SERIAL),
                                  .counting = needs_counters(&plan),
                                  .report = plan_number(&plan, KEY_REPORT)};
        if (wishes->report)
            menu.default_action = "Save the bug report, as plan.ini says";
        else if (*after == AFTER_REBOOT)
            wishes->has_had_all_boots = history_count_complete(&plan, boots) == boots;
    }
    plan_free(&plan);
}

/* The first stages, which come before anything is said on the serial port or any key is read. */
static bool open_boot(const struct wishes *wishes, enum after after, struct error *error)
{
    console_put("barecycle\n");
    crash_restarts = after != AFTER_EXIT;
    bool may_go_on = stages_open(wishes->skipped_stages, error);
    stages_explain(&machine);
    serial_wanted = wishes->serial && stage_begin(STAGE_SERIAL);
    serial_say("barecycle: stage 'serial': writing to the serial port");
    /* The agent keeps the firmware at a priority at which it may not be asked for keys. */
    console_has_keyboard = !agent_is_present() && stage_begin(STAGE_KEYBOARD);
    console_forget_keys();
    return may_go_on;
}

static enum outcome follow(enum choice choice, const struct recipe *recipe, enum after *after)
{
    switch (choice) {
    case CHOICE_DEFAULT:
        return run_recipe(*recipe, after);
    case CHOICE_SELECTION:
        *after = AFTER_WAIT;
        return run_selection(menu.select, after);
    case CHOICE_REPORT:
        *after = AFTER_WAIT;
        return make_report(after);
    default:
        *after = choice == CHOICE_POWER_OFF ? AFTER_POWEROFF
                 : choice == CHOICE_RESTART ? AFTER_REBOOT
                                            : AFTER_EXIT;
        return OUTCOME_OK;
    }
}

static enum outcome refuse(enum outcome outcome, const struct error *problem)
{
    record_error(outcome, problem->message);
    return outcome;
}

/* Chooses one thing to run, and runs it. The first turn of a boot follows the plan, after the
 * menu's countdown if there is one. Later turns wait in the menu. */
static enum outcome take_turn(bool is_first, struct recipe *recipe, enum after *after)
{
    static struct error problem;
    struct wishes wishes = {.serial = true, .counting = true};
    struct error deaths;

    problem.message[0] = '\0';
    *after = has_arguments() ? AFTER_EXIT : AFTER_WAIT;
    if (find_recipe(recipe, &problem))
        preview(recipe, after, &wishes, &problem);
    if (is_first && wishes.has_had_all_boots) {
        console_say("barecycle: this plan has had all its boots; on to the next boot option.");
        console_say(BITLOCKER_WARNING ". To avoid that, take the stick out and restart.");
        *after = AFTER_EXIT;
        return OUTCOME_OK;
    }
    bool may_go_on = !is_first || open_boot(&wishes, *after, &deaths);
    if (is_first && !kernels_prepare(&problem)) /* The menu needs this even after a refusal. */
        *after = AFTER_EXIT;
    if (!may_go_on)
        return refuse(OUTCOME_UNFINISHED, &deaths);
    if (is_first && problem.message[0])
        return refuse(OUTCOME_BAD_INPUT, &problem);

    machine_describe(&machine, &cores, wishes.counting);
    menu.countdown = is_first ? menu.countdown : 0;
    if (problem.message[0]) {
        menu.notice = problem.message;
        menu.default_action = NULL;
    }
    enum choice choice = is_first && menu.countdown == 0 ? CHOICE_DEFAULT : menu_ask(&menu);
    console_put("\n");
    return choice == CHOICE_DEFAULT && wishes.report ? make_report(after)
                                                     : follow(choice, recipe, after);
}

/* A job has no menu, and goes back to the agent whatever its plan's `after` key says. */
static enum outcome run_for_agent(void)
{
    struct recipe recipe = {0};
    struct wishes wishes = {0};
    struct error problem = {0};
    enum after after;

    agent_take_job(&recipe.file);
    preview(&recipe, &after, &wishes, &problem);
    after = AFTER_EXIT;
    if (wishes.report)
        error_set(&problem, "a bug report is saved on a stick, so an agent cannot make one");
    if (problem.message[0] || !open_boot(&wishes, after, &problem) || !kernels_prepare(&problem))
        return refuse(OUTCOME_BAD_INPUT, &problem);
    return run_recipe(recipe, &after);
}

static EFI_STATUS leave(enum outcome outcome, enum after after)
{
    bool went_wrong = outcome == OUTCOME_BAD_INPUT || outcome == OUTCOME_UNFINISHED;

    if (!has_arguments() || after != AFTER_EXIT)
        console_pause(went_wrong ? READING_MS : SETTLE_MS);
    /* Only complete runs count towards `boots`, so rebooting after a run that went wrong could go
     * on for ever. */
    if (after == AFTER_POWEROFF || (after == AFTER_REBOOT && !went_wrong))
        system_table->RuntimeServices->ResetSystem(
            after == AFTER_POWEROFF ? EfiResetShutdown : EfiResetCold, EFI_SUCCESS, 0, NULL);
    if (shell)
        return outcome == OUTCOME_OK ? EFI_SUCCESS : EFIERR(outcome);
    /* After EFI_SUCCESS, a boot manager may open its own menu instead of trying the next option. */
    return EFI_ABORTED;
}

EFI_STATUS barecycle_main(void)
{
    if (agent_is_present())
        return run_for_agent() == OUTCOME_OK ? EFI_SUCCESS : EFI_ABORTED;
    shell = find_protocol(own_image, (EFI_GUID)EFI_SHELL_PARAMETERS_PROTOCOL_GUID);
    console_status("barecycle: reading the stick");
    look_for_misnamed_plan();
    for (bool is_first = true;; is_first = false) {
        struct recipe recipe;
        enum after after;
        enum outcome outcome = take_turn(is_first, &recipe, &after);

        text_free(&recipe.file);
        stage_end();
        if (after != AFTER_WAIT)
            return leave(outcome, after);
        console_status("Press a key for the menu.");
        console_key(FOREVER);
    }
}
