/* One boot: find the plan, offer the menu, run, and then do what `after` says. */
#include "efi/app/main.h"

#include <stdio.h>
#include <string.h>

#include "efi/app/menu.h"
#include "efi/base/allocation.h"
#include "efi/base/firmware.h"
#include "efi/io/console.h"
#include "efi/io/serial.h"
#include "efi/io/volume.h"
#include "efi/machine/describe.h"
#include "efi/machine/memory.h"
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

/* Runs the plan and saves its results. Changes `*after` if the user stopped the run. */
static enum outcome run_plan(const struct plan *plan, const struct cases *cases, enum after *after)
{
    struct run run = {.plan = plan, .cases = cases, .cores = &cores};
    size_t lasting_warnings = machine.warning_count;
    struct error error;

    if (!memory_reserve(cases->count, &error)) {
        record_error(OUTCOME_UNFINISHED, error.message);
        return OUTCOME_UNFINISHED;
    }
    console_forget_stop();
    store_start(&run, &machine);
    run_finish(&run);
    machine.warning_count = lasting_warnings;

    if (run.stopped && *after != AFTER_EXIT)
        *after = AFTER_WAIT; /* Somebody is at the keyboard. */
    if (*after == AFTER_WAIT) {
        console_clear();
        console_page(run.digest.summary.text.bytes);
    }
    console_say(store_has_failed() ? "Run %.4s was NOT saved in full."
                                   : "Saved in " RESULTS_PATH "/%.4s.",
                run.digest.id);
    bool has_failures = run.digest.failures > 0;
    digest_free(&run.digest);
    if (run.stopped || store_has_failed())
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

    if (load(&recipe, &plan, &error) && cases_build(&cases, &plan, &cores, &error)) {
        serial_wanted = plan_number(&plan, KEY_SERIAL);
        outcome = run_plan(&plan, &cases, after);
    } else {
        record_error(outcome, error.message);
    }
    release(cases.list);
    plan_free(&plan);
    return outcome;
}

static enum outcome run_selection(enum after *after)
{
    char select[sizeof menu.select + 8];

    snprintf(select, sizeof select, "select=%s", menu.select);
    *after = AFTER_WAIT;
    return run_recipe((struct recipe){.overrides = {select}, .override_count = 1}, after);
}

/* Reads the plan's `after` and `menu` keys before the menu is shown. Returns false if the plan
 * reboots after each run and the stick already holds as many complete runs as `boots` asks for. */
static bool preview(const struct recipe *recipe, enum after *after, struct error *error)
{
    bool wants_this_boot = true;
    struct plan plan;

    if (load(recipe, &plan, error)) {
        unsigned boots = (unsigned)plan_number(&plan, KEY_BOOTS);

        *after = (enum after)plan_number(&plan, KEY_AFTER);
        menu.countdown = (unsigned)plan_number(&plan, KEY_MENU);
        wants_this_boot = *after != AFTER_REBOOT || history_count_complete(&plan, boots) < boots;
    }
    plan_free(&plan);
    return wants_this_boot;
}

/* Chooses one thing to run, and runs it. The first turn of a boot follows the plan, after the
 * menu's countdown if there is one. Later turns wait in the menu. */
static enum outcome take_turn(bool is_first, enum after *after)
{
    static struct error problem;
    enum outcome outcome = OUTCOME_OK;
    struct recipe recipe;

    problem.message[0] = '\0';
    *after = has_arguments() ? AFTER_EXIT : AFTER_WAIT;
    if (find_recipe(&recipe, &problem) && !preview(&recipe, after, &problem) && is_first) {
        console_say("barecycle: this plan has had all its boots; on to the next boot option.");
        *after = AFTER_EXIT;
    } else if (problem.message[0] && is_first) {
        record_error(OUTCOME_BAD_INPUT, problem.message);
        outcome = OUTCOME_BAD_INPUT;
    } else {
        menu.countdown = is_first ? menu.countdown : 0;
        if (problem.message[0]) {
            menu.notice = problem.message;
            menu.default_action = NULL;
        }
        enum choice choice = is_first && menu.countdown == 0 ? CHOICE_DEFAULT : menu_ask(&menu);

        console_put("\n");
        if (choice == CHOICE_DEFAULT)
            outcome = run_recipe(recipe, after);
        else if (choice == CHOICE_SELECTION)
            outcome = run_selection(after);
        else
            *after = choice == CHOICE_POWER_OFF ? AFTER_POWEROFF : AFTER_EXIT;
    }
    text_free(&recipe.file);
    return outcome;
}

static void pause_on_real_machine(unsigned milliseconds)
{
    if (!cores_probe(&cores, machine.home_cpu)->pmu.cpu.emulated)
        pause_ms(milliseconds);
}

static EFI_STATUS leave(enum outcome outcome, enum after after)
{
    bool went_wrong = outcome == OUTCOME_BAD_INPUT || outcome == OUTCOME_UNFINISHED;

    if (!has_arguments() || after != AFTER_EXIT)
        pause_on_real_machine(went_wrong ? READING_MS : SETTLE_MS);
    /* Only complete runs count towards `boots`, so rebooting after a run that went wrong could go
     * on for ever. */
    if (after == AFTER_POWEROFF || (after == AFTER_REBOOT && !went_wrong))
        system_table->RuntimeServices->ResetSystem(
            after == AFTER_POWEROFF ? EfiResetShutdown : EfiResetCold, EFI_SUCCESS, 0, NULL);
    allocation_return_range();
    if (shell)
        return outcome == OUTCOME_OK ? EFI_SUCCESS : EFIERR(outcome);
    /* After EFI_SUCCESS, a boot manager may open its own menu instead of trying the next option. */
    return EFI_ABORTED;
}

EFI_STATUS barecycle_main(void)
{
    enum outcome outcome;
    struct error error;
    enum after after;

    shell = find_protocol(own_image, (EFI_GUID)EFI_SHELL_PARAMETERS_PROTOCOL_GUID);
    machine_describe(&machine);
    cores_init(&cores, &machine);
    if (!kernels_prepare(&error)) {
        record_error(OUTCOME_BAD_INPUT, error.message);
        return leave(OUTCOME_BAD_INPUT, AFTER_EXIT);
    }
    look_for_misnamed_plan();

    for (outcome = take_turn(true, &after); after == AFTER_WAIT;
         outcome = take_turn(false, &after)) {
        console_status("Press a key for the menu.");
        console_key(FOREVER);
    }
    return leave(outcome, after);
}
