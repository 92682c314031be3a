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

static FILE *create(const char *name)
{
    FILE *file = fdopen(openat(folder, name, O_WRONLY | O_CREAT | O_EXCL, 0666), "w");

    if (!file)
        err(OUTCOME_UNFINISHED, "cannot create %s", name);
    return file;
}

static void save_line(const char *line, size_t length)
{
    if (fwrite(line, 1, length, record) != length || fflush(record) != 0)
        err(OUTCOME_UNFINISHED, "cannot write results.jsonl");
}

static void save_view(const char *name, const struct text *content)
{
    FILE *file = create(name);

    if (fwrite(content->bytes, 1, content->length, file) != content->length || fclose(file) != 0)
        err(OUTCOME_UNFINISHED, "cannot write %s", name);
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

void outputs_open(const char *path)
{
    folder = open(path, O_DIRECTORY);
    if (folder < 0)
        err(OUTCOME_BAD_INPUT, "cannot open %s", path);
    record = create("results.jsonl");
}

bool port_progress(const struct progress *progress)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K[%zu/%zu] %.50s", progress->done + 1, progress->total,
                progress->kernel);
    return true;
}
