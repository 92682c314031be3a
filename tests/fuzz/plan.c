/* libFuzzer's way into the plan parser. Any plan that loads must resolve to one that loads too. */
#include <stdlib.h>
#include <string.h>

#include "engine/base/error.h"
#include "engine/plan/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct plan plan, again = {0};
    struct error error;

    if (plan_load(&plan, "plan.ini", (const char *)bytes, length, NULL, 0, &error)) {
        if (!plan_load(&again, "resolved", plan.resolved.bytes, plan.resolved.length, NULL, 0,
                       &error) ||
            again.job_count != plan.job_count ||
            strcmp(again.resolved.bytes, plan.resolved.bytes) != 0)
            abort();
    } else if (strncmp(error.message, "plan.ini", strlen("plan.ini")) != 0) {
        abort();
    }
    plan_free(&plan);
    plan_free(&again);
    return 0;
}
