/* One run: its cases in order, each saved as it ends. */
#include "run.h"

#include <stdio.h>
#include <string.h>

#include "measure.h"

static void digest_result(struct run *run, const struct json *result)
{
    const char *status = json_text(result, "status");

    run->done++;
    run->failures += strcmp(status, "ok") != 0 && strcmp(status, "skipped") != 0;
    csv_add_result(&run->csv, result);
    summary_add_result(&run->summary, result);
    levels_add_result(&run->levels, result);
}

/* Brings the run's state and its views up to date with one line, and takes the line over. */
static void digest(struct run *run, struct json *line)
{
    const char *type = json_text(line, "type");

    if (strcmp(type, "run") == 0 && !run->summary.run) {
        snprintf(run->id, sizeof run->id, "%s", json_text(line, "run"));
        csv_add_header(&run->csv);
        summary_add_run(&run->summary, line);
        return;
    }
    if (strcmp(type, "begin") == 0) {
        run->case_is_open = true;
    } else if (strcmp(type, "result") == 0) {
        run->case_is_open = false;
        digest_result(run, line);
    } else if (strcmp(type, "end") == 0) {
        summary_add_end(&run->summary, line);
    }
    release(line);
}

static void save(struct run *run, struct text *line, bool is_last)
{
    size_t shown = run->summary.text.length;

    record_close(line);
    digest(run, json_parse(line->bytes, line->length));
    if (is_last) { /* The views come first, so that a complete run always has them. */
        port_save_view("results.csv", &run->csv);
        port_save_view("summary.txt", &run->summary.text);
    }
    port_save_line(line->bytes, line->length);
    if (run->summary.text.length > shown)
        port_show(run->summary.text.bytes + shown);
    text_free(line);
}

void run_begin(struct run *run, unsigned number)
{
    uint64_t random = read_ticks();
    struct text line = {0};

    snprintf(run->id, sizeof run->id, "%04u-%04x", number, (uint16_t)next_random(&random));
    record_open(&line, "run", run->id);
    record_add_run(&line, run->plan, run->cases, run->cores);
    save(run, &line, false);
}

size_t run_replay(struct run *run, const char *record, size_t length)
{
    size_t whole = 0;

    for (size_t end = 0; end < length; end++) {
        if (record[end] != '\n')
            continue;
        struct json *line = record_parse(record + whole, end - whole);
        if (!line || (whole > 0 && strcmp(json_text(line, "run"), run->id) != 0)) {
            release(line);
            break;
        }
        digest(run, line);
        whole = end + 1;
    }
    return whole;
}

static void open_case_line(const struct run *run, struct text *line, const char *type)
{
    record_open(line, type, run->id);
    record_add_case(line, &run->cases->list[run->done]);
}

void run_resume(struct run *run)
{
    struct text line = {0};

    port_show(run->summary.text.bytes);
    record_open(&line, "resume", run->id);
    json_optional(&line, "time", run->cores->machine->time);
    save(run, &line, false);
    if (run->case_is_open && run->done < run->cases->count) {
        open_case_line(run, &line, "result");
        json_string(&line, "status", "crashed");
        json_string(&line, "reason", "the machine was reset or lost power during this case");
        save(run, &line, false);
    }
}

static bool show_progress(const struct run *run, size_t first, uint64_t started)
{
    double spent = (double)(read_ticks() - started) / (double)run->cores->machine->clock.tsc_hz;
    double left = spent / (double)(run->done - first) * (double)(run->cases->count - run->done);

    return port_progress(&(struct progress){
        .done = run->done,
        .total = run->cases->count,
        .kernel = run->cases->list[run->done].kernel->name,
        .seconds_left = IS_MISSING(left) ? -1 : left,
    });
}

static void run_next_case(struct run *run, size_t first, uint64_t started)
{
    struct measurement *m = measurement_new(&run->cases->list[run->done], run->cores);
    struct text line = {0};

    open_case_line(run, &line, "begin");
    save(run, &line, false);
    while (measurement_advance(m))
        show_progress(run, first, started);
    open_case_line(run, &line, "result");
    result_write(m, &line);
    save(run, &line, false);
    measurement_free(m);
}

void run_finish(struct run *run)
{
    uint64_t started = read_ticks();
    struct text line = {0};

    for (size_t first = run->done; run->done < run->cases->count && !run->stopped;) {
        run->stopped = !show_progress(run, first, started);
        if (!run->stopped)
            run_next_case(run, first, started);
    }

    record_open(&line, "end", run->id);
    json_integer(&line, "cases", (int64_t)run->done);
    json_integer(&line, "failures", (int64_t)run->failures);
    json_bool(&line, "stopped", run->stopped);
    levels_flush(&run->levels);
    if (run->levels.found.length > 0)
        text_add(&line, ",\"cache_levels\":[%s]", run->levels.found.bytes);
    save(run, &line, true);
}

void run_free(struct run *run)
{
    release(run->summary.run);
    text_free(&run->summary.text);
    text_free(&run->csv);
    text_free(&run->levels.found);
    text_free(&run->levels.job);
}
