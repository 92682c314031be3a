/* Symbols that the final link provides, from the barecycle command and the linker scripts. */
#ifndef ENGINE_PORT_LINK_H
#define ENGINE_PORT_LINK_H

#pragma GCC visibility push(hidden)
extern const char bc_build_json[];     /* The members of the record's `build` object. */
extern const char bc_default_select[]; /* What runs when the plan has no `select`. */
extern const unsigned char bc_build_note[];
extern const char bc_image_start[], bc_text_start[], bc_text_end[];
#pragma GCC visibility pop

#endif
