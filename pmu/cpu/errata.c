/* The table of errata. Its facts are from the `Errata` field of Intel's perfmon event files. */
#include "pmu/cpu/errata.h"

#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/cpu/designs.h"
#include "pmu/cpu/select.h"

#define ANY_MODEL 0

static const struct {
    const char *design;
    uint8_t model;
    uint64_t config;
    const char *ids;
} errata[] = {
    {"Haswell", ANY_MODEL, CODE(0x00, 0x01), "HSD140, HSD143"},
    {"Haswell", ANY_MODEL, CODE(0xc0, 0x00), "HSD11, HSD140"},
    {"Haswell", ANY_MODEL, CODE(0xd0, 0x81), "HSD29, HSM30"},
    {"Haswell", ANY_MODEL, CODE(0xd0, 0x82), "HSD29, HSM30"},
    {"Haswell", ANY_MODEL, CODE(0xd1, 0x08), "HSM30"},
    {"Haswell", ANY_MODEL, CODE(0xd1, 0x10), "HSD29, HSM30"},
    {"Broadwell", ANY_MODEL, CODE(0x08, 0x0e), "BDM69"},
    {"Broadwell", ANY_MODEL, CODE(0xc0, 0x00), "BDM61"},
    {"Skylake", ANY_MODEL, CODE(0x2e, 0x41), "SKL057"},
    {"Skylake", ANY_MODEL, CODE(0x2e, 0x4f), "SKL057"},
    {"Skylake", ANY_MODEL, CODE(0xc0, 0x00), "SKL091, SKL044"},
    {"Skylake", ANY_MODEL, CODE(0xc4, 0x00), "SKL091"},
    {"Crestmont", 0xaa, CODE(0xc4, 0x00), "MTL012, MTL013"},
    {"Crestmont", 0xac, CODE(0xc4, 0x00), "MTL012, MTL013"},
    {"Crestmont", 0xb5, CODE(0xc4, 0x00), "MTL012, MTL013"},
    {"Crestmont", 0xc5, CODE(0xc4, 0x00), "ARL010, ARL011"},
    {"Crestmont", 0xaf, CODE(0xc4, 0x00), "SRF6, SRF7"},
};

const char *pmu_errata(const struct pmu_cpu *cpu, uint64_t config)
{
    for (size_t i = 0; cpu->design->name && i < LENGTH(errata); i++)
        if (errata[i].config == config && strcmp(errata[i].design, cpu->design->name) == 0 &&
            (errata[i].model == ANY_MODEL || errata[i].model == cpu->model))
            return errata[i].ids;
    return NULL;
}
