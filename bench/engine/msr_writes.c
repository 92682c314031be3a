/* BC_MSR_EVENT: an MSR that counts once others have been set up. The writes come from a kernel's
 * attributes alone, so they are signed with the image. */
#include <msr.h>
#include <stdio.h>
#include <string.h>

#include "measure.h"

#define MAX_WRITES 32

struct write {
    uint64_t msr, value;
};

/* Returns what follows the number, or NULL if there is none or it is too large. */
static const char *scan_hex(const char *at, uint64_t most, uint64_t *value)
{
    static const char digits[] = "0123456789abcdef";
    const char *digit;

    if (at[0] != '0' || lower_case(at[1]) != 'x')
        return NULL;
    const char *first = at += 2;
    for (*value = 0; *at && (digit = strchr(digits, lower_case(*at))); at++) {
        if (*value > most >> 4)
            return NULL;
        *value = *value << 4 | (uint64_t)(digit - digits);
    }
    return at > first ? at : NULL;
}

static bool parse_write(const char *text, struct write *write)
{
    const char *at = scan_hex(text, UINT32_MAX, &write->msr);

    at = at && *at == '=' ? scan_hex(at + 1, UINT64_MAX, &write->value) : NULL;
    return at && !*at;
}

bool msr_events_check(const struct bc_attribute_ *attribute, struct error *error)
{
    const char *writes = attribute->value;
    struct write write;
    const char *tag = scan_hex(attribute->key + strlen("msr:"), UINT32_MAX, &write.msr);
    char item[MAX_ITEM];

    if (!tag || *tag != ':' || strlen(attribute->key) >= PMU_TEXT)
        return error_set(error, "'%.200s' needs a 32-bit address in hex, and a short tag",
                         attribute->key);
    for (unsigned count = 1; list_next(&writes, item); count++) {
        if (count > MAX_WRITES)
            return error_set(error, "more writes than the limit of %d", MAX_WRITES);
        if (!parse_write(item, &write))
            return error_set(error, "'%.200s' is not a write in hex, such as 0x1a4=0xf", item);
    }
    return true;
}

void msr_events_gather(struct measurement *m)
{
    struct pmu_event group[PMU_MAX_GROUP];
    char plain[PMU_TEXT];

    FOR_EACH_ATTRIBUTE (asked, m->subject.kernel, BC_MSR_EVENT_) {
        const char *tag = strchr(asked->key + strlen("msr:"), ':');

        snprintf(plain, sizeof plain, "%.*s", (int)(tag - asked->key), asked->key);
        pmu_resolve(m->pmu, plain, group);
        snprintf(group->key, sizeof group->key, "%s", asked->key);
        events_add(m, group);
    }
}

const char *msr_events_writes(const struct measurement *m, size_t event)
{
    FOR_EACH_ATTRIBUTE (asked, m->subject.kernel, BC_MSR_EVENT_)
        if (strcmp(asked->key, m->events[event].key) == 0)
            return asked->value;
    return NULL;
}

/* A register that cannot be read is not written, as there would be nothing to put back. */
const char *msr_events_set_up(const struct measurement *m, const struct pmu_pass *pass,
                              struct pmu_undo *undo)
{
    static struct error refusal;
    const char *writes = pass->count > 0 ? msr_events_writes(m, pass->slots[0].event) : NULL;
    char item[MAX_ITEM];
    struct write write;

    undo->count = 0;
    while (writes && list_next(&writes, item) && parse_write(item, &write)) {
        if (!pmu_change(&port_hw, undo, (uint32_t)write.msr, UINT64_MAX, write.value)) {
            pmu_restore(&port_hw, undo);
            error_set(&refusal, "MSR 0x%x cannot be read, or does not take the value 0x%llx",
                      (unsigned)write.msr, (unsigned long long)write.value);
            return refusal.message;
        }
    }
    return NULL;
}
