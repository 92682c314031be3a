/* A kernel as `barecycle list` shows it. */
#include "engine/catalog/describe.h"

#include "engine/base/json_write.h"
#include "engine/base/list.h"
#include "engine/catalog/kernels.h"

void kernel_describe(const struct bc_kernel_ *kernel, struct text *out)
{
    const char *about = kernel_attribute(kernel, BC_ABOUT_);
    char set[MAX_ITEM];

    json_open(out, NULL, '{');
    json_string(out, "name", kernel->name);
    json_string(out, "about", about ? about : "");
    json_open(out, "sweeps", '{');
    FOR_EACH_ATTRIBUTE (sweep, kernel, BC_SWEEP_)
        json_string(out, sweep->key, sweep->value);
    json_close(out, '}');
    json_open(out, "needs", '[');
    FOR_EACH_ATTRIBUTE (needs, kernel, BC_NEEDS_)
        for (const char *sets = needs->value; list_next(&sets, set);)
            json_string(out, NULL, set);
    json_close(out, ']');
    json_open(out, "groups", '[');
    FOR_EACH_ATTRIBUTE (group, kernel, BC_GROUP_)
        json_string(out, NULL, group->key);
    json_close(out, ']');
    json_bool(out, "ring0", kernel_attribute(kernel, BC_RING0_) != NULL);
    text_add(out, "}\n");
}
