/* The stages of a boot: their names, what each does, and what is lost without it. */
#include "engine/plan/stage_names.h"

#include <strings.h>

#include "engine/base/list.h"
#include "engine/base/text.h"

const struct stage_words stage_words[STAGE_NONE] = {
    [STAGE_SERIAL] = {"serial", "writing to the serial port", "nothing goes to the serial port"},
    [STAGE_KEYBOARD] = {"keyboard", "reading the keyboard", "no key is read"},
    [STAGE_ACPI] = {"acpi", "reading the ACPI tables",
                    "the ACPI timer, the HPET and memory nodes are unknown"},
    [STAGE_CORES] = {"cores", "reaching the other cores", "only the boot core can be used"},
    [STAGE_DISPLAY] = {"display", "looking for graphics adapters", "kernels get no frame buffer"},
    [STAGE_WINDOW] = {"window", "taking over the boot core", NULL},
    [STAGE_HPET] = {"hpet", "starting the HPET", "the HPET is left alone"},
    [STAGE_CLOCK] = {"clock", "reading the clocks",
                     "there is no date, and nanoseconds rest on the firmware's delay loop"},
    [STAGE_INTERRUPTS] = {"interrupts", "trying the interrupt controllers",
                          "the I/O APIC and the 8259 are left alone"},
    [STAGE_SENSORS] = {"sensors", "reading the sensors",
                       "there is no temperature, energy or count of SMIs"},
    [STAGE_COUNTERS] = {"counters", "proving the counters", "no event is counted"},
    [STAGE_UNCORE] = {"uncore", "proving the counters of memory traffic",
                      "memory traffic is not counted"},
    [STAGE_GPU] = {"gpu", "reading the GPUs' registers", "the GPUs give no figures"},
    [STAGE_MEMORY] = {"memory", "setting memory aside", NULL},
    [STAGE_RUN] = {"run", "measuring", NULL},
};

enum stage stage_named(const char *name)
{
    enum stage stage = 0;

    while (stage < STAGE_NONE && strcasecmp(name, stage_words[stage].name) != 0)
        stage++;
    return stage;
}

static bool refuse(const char *name, struct error *error)
{
    struct text known = {0};

    for (enum stage stage = 0; stage < STAGE_NONE; stage++)
        if (stage_words[stage].loss)
            text_add(&known, "%s, ", stage_words[stage].name);
    error_set(error, "'%.80s' is not one of %snone", name, known.bytes);
    text_free(&known);
    return false;
}

bool stage_list_parse(const char *list, int64_t *set, struct error *error)
{
    char name[MAX_ITEM];

    *set = 0;
    if (strcasecmp(list, "none") == 0)
        return true;
    while (list_next(&list, name)) {
        enum stage stage = stage_named(name);

        if (stage == STAGE_NONE || !stage_words[stage].loss)
            return refuse(name, error);
        *set |= INT64_C(1) << stage;
    }
    return true;
}
