/* The UEFI port: what its files offer each other. Only they include GNU-EFI. */
#ifndef EFI_FIRMWARE_H
#define EFI_FIRMWARE_H

#include <efi.h>

#include <run.h>

#include "x86/window.h"

#define PLAN_PATH "barecycle/plan.ini"
#define RESULTS_PATH "barecycle/results"

/* As the barecycle command has them. */
enum outcome { OUTCOME_OK, OUTCOME_FAILURES, OUTCOME_BAD_INPUT, OUTCOME_UNFINISHED };

/* start.c */

extern EFI_SYSTEM_TABLE *system_table;
extern EFI_BOOT_SERVICES *boot_services;
extern EFI_HANDLE own_image;

/* The protocol on that handle, or on any if it is NULL; else NULL. */
void *find_protocol(EFI_HANDLE handle, EFI_GUID guid);
/* The handles that have a protocol, for release(). */
EFI_HANDLE *find_handles(EFI_GUID guid, UINTN *count);
void pause_ms(unsigned milliseconds);

/* main.c */

EFI_STATUS barecycle_main(void);

/* console.c */

enum { KEY_NONE = 0, KEY_BACKSPACE = '\b', KEY_ENTER = '\r', KEY_ESCAPE = 0x1b, KEY_OTHER = 0x7f };
#define FOREVER (-1)

void console_put(const char *text);
PRINTF_LIKE(1) void console_say(const char *format, ...); /* A folded paragraph. */
/* A line that the next output replaces. */
PRINTF_LIKE(1) void console_status(const char *format, ...);
void console_clear(void);
int console_key(int milliseconds);
/* Returns false if the user pressed Esc. */
bool console_read_line(const char *prompt, char *line, size_t size);
/* Stops after each screenful. */
void console_page(const char *text);
/* Forgets an Esc that stopped an earlier run. */
void console_forget_stop(void);

/* serial.c */

extern bool serial_wanted;
void serial_send_line(const char *line, size_t length);
/* Tells the user, and a program that is reading the serial port. */
void report_error(enum outcome outcome, const char *message);

/* volume.c: files on the volume that the image was loaded from, and no other. Paths use slashes. */

EFI_STATUS volume_open(const char *path, UINT64 mode, UINT64 attributes, EFI_FILE **file);
/* Reads at most `limit` bytes. */
EFI_STATUS volume_read(const char *path, size_t limit, struct text *content);
/* Writes at a position and flushes: only the status of Flush shows that data was written. */
EFI_STATUS volume_write(EFI_FILE *file, uint64_t position, const char *bytes, size_t length);
EFI_STATUS volume_resize(EFI_FILE *file, uint64_t bytes);
EFI_STATUS volume_free_bytes(uint64_t *bytes);
/* The highest number that names a folder in `path`, or 0. */
unsigned volume_highest_number(const char *path);
const char *volume_explain(EFI_STATUS status);

/* history.c: earlier runs on the stick. */

struct past_run {
    struct text record;
    struct json *head; /* The `run` line, or NULL. */
    struct json *end;  /* The `end` line, or NULL. */
};

void history_path(char path[64], unsigned number, const char *file);
void history_load(unsigned number, struct past_run *past);
void history_free(struct past_run *past);
/* Is it of this build, and of this plan unless that is NULL? */
bool history_matches(const struct past_run *past, const struct plan *plan);
/* Counts this build's complete runs of a plan, up to `enough`. */
unsigned history_count_complete(const struct plan *plan, unsigned enough);

/* store.c */

/* Makes a new run's folder, or takes up the newest if that is this run unfinished. */
void store_start(struct run *run, struct machine *machine);
bool store_has_failed(void);

/* machine.c, acpi.c, display.c, processors.c */

void machine_describe(struct machine *machine);
/* Takes the memory that kernels will use, if that is not done yet. */
bool machine_take_memory(size_t cases, struct error *error);
void machine_return_memory(void);

struct acpi {
    uint64_t hpet, io_apic; /* 0 if there is none. */
    uint16_t pm_timer_port;
    bool pm_timer_is_wide;
};
void acpi_read(struct acpi *acpi);

extern struct frame_buffer frame_buffer;
void display_describe(struct machine *machine);
/* Blanks the screen if a kernel has drawn on it. */
void display_tidy(void);

void processors_describe(struct machine *machine);

/* menu.c */

enum choice { CHOICE_DEFAULT, CHOICE_SELECTION, CHOICE_POWER_OFF, CHOICE_LEAVE };

struct menu {
    struct cores *cores;
    const char *default_action; /* NULL if the plan is unusable. */
    const char *notice;
    unsigned countdown; /* Seconds; 0 waits for a key. */
    char select[200];   /* The result of CHOICE_SELECTION. */
    char cpu[40];       /* Empty until the user sets it. */
};

enum choice menu_ask(struct menu *menu);

#endif
