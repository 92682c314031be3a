/* Where a run goes on Linux: its files, and a progress line on the terminal. */
#include "linux/outputs.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "engine/base/outcome.h"
#include "engine/base/text.h"
#include "engine/port/output.h"
#include "engine/port/port.h"

static int folder;
static FILE *record;
static bool is_mirrored, has_failed;

static FILE *create(const char *name)
{
    return fdopen(openat(folder, name, O_WRONLY | O_CREAT | O_EXCL, 0666), "w");
}

/* With a mirror the results are not lost, so the run goes on. */
static void cannot_write(const char *name)
{
    if (!is_mirrored)
        err(OUTCOME_UNFINISHED, "cannot write %s", name);
    has_failed = true;
}

static bool put(FILE *file, const char *bytes, size_t length)
{
    return fwrite(bytes, 1, length, file) == length && fflush(file) == 0;
}

static void save_line(const char *line, size_t length)
{
    if (is_mirrored)
        put(stdout, line, length);
    if (record && !put(record, line, length)) {
        cannot_write("results.jsonl");
        fclose(record);
        record = NULL;
    }
}

static void save_view(const char *name, const struct text *content)
{
    FILE *file = create(name);

    if (!file || !put(file, content->bytes, content->length))
        cannot_write(name);
    if (file && fclose(file) != 0)
        cannot_write(name);
}

bool outputs_have_failed(void)
{
    return has_failed;
}

/* The barecycle command prints the table, so this only takes the progress line away. */
static void clear_progress(const char *rows)
{
    (void)rows;
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

static const struct output files = {.put_line = save_line, .put_view = save_view};
static const struct output terminal = {.put_rows = clear_progress};
const struct output *const port_outputs[] = {&files, &terminal, NULL};

void outputs_open(const char *path, bool mirror)
{
    folder = open(path, O_DIRECTORY);
    if (folder < 0)
        err(OUTCOME_BAD_INPUT, "cannot open %s", path);
    record = create("results.jsonl");
    if (!record)
        err(OUTCOME_UNFINISHED, "cannot create results.jsonl in %s", path);
    is_mirrored = mirror;
}

bool port_progress(const struct progress *progress)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K[%zu/%zu] %.50s", progress->done + 1, progress->total,
                progress->kernel);
    return true;
}
