/* The screen and the keyboard, which firmware may also have connected to a serial line. Text is
 * UTF-8, and is laid out for 80 columns and 25 rows. */
#ifndef EFI_IO_CONSOLE_H
#define EFI_IO_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>

#include "engine/base/macros.h"

enum { KEY_NONE = 0, KEY_BACKSPACE = '\b', KEY_ENTER = '\r', KEY_ESCAPE = 0x1b, KEY_OTHER = 0x7f };
#define FOREVER (-1)

/* Prints text as it is. */
void console_put(const char *text);
/* Prints a paragraph, broken into lines that fit the screen. */
PRINTF_LIKE(1) void console_say(const char *format, ...);
/* Prints a line that the next output replaces. */
PRINTF_LIKE(1) void console_status(const char *format, ...);
/* Prints text, and waits for a key after each screenful. */
void console_page(const char *text);
/* Blanks the screen. */
void console_clear(void);

/* Waits that long, or FOREVER, for a key. Returns its ASCII code or one of the KEY_ values. */
int console_key(int milliseconds);
/* Lets the user type a line. Returns false if they pressed Esc. */
bool console_read_line(const char *prompt, char *line, size_t size);
/* Esc asks a run to stop. This forgets such a request, so that it does not stop the next run
 * too. */
void console_forget_stop(void);

#endif
