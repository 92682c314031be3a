/* A figure of the user's own. Its flags say how it is scaled by iterations and time. */
#ifndef BENCHMARK_COUNTER_H_
#define BENCHMARK_COUNTER_H_
#pragma GCC system_header

#include <map>
#include <string>

#include "benchmark/barecycle_core.h"

namespace benchmark {

class Counter {
public:
    enum Flags {
        kDefaults = 0,
        kIsRate = BC_GB_RATE,
        kAvgThreads = BC_GB_PER_THREAD,
        kAvgThreadsRate = BC_GB_PER_THREAD | BC_GB_RATE,
        kIsIterationInvariant = BC_GB_EACH_ITERATION,
        kIsIterationInvariantRate = BC_GB_EACH_ITERATION | BC_GB_RATE,
        kAvgIterations = BC_GB_PER_ITERATION,
        kAvgIterationsRate = BC_GB_PER_ITERATION | BC_GB_RATE,
        kInvert = BC_GB_INVERT,
    };
    enum OneK { kIs1000 = 1000, kIs1024 = 1024 };

    Counter(double amount = 0, Flags how = kDefaults, OneK thousand = kIs1000)
        : value(amount), flags(how), oneK(thousand)
    {
    }
    operator const double &() const { return value; }
    operator double &() { return value; }

    double value;
    Flags flags;
    OneK oneK;
};

constexpr Counter::Flags operator|(Counter::Flags one, Counter::Flags other)
{
    return static_cast<Counter::Flags>(static_cast<int>(one) | static_cast<int>(other));
}

using UserCounters = std::map<std::string, Counter>;

} // namespace benchmark

#endif
