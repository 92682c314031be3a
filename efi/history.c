/* Earlier runs on the stick. */
#include <stdio.h>
#include <string.h>

#include "firmware.h"

void history_path(char path[64], unsigned number, const char *file)
{
    snprintf(path, 64, RESULTS_PATH "/%04u%s%s", number, *file ? "/" : "", file);
}

static struct json *parse_if(const char *type, const char *start, const char *end)
{
    struct json *line = end ? record_parse(start, (size_t)(end - start)) : NULL;

    if (line && strcmp(json_text(line, "type"), type) == 0)
        return line;
    release(line);
    return NULL;
}

void history_load(unsigned number, struct past_run *past)
{
    char path[64];

    *past = (struct past_run){0};
    history_path(path, number, "results.jsonl");
    if (EFI_ERROR(volume_read(path, SIZE_MAX, &past->record)))
        return;

    const char *first = past->record.bytes, *end = first + past->record.length;
    while (end > first && (end[-1] == ' ' || end[-1] == '\n'))
        end--;
    const char *last = end;
    while (last > first && last[-1] != '\n')
        last--;
    past->head = parse_if("run", first, strchr(first, '\n'));
    past->end = parse_if("end", last, end);
}

void history_free(struct past_run *past)
{
    text_free(&past->record);
    release(past->head);
    release(past->end);
}

bool history_matches(const struct past_run *past, const struct plan *plan)
{
    return strcmp(json_text(json_get(past->head, "build"), "id"), record_build_id()) == 0 &&
           (!plan || strcmp(json_text(past->head, "plan"), plan->resolved.bytes) == 0);
}

unsigned history_count_complete(const struct plan *plan, unsigned enough)
{
    unsigned count = 0;
    struct past_run past;

    for (unsigned number = volume_highest_number(RESULTS_PATH); number && count < enough;
         number--) {
        history_load(number, &past);
        count +=
            history_matches(&past, plan) && strcmp(json_text(past.end, "stopped"), "false") == 0;
        history_free(&past);
    }
    return count;
}
