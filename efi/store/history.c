/* Earlier runs on the stick. */
#include "efi/store/history.h"

#include <efi.h>
#include <stdio.h>

#include "efi/io/volume.h"

void history_path(char path[64], unsigned number, const char *file)
{
    snprintf(path, 64, RESULTS_PATH "/%04u%s%s", number, *file ? "/" : "", file);
}

void history_load(unsigned number, struct past_run *past)
{
    char path[64];

    *past = (struct past_run){0};
    history_path(path, number, "results.jsonl");
    if (!EFI_ERROR(volume_read(path, SIZE_MAX, &past->record)))
        past_run_parse(past);
}

/* A folder that someone has named after a date leaves a gap of millions, so gaps are jumped. */
static unsigned run_before(unsigned number)
{
    char path[64];

    history_path(path, number - 1, "");
    return volume_has(path) ? number - 1 : volume_highest_number_below(RESULTS_PATH, number);
}

unsigned history_count_complete(const struct plan *plan, unsigned enough)
{
    unsigned count = 0;
    struct past_run past;

    for (unsigned number = volume_highest_number(RESULTS_PATH); number && count < enough;
         number = run_before(number)) {
        history_load(number, &past);
        count += past_run_matches(&past, plan) && past_run_is_complete(&past);
        past_run_free(&past);
    }
    return count;
}
