/* The plan: jobs, and the value that each gives to each key. docs/plan.md has the format. */
#ifndef ENGINE_PLAN_H
#define ENGINE_PLAN_H

#include "sweep.h"

#define MAX_PLAN_BYTES (1 << 20)
#define MAX_EVENTS 2048
#define MAX_ROUNDS 1000

enum key {
    KEY_SELECT,
    KEY_EVENTS,
    KEY_CPU,
    KEY_ROUNDS,
    KEY_SAMPLES,
    KEY_STEPS,
    KEY_SEED,
    KEY_TIMEOUT, /* Its number is in milliseconds. */
    KEY_PAGES,
    KEY_PREFETCH,
    KEY_FREQUENCY,
    KEY_PROFILE,
    KEY_MENU, /* From here on, keys speak of the whole run. */
    KEY_AFTER,
    KEY_BOOTS,
    KEY_SERIAL,
    KEY_COUNT,
    KEY_SWEEP = KEY_COUNT,
};

/* A keyword's number is its place in its key's list of words. */
enum { CPU_AUTO, CPU_ALL, CPU_EACH_KIND, CPU_LIST };
enum { PROFILE_NO, PROFILE_YES, PROFILE_EVENT };
enum after { AFTER_WAIT, AFTER_POWEROFF, AFTER_REBOOT, AFTER_EXIT };

struct setting {
    enum key key;
    const char *name, *value;
    int64_t number;
    size_t list_length;         /* Of a sweep, or a list of cores. */
    unsigned line;              /* 0 for a default. */
    bool used;                  /* For a sweep: some selected kernel has it. */
    struct setting *next;       /* In the order of the file. */
    struct setting *next_sweep; /* Those that this one beats. */
};

struct job {
    const char *name;
    unsigned line;
    const struct setting *settings[KEY_COUNT]; /* NULL where a key has no default. */
    struct setting *sweeps;
};

struct plan {
    struct text text;     /* The file as UTF-8, with the overrides appended. */
    struct text resolved; /* The same without comments and with the defaults. */
    struct job *jobs;
    size_t job_count;
    struct job overrides;
    struct setting *settings;

    const char *file_name;
    unsigned file_lines; /* Later lines came from the command line. */
    struct text words;   /* What names and values point into. */
};

/* `bytes` is a file as it was saved; each override is "KEY=VALUE". Call plan_free() either way. */
bool plan_load(struct plan *plan, const char *file_name, const char *bytes, size_t length,
               const char *const *overrides, size_t override_count, struct error *error);
void plan_free(struct plan *plan);
/* Puts the file and line in front of the message, and returns false. */
bool plan_blame(const struct plan *plan, unsigned line, struct error *error);

/* The sweep that the plan sets for this parameter, or NULL. Marks each of that name as used. */
const struct setting *plan_sweep(const struct plan *plan, const struct job *job, const char *key);

static inline int64_t job_number(const struct job *job, enum key key, int64_t otherwise)
{
    return job->settings[key] ? job->settings[key]->number : otherwise;
}

static inline int64_t plan_number(const struct plan *plan, enum key key)
{
    return job_number(&plan->jobs[0], key, 0);
}

/* plan_keys.c */

/* Fills in `key` and `number` from `name` and `value`. */
bool setting_parse(struct setting *setting, struct error *error);
/* The setting that a key has when the plan is silent, or false if that depends on the kernel. */
bool setting_default(enum key key, struct setting *setting);
bool events_check(const char *list, struct error *error);

/* plan_syntax.c */

/* Turns the file into UTF-8 with LF line ends, going by its byte-order mark alone. */
bool plan_decode(const char *bytes, size_t length, struct text *text, struct error *error);

struct plan_line {
    char *section; /* Or NULL. */
    char *name, *value;
};

/* Cuts a line up in place. All three are NULL if it is blank or a comment. */
bool plan_split(char *line, struct plan_line *parts, struct error *error);

#endif
