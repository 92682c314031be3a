/* Counts and units of time. */
#ifndef BENCHMARK_TYPES_H_
#define BENCHMARK_TYPES_H_
#pragma GCC system_header

#include "benchmark/barecycle_core.h"

namespace benchmark {

using IterationCount = int64_t;
using ComplexityN = int64_t;

enum TimeUnit { kNanosecond, kMicrosecond, kMillisecond, kSecond };

inline TimeUnit GetDefaultTimeUnit() { return static_cast<TimeUnit>(bc_gb_time_unit); }
inline void SetDefaultTimeUnit(TimeUnit unit) { bc_gb_time_unit = unit; }

inline const char *GetTimeUnitString(TimeUnit unit)
{
    static const char *const names[] = {"ns", "us", "ms", "s"};
    return names[unit];
}

inline double GetTimeUnitMultiplier(TimeUnit unit)
{
    static const double per_second[] = {1e9, 1e6, 1e3, 1};
    return per_second[unit];
}

} // namespace benchmark

#endif
