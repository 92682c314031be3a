/* What a benchmark reports of itself: counters, bytes, items, manual time and complexity. */
#include "gbench/counters.h"

void bc_gb_forget_counters(void)
{
}
void bc_gb_add_manual_time(double seconds)
{
    (void)seconds;
}
void bc_gb_label(const char *label)
{
    (void)label;
}
void bc_gb_counter(const char *name, double value, int flags)
{
    (void)name, (void)value, (void)flags;
}
void bc_gb_complexity_n(int64_t n)
{
    (void)n;
}
void bc_gb_report_counters(struct bc *bc, const struct bc_gb_family *family, int64_t iterations,
                           int64_t unit)
{
    (void)bc, (void)family, (void)iterations, (void)unit;
}
