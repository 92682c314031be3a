/* The text of a BC_MSR_EVENT attribute. */
#include "engine/plan/msr_writes.h"

#include <string.h>
#include <strings.h>

#include "engine/base/list.h"
#include "pmu/base/number.h"
#include "pmu/base/sizes.h"

#define MAX_WRITES 32

/* Returns what follows the number, or NULL if there is none or it is too large. */
static const char *scan_hex(const char *at, uint64_t most, uint64_t *value)
{
    return strncasecmp(at, "0x", 2) == 0 ? number_scan(at + 2, 16, most, value) : NULL;
}

bool msr_write_parse(const char *text, struct msr_write *write)
{
    const char *at = scan_hex(text, UINT32_MAX, &write->msr);

    at = at && *at == '=' ? scan_hex(at + 1, UINT64_MAX, &write->value) : NULL;
    return at && !*at;
}

bool msr_writes_check(const struct bc_attribute_ *attribute, struct error *error)
{
    const char *writes = attribute->value;
    struct msr_write write;
    const char *tag = scan_hex(attribute->key + strlen("msr:"), UINT32_MAX, &write.msr);
    char item[MAX_ITEM];

    if (!tag || *tag != ':' || strlen(attribute->key) >= PMU_TEXT)
        return error_set(error, "'%.200s' needs a 32-bit address in hex, and a short tag",
                         attribute->key);
    for (unsigned count = 1; list_next(&writes, item); count++) {
        if (count > MAX_WRITES)
            return error_set(error, "more writes than the limit of %d", MAX_WRITES);
        if (!msr_write_parse(item, &write))
            return error_set(error, "'%.200s' is not a write in hex, such as 0x1a4=0xf", item);
    }
    return true;
}
