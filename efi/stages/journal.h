/* The journal, barecycle/boot.json: what one boot leaves on the stick for the next, in case it
 * dies. It is a single line in the form of a record's, and is rewritten in place. */
#ifndef EFI_STAGES_JOURNAL_H
#define EFI_STAGES_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

#include "engine/base/text.h"
#include "engine/plan/stage_names.h"

#define JOURNAL_PATH "barecycle/boot.json"

struct journal {
    enum stage stage; /* The stage that has begun and not ended, or STAGE_NONE. */
    int64_t avoided;  /* The stages that a boot has died in, and that are skipped since. */
    unsigned deaths;  /* Boots in a row that died, and left nothing that the next could skip. */
    char fault[256];  /* This build's latest fault, as a JSON object; or empty. */
};

/* Opens the file and reads it. What another machine wrote there is ignored. */
void journal_open(struct journal *journal);
/* Adds the journal's line, with its newline, to `line`. */
void journal_format(const struct journal *journal, struct text *line);
/* Returns false if the stick cannot be written. After one failure it is not tried again. */
bool journal_save(const struct journal *journal);

#endif
