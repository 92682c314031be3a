/* Hooks for memory statistics and profilers. They compile, and are never called. */
#ifndef BENCHMARK_MANAGERS_H_
#define BENCHMARK_MANAGERS_H_
#pragma GCC system_header

#include "benchmark/types.h"

namespace benchmark {

class MemoryManager {
public:
    static constexpr int64_t TombstoneValue = INT64_MAX;

    struct Result {
        int64_t num_allocs = 0, max_bytes_used = 0;
        int64_t total_allocated_bytes = TombstoneValue, net_heap_growth = TombstoneValue;
        IterationCount memory_iterations = 0;
    };

    virtual ~MemoryManager() {}
    virtual void Start() = 0;
    /* Release 1.7 has the first form, and later ones the second. */
    virtual void Stop(Result *) {}
    virtual void Stop(Result &) {}
};

class ProfilerManager {
public:
    virtual ~ProfilerManager() {}
    virtual void AfterSetupStart() = 0;
    virtual void BeforeTeardownStop() = 0;
};

inline void RegisterMemoryManager(MemoryManager *manager)
{
    if (manager)
        bc_gb_ignore("RegisterMemoryManager");
}

inline void RegisterProfilerManager(ProfilerManager *manager)
{
    if (manager)
        bc_gb_ignore("RegisterProfilerManager");
}

} // namespace benchmark

#endif
