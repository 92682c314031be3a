/* What a port needs to know of a record that an earlier boot left. */
#include "engine/record/past.h"

#include <string.h>

#include "engine/base/memory.h"
#include "engine/record/record.h"

static struct json *parse_if(const char *type, const char *start, const char *end)
{
    struct json *line = end ? record_parse(start, (size_t)(end - start)) : NULL;

    if (line && strcmp(json_text(line, "type"), type) == 0)
        return line;
    release(line);
    return NULL;
}

void past_run_parse(struct past_run *past)
{
    past->head = past->end = NULL;
    if (past->record.length == 0)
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

void past_run_free(struct past_run *past)
{
    text_free(&past->record);
    release(past->head);
    release(past->end);
}

bool past_run_matches(const struct past_run *past, const struct plan *plan)
{
    return strcmp(json_text(json_get(past->head, "build"), "id"), record_build_id()) == 0 &&
           (!plan || strcmp(past_run_plan(past), plan->resolved.bytes) == 0);
}

bool past_run_is_of_machine(const struct past_run *past, const struct cases *cases,
                            const struct cores *cores)
{
    const struct json *core = json_first(json_get(past->head, "cores"));
    double cpu = json_value(core, "cpu"), count = cores->machine->cpu_count;

    return json_value(past->head, "cpu_count") == count && cpu >= 0 && cpu < count &&
           json_value(past->head, "cases") == (double)cases->count &&
           strcmp(json_text(core, "brand"), cores->list[(size_t)cpu].pmu.cpu.brand) == 0;
}

bool past_run_is_complete(const struct past_run *past)
{
    return strcmp(json_text(past->end, "stopped"), "false") == 0;
}

void past_run_describe(const struct past_run *past, struct text *out)
{
    text_add(out, "%s  ", json_text(past->head, "time"));
    if (past->end)
        text_add(out, "%s cases; %s went wrong", json_text(past->end, "cases"),
                 json_text(past->end, "failures"));
    else
        text_add(out, "unfinished");
}

const char *past_run_plan(const struct past_run *past)
{
    return json_text(past->head, "plan");
}
