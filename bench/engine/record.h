/* Lines of the record: their frame, and the one that describes the run. See docs/results.md. */
#ifndef ENGINE_RECORD_H
#define ENGINE_RECORD_H

#include "cases.h"
#include "json.h"

#define RECORD_FORMAT 1

void record_open(struct text *line, const char *type, const char *run_id);
/* Adds the checksum and the newline. */
void record_close(struct text *line);
/* Parses a line (without its newline) if its checksum is right; else returns NULL. */
struct json *record_parse(const char *line, size_t length);

void record_add_case(struct text *line, const struct run_case *what);
void record_add_run(struct text *line, const struct plan *plan, const struct cases *cases,
                    const struct cores *cores);

const char *record_build_id(void);

#endif
