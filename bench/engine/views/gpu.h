/* A GPU's figures in words, for the machine's screen. */
#ifndef ENGINE_VIEWS_GPU_H
#define ENGINE_VIEWS_GPU_H

#include "engine/base/json_read.h"
#include "engine/base/text.h"

/* Takes a `gpu` object of the record, and adds a phrase without a line's end. */
void gpu_add_words(struct text *out, const struct json *gpu);

#endif
