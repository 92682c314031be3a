/* Writing a run to the stick. The record is filled with spaces first, so that saving a line changes
 * no directory entry and no FAT, and a power cut can damage nothing but that line. */
#include <string.h>

#include "firmware.h"

#define CREATE (EFI_FILE_MODE_READ | EFI_FILE_MODE_WRITE | EFI_FILE_MODE_CREATE)
#define RECORD_BYTES_PER_CASE 2500
#define VIEW_BYTES_PER_CASE 800
#define SPARE_BYTES (32 << 10)
#define FILL_BYTES (1 << 20)

static unsigned number;
static EFI_FILE *record; /* NULL once it is complete, or lost. */
static uint64_t written, filled;
static bool failed;

bool store_has_failed(void)
{
    return failed;
}

/* After one error every further call may block for a minute, so the stick is not touched again. */
static bool check(EFI_STATUS status)
{
    if (EFI_ERROR(status) && !failed) {
        failed = true;
        record = NULL;
        console_say("barecycle: results cannot be saved: %s. The record goes to the screen and "
                    "the serial port.",
                    volume_explain(status));
    }
    return !failed;
}

static EFI_STATUS fill_to(uint64_t size)
{
    size_t most = MIN(size - filled, FILL_BYTES);
    char *spaces = memset(allocate(most, 1), ' ', most);
    EFI_STATUS status = EFI_SUCCESS;

    while (filled < size && !EFI_ERROR(status)) {
        size_t length = MIN(size - filled, most);

        status = volume_write(record, filled, spaces, length);
        filled += EFI_ERROR(status) ? 0 : length;
    }
    release(spaces);
    return status;
}

static EFI_STATUS save_line(const char *line, size_t length)
{
    EFI_STATUS status = EFI_SUCCESS;

    /* If that much more does not fit, the line itself still may. */
    if (written + length > filled)
        status = fill_to(written + length + written / 4 + SPARE_BYTES);
    if (!EFI_ERROR(status) || status == EFI_VOLUME_FULL)
        status = volume_write(record, written, line, length);
    written += length;
    filled = MAX(filled, written);

    if (!EFI_ERROR(status) && strncmp(line, "{\"type\":\"end\"", 13) == 0) {
        volume_resize(record, written); /* If firmware cannot, the padding does no harm. */
        record->Close(record);
        record = NULL;
    }
    return status;
}

/* The stick comes first: what is seen on the serial port has been saved. */
void port_save_line(const char *line, size_t length)
{
    if (record)
        check(save_line(line, length));
    if (failed)
        console_put(line);
    serial_send_line(line, length);
}

static EFI_STATUS create(const char *name, UINT64 attributes, EFI_FILE **file)
{
    char path[64];

    history_path(path, number, name);
    return volume_open(path, CREATE, attributes, file);
}

/* A view can be made again from the record, so the record goes on without it. */
void port_save_view(const char *name, const struct text *content)
{
    EFI_FILE *file;

    if (failed)
        return;
    EFI_STATUS status = create(name, 0, &file);
    if (!EFI_ERROR(status)) {
        status = volume_write(file, 0, content->bytes, content->length);
        file->Close(file);
    }
    if (status == EFI_VOLUME_FULL)
        console_say("barecycle: %s was not saved: %s.", name, volume_explain(status));
    else
        check(status);
}

static EFI_STATUS make_folders(void)
{
    char own[64];
    const char *paths[] = {"barecycle", RESULTS_PATH, own};
    EFI_STATUS status = EFI_SUCCESS;
    EFI_FILE *folder;

    history_path(own, number, "");
    for (size_t i = 0; i < COUNT_OF(paths) && !EFI_ERROR(status); i++) {
        status = volume_open(paths[i], CREATE, EFI_FILE_DIRECTORY, &folder);
        if (!EFI_ERROR(status))
            folder->Close(folder);
    }
    return status;
}

static EFI_STATUS open_new(const struct run *run, struct machine *machine)
{
    uint64_t cases = run->cases->count, free_bytes = 0;
    uint64_t wanted = SPARE_BYTES + run->plan->resolved.length + cases * RECORD_BYTES_PER_CASE;
    EFI_STATUS status = volume_free_bytes(&free_bytes);

    if (!EFI_ERROR(status) && free_bytes < 2 * (uint64_t)SPARE_BYTES)
        status = EFI_VOLUME_FULL;
    if (!EFI_ERROR(status) && free_bytes < wanted + cases * VIEW_BYTES_PER_CASE + SPARE_BYTES) {
        json_string(&machine->warnings, NULL, "the stick is nearly full: the results may not fit");
        wanted = MIN(wanted, free_bytes / 2);
    }
    if (!EFI_ERROR(status))
        status = make_folders();
    if (!EFI_ERROR(status))
        status = create("results.jsonl", 0, &record);
    return EFI_ERROR(status) ? status : fill_to(wanted);
}

/* A stick that was carried to another machine must not mix the two in one run. */
static bool is_same_machine(const struct json *head, const struct run *run)
{
    const struct json *core = json_first(json_get(head, "cores"));
    unsigned cpu = (unsigned)json_value(core, "cpu"), count = run->cores->machine->cpu_count;

    return json_value(head, "cpu_count") == count && cpu < count &&
           json_value(head, "cases") == (double)run->cases->count &&
           strcmp(json_text(core, "brand"), run->cores->list[cpu].pmu.cpu.brand) == 0;
}

static bool try_resuming(struct run *run)
{
    struct past_run past;

    history_load(number, &past);
    bool resumes = history_matches(&past, run->plan) && !past.end &&
                   is_same_machine(past.head, run) &&
                   !EFI_ERROR(create("results.jsonl", 0, &record));
    if (resumes) {
        filled = written = run_replay(run, past.record.bytes, past.record.length);
        if (past.record.length > written) /* Wipes a torn line. */
            check(fill_to(past.record.length));
    }
    history_free(&past);
    return resumes;
}

void store_start(struct run *run, struct machine *machine)
{
    struct error warning;

    failed = false;
    written = filled = 0;
    number = volume_highest_number(RESULTS_PATH);
    if (number > 0 && try_resuming(run)) {
        console_say("Taking up run %04u where it broke off.", number);
        run_resume(run);
        return;
    }

    number++;
    EFI_STATUS status = open_new(run, machine);
    if (!check(status)) {
        error_set(&warning, "results cannot be saved: %s", volume_explain(status));
        json_string(&machine->warnings, NULL, warning.message);
    }
    run_begin(run, number);
}
