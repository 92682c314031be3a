/* A copy of each run on the agent's stick. */
#include "efi/agent/job/local_copy.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "efi/agent/base/log.h"
#include "efi/io/volume.h"
#include "efi/store/history.h"
#include "engine/base/macros.h"
#include "engine/base/text.h"

static unsigned number;
static EFI_FILE *record;
static uint64_t written;
static bool has_given_up;

/* After one error, every further call may block for a minute, so the stick is not touched again. */
static bool check(EFI_STATUS status)
{
    /* An agent that came from the network has no stick to miss. */
    if (EFI_ERROR(status) && !has_given_up && status != EFI_UNSUPPORTED)
        log_line("Results are no longer kept on the stick: %s.", volume_explain(status));
    has_given_up |= EFI_ERROR(status);
    return !has_given_up;
}

static const char *path_of(const char *name)
{
    static char path[64];

    snprintf(path, sizeof path, RESULTS_PATH "/%04u%s%s", number, *name ? "/" : "", name);
    return path;
}

/* A run that goes on after a reset belongs in the folder that has its first line. */
static bool is_newest_run(const char *earlier)
{
    const char *end = strchr(earlier, '\n');
    size_t length = end ? (size_t)(end - earlier) : 0;
    struct text kept = {0};

    bool is_same = length > 0 && !has_given_up &&
                   !EFI_ERROR(volume_read(path_of("results.jsonl"), length, &kept)) &&
                   kept.length == length && memcmp(kept.bytes, earlier, length) == 0;
    text_free(&kept);
    return is_same;
}

/* The folder is made with the first line, so that a plan with an error leaves none. */
void local_copy_line(const char *line, size_t length)
{
    if (written == 0 && !has_given_up && check(volume_make_folder("barecycle")) &&
        check(volume_make_folder(RESULTS_PATH)) && check(volume_make_folder(path_of(""))) &&
        check(volume_open(path_of("results.jsonl"), VOLUME_CREATE, 0, &record)))
        check(volume_resize(record, 0));
    if (!has_given_up)
        check(volume_write(record, written, line, length));
    written += length;
}

unsigned local_copy_begin(const char *earlier, size_t length)
{
    /* The stick may have been in another machine since the last job. */
    unsigned highest = has_given_up ? 0 : volume_highest_number(RESULTS_PATH);

    number = MAX(number, highest);
    if (!is_newest_run(earlier))
        number++;
    written = 0;
    if (length > 0)
        local_copy_line(earlier, length);
    return number;
}

void local_copy_view(const char *name, const struct text *content)
{
    if (!has_given_up)
        check(volume_save(path_of(name), content));
}

void local_copy_end(void)
{
    if (record && !has_given_up)
        record->Close(record);
    record = NULL;
    number -= written == 0;
}

void local_copy_unmount(void)
{
    if (!has_given_up)
        volume_unmount();
}
