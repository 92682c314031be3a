/* libmvec chooses its code from glibc's description of the processor. If that were left empty, it
 * would quietly call the scalar function for each element. */
#include "efi/runtime/vector_maths.h"

#include <cpuid.h>

/* The start of glibc's struct cpu_features, as it has been since 2.33. The rest stays zero. */
struct {
    unsigned identity[5];
    struct {
        unsigned present[4], active[4];
    } leaves[32];
} glibc_cpu_features __asm__("_dl_x86_cpu_features");

/* The quiet window enables every kind of vector register, so what is present is also active. */
void bc_describe_core_to_libmvec(void)
{
    static const unsigned leaves[] = {1, 7};

    for (unsigned i = 0; i < sizeof leaves / sizeof *leaves; i++) {
        unsigned *active = glibc_cpu_features.leaves[i].active;

        __get_cpuid_count(leaves[i], 0, &active[0], &active[1], &active[2], &active[3]);
    }
}
