/* Files on the volume that the image was loaded from, which is usually a USB stick. No other volume
 * is ever opened. Paths start at the volume's root and use forward slashes. */
#ifndef EFI_IO_VOLUME_H
#define EFI_IO_VOLUME_H

#include <efi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/base/text.h"

#define VOLUME_CREATE (EFI_FILE_MODE_READ | EFI_FILE_MODE_WRITE | EFI_FILE_MODE_CREATE)

/* Opens a file or folder. `mode` and `attributes` are those of EFI_FILE's Open. */
EFI_STATUS volume_open(const char *path, UINT64 mode, UINT64 attributes, EFI_FILE **file);
/* Makes a folder, unless it is there already. */
EFI_STATUS volume_make_folder(const char *path);
/* Returns true if there is a file or folder of that name. */
bool volume_has(const char *path);
/* Makes `content` the whole of a file, which may exist already. */
EFI_STATUS volume_save(const char *path, const struct text *content);
/* Reads at most `limit` bytes of a file. The caller frees `content`, even after an error. */
EFI_STATUS volume_read(const char *path, size_t limit, struct text *content);
/* Writes at a position and flushes, since only the status of Flush shows that data was written. */
EFI_STATUS volume_write(EFI_FILE *file, uint64_t position, const char *bytes, size_t length);
/* Sets a file's length. */
EFI_STATUS volume_resize(EFI_FILE *file, uint64_t bytes);
/* Finds the free space. Returns EFI_WRITE_PROTECTED if the volume is read-only. */
EFI_STATUS volume_free_bytes(uint64_t *bytes);
/* Returns the highest number that is the name of something in the folder `path`, or 0. */
unsigned volume_highest_number(const char *path);
/* The same, among the numbers that are less than `limit`. */
unsigned volume_highest_number_below(const char *path, unsigned limit);
/* Makes the firmware drop all that it holds for the volume, until the next call that needs it. No
 * file may be open. */
void volume_unmount(void);
/* Puts an error from these functions into words for the user. */
const char *volume_explain(EFI_STATUS status);

#endif
