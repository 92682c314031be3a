/* results.csv: one row per case and metric, made from the lines of the record. */
#ifndef ENGINE_VIEWS_CSV_H
#define ENGINE_VIEWS_CSV_H

#include "engine/base/json_read.h"
#include "engine/base/text.h"

void csv_add_header(struct text *csv);
void csv_add_result(struct text *csv, const struct json *result);

#endif
