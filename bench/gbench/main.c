/* The main() of a suite that has none. As a member of an archive, it is linked only then. */
#include <benchmark/barecycle_core.h>

int main(void)
{
    bc_gb_run("");
    return 0;
}
