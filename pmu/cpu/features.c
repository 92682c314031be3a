/* Instruction sets by the names that GCC and Clang give them. */
#include "pmu/cpu/features.h"

#include <stdio.h>
#include <string.h>

#include "pmu/base/bits.h"
#include "pmu/cpu/feature_bits.h"
#include "pmu/cpu/leaf.h"

_Static_assert(sizeof((struct pmu_cpu *)0)->features == PMU_WORDS * sizeof(uint32_t), "words");

/* clang-format off */
static const struct named_feature {
    char name[20];
    uint16_t feature;
} named[] = {
#define IN(word, bit, name) {name, FEATURE(LEAF_##word, bit)}
    IN(1_ECX, 0, "sse3"), IN(1_ECX, 1, "pclmul"), IN(1_ECX, 3, "mwait"), IN(1_ECX, 9, "ssse3"),
    IN(1_ECX, 12, "fma"), IN(1_ECX, 13, "cx16"), IN(1_ECX, 19, "sse4.1"), IN(1_ECX, 20, "sse4.2"),
    IN(1_ECX, 20, "sse4"), IN(1_ECX, 20, "crc32"), IN(1_ECX, 22, "movbe"), IN(1_ECX, 23, "popcnt"),
    IN(1_ECX, 25, "aes"), IN(1_ECX, 26, "xsave"), IN(1_ECX, 28, "avx"), IN(1_ECX, 29, "f16c"),
    IN(1_ECX, 30, "rdrnd"),

    IN(1_EDX, 8, "cx8"), IN(1_EDX, 15, "cmov"), IN(1_EDX, 19, "clflush"), IN(1_EDX, 23, "mmx"),
    IN(1_EDX, 24, "fxsr"), IN(1_EDX, 25, "sse"), IN(1_EDX, 26, "sse2"),

    IN(7_EBX, 0, "fsgsbase"), IN(7_EBX, 2, "sgx"), IN(7_EBX, 3, "bmi"), IN(7_EBX, 4, "hle"),
    IN(7_EBX, 5, "avx2"), IN(7_EBX, 8, "bmi2"), IN(7_EBX, 9, "erms"), IN(7_EBX, 10, "invpcid"),
    IN(7_EBX, 11, "rtm"), IN(7_EBX, 16, "avx512f"), IN(7_EBX, 17, "avx512dq"),
    IN(7_EBX, 18, "rdseed"), IN(7_EBX, 19, "adx"), IN(7_EBX, 21, "avx512ifma"),
    IN(7_EBX, 23, "clflushopt"), IN(7_EBX, 24, "clwb"), IN(7_EBX, 26, "avx512pf"),
    IN(7_EBX, 27, "avx512er"), IN(7_EBX, 28, "avx512cd"), IN(7_EBX, 29, "sha"),
    IN(7_EBX, 30, "avx512bw"), IN(7_EBX, 31, "avx512vl"),

    IN(7_ECX, 0, "prefetchwt1"), IN(7_ECX, 1, "avx512vbmi"), IN(7_ECX, 3, "pku"),
    IN(7_ECX, 5, "waitpkg"), IN(7_ECX, 6, "avx512vbmi2"), IN(7_ECX, 7, "shstk"),
    IN(7_ECX, 8, "gfni"), IN(7_ECX, 9, "vaes"), IN(7_ECX, 10, "vpclmulqdq"),
    IN(7_ECX, 11, "avx512vnni"), IN(7_ECX, 12, "avx512bitalg"), IN(7_ECX, 14, "avx512vpopcntdq"),
    IN(7_ECX, 22, "rdpid"), IN(7_ECX, 23, "kl"), IN(7_ECX, 25, "cldemote"),
    IN(7_ECX, 27, "movdiri"), IN(7_ECX, 28, "movdir64b"), IN(7_ECX, 29, "enqcmd"),

    IN(7_EDX, 2, "avx5124vnniw"), IN(7_EDX, 3, "avx5124fmaps"), IN(7_EDX, 4, "fsrm"),
    IN(7_EDX, 5, "uintr"), IN(7_EDX, 8, "avx512vp2intersect"), IN(7_EDX, 14, "serialize"),
    IN(7_EDX, 16, "tsxldtrk"), IN(7_EDX, 18, "pconfig"), IN(7_EDX, 22, "amx-bf16"),
    IN(7_EDX, 23, "avx512fp16"), IN(7_EDX, 24, "amx-tile"), IN(7_EDX, 25, "amx-int8"),

    IN(7_1_EAX, 0, "sha512"), IN(7_1_EAX, 1, "sm3"), IN(7_1_EAX, 2, "sm4"),
    IN(7_1_EAX, 3, "raoint"), IN(7_1_EAX, 4, "avxvnni"), IN(7_1_EAX, 5, "avx512bf16"),
    IN(7_1_EAX, 7, "cmpccxadd"), IN(7_1_EAX, 21, "amx-fp16"), IN(7_1_EAX, 22, "hreset"),
    IN(7_1_EAX, 23, "avxifma"),

    IN(7_1_EDX, 4, "avxvnniint8"), IN(7_1_EDX, 5, "avxneconvert"), IN(7_1_EDX, 8, "amx-complex"),
    IN(7_1_EDX, 10, "avxvnniint16"), IN(7_1_EDX, 14, "prefetchi"), IN(7_1_EDX, 19, "avx10.1"),

    IN(D_1_EAX, 0, "xsaveopt"), IN(D_1_EAX, 1, "xsavec"), IN(D_1_EAX, 3, "xsaves"),

    IN(X1_ECX, 0, "sahf"), IN(X1_ECX, 5, "lzcnt"), IN(X1_ECX, 5, "abm"), IN(X1_ECX, 6, "sse4a"),
    IN(X1_ECX, 8, "prfchw"), IN(X1_ECX, 11, "xop"), IN(X1_ECX, 15, "lwp"), IN(X1_ECX, 16, "fma4"),
    IN(X1_ECX, 21, "tbm"), IN(X1_ECX, 29, "mwaitx"),

    IN(X1_EDX, 26, "pdpe1gb"), IN(X1_EDX, 27, "rdtscp"), IN(X1_EDX, 30, "3dnowa"),
    IN(X1_EDX, 31, "3dnow"),

    IN(X8_EBX, 0, "clzero"), IN(X8_EBX, 4, "rdpru"), IN(X8_EBX, 9, "wbnoinvd"),
#undef IN
};
/* clang-format on */

void pmu_read_features(const struct pmu_hw *hw, struct pmu_cpu *cpu)
{
    struct pmu_cpuid basic = pmu_leaf(hw, 1, 0), power = pmu_leaf(hw, 6, 0);
    struct pmu_cpuid more = pmu_leaf(hw, 7, 0), extended = pmu_leaf(hw, 0x80000001, 0);
    struct pmu_cpuid yet_more = more.eax >= 1 ? pmu_leaf(hw, 7, 1) : (struct pmu_cpuid){0};
    const uint32_t words[PMU_WORDS] = {
        [LEAF_1_ECX] = basic.ecx,
        [LEAF_1_EDX] = basic.edx,
        [LEAF_6_EAX] = power.eax,
        [LEAF_6_ECX] = power.ecx,
        [LEAF_7_EBX] = more.ebx,
        [LEAF_7_ECX] = more.ecx,
        [LEAF_7_EDX] = more.edx,
        [LEAF_7_1_EAX] = yet_more.eax,
        [LEAF_7_1_EDX] = yet_more.edx,
        [LEAF_D_1_EAX] = pmu_leaf(hw, 0xd, 1).eax,
        [LEAF_X1_ECX] = extended.ecx,
        [LEAF_X1_EDX] = extended.edx,
        [LEAF_X7_EDX] = pmu_leaf(hw, 0x80000007, 0).edx,
        [LEAF_X8_EBX] = pmu_leaf(hw, 0x80000008, 0).ebx,
    };

    memcpy(cpu->features, words, sizeof words);
}

static const struct named_feature *find(const char *name)
{
    for (size_t i = 0; i < LENGTH(named); i++)
        if (strcmp(named[i].name, name) == 0)
            return &named[i];
    return NULL;
}

bool pmu_feature_is_known(const char *name)
{
    return find(name) != NULL;
}

bool pmu_has_feature(const struct pmu_cpu *cpu, const char *name)
{
    const struct named_feature *found = find(name);

    return found && cpu_has(cpu, found->feature);
}

void pmu_list_features(const struct pmu_cpu *cpu, char *text, size_t size)
{
    size_t used = 0;

    *text = '\0';
    for (size_t i = 0; i < LENGTH(named) && used + strlen(named[i].name) + 1 < size; i++)
        if (cpu_has(cpu, named[i].feature))
            used += (size_t)snprintf(text + used, size - used, "%s,", named[i].name);
}
