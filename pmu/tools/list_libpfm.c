/* Prints every core event that the installed libpfm4 knows, for any x86 processor, a line each:
 * its table, name, select, filter (or -) and description, with tabs between. */
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_text(const char *text)
{
    for (; text && *text; text++)
        putchar(*text == '\t' || *text == '\n' ? ' ' : *text);
}

/* An event that needs more than one unit mask does not encode, and is left out. */
static void print_event(const char *table, const pfm_event_info_t *event,
                        const pfm_event_attr_info_t *umask)
{
    uint64_t codes[8] = {0};
    pfm_pmu_encode_arg_t encoded = {.codes = codes, .count = 8, .size = sizeof encoded};
    char name[512];

    snprintf(name, sizeof name, "%s::%s%s%s", table, event->name, umask ? ":" : "",
             umask ? umask->name : "");
    if (pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &encoded) != PFM_SUCCESS)
        return;
    printf("%s\t%s\t%" PRIx64 "\t", table, name + strlen(table) + 2, codes[0]);
    if (encoded.count > 1)
        printf("%" PRIx64 "\t", codes[1]);
    else
        printf("-\t");
    print_text(event->desc);
    if (umask) {
        print_text(": ");
        print_text(umask->desc);
    }
    putchar('\n');
}

static void print_table(const pfm_pmu_info_t *table)
{
    for (int index = table->first_event; index != -1; index = pfm_get_event_next(index)) {
        pfm_event_info_t event = {.size = sizeof event};

        if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
            continue;
        print_event(table->name, &event, NULL);
        for (int i = 0; i < event.nattrs; i++) {
            pfm_event_attr_info_t umask = {.size = sizeof umask};

            if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &umask) == PFM_SUCCESS &&
                umask.type == PFM_ATTR_UMASK)
                print_event(table->name, &event, &umask);
        }
    }
}

int main(void)
{
    int status;

    /* Otherwise libpfm4 encodes for this machine's processor alone. */
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    unsetenv("LIBPFM_FORCE_PMU");
    status = pfm_initialize();
    if (status != PFM_SUCCESS) {
        fprintf(stderr, "libpfm4: %s\n", pfm_strerror(status));
        return EXIT_FAILURE;
    }
    for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t table = {.size = sizeof table};

        if (pfm_get_pmu_info((pfm_pmu_t)id, &table) == PFM_SUCCESS &&
            table.type == PFM_PMU_TYPE_CORE)
            print_table(&table);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
