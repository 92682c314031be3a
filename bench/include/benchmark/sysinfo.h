/* What a suite may ask about the machine. */
#ifndef BENCHMARK_SYSINFO_H_
#define BENCHMARK_SYSINFO_H_
#pragma GCC system_header

#include <string>
#include <vector>

#include "benchmark/barecycle_core.h"

namespace benchmark {

struct CPUInfo {
    struct CacheInfo {
        std::string type;
        int level, size, num_sharing;
    };
    enum Scaling { UNKNOWN, ENABLED, DISABLED };

    static const CPUInfo &Get()
    {
        static const CPUInfo info;
        return info;
    }

    int num_cpus = bc_gb_cpu_count();
    Scaling scaling = UNKNOWN;
    double cycles_per_second = bc_gb_ticks_per_second();
    std::vector<CacheInfo> caches;
    std::vector<double> load_avg;

private:
    CPUInfo()
    {
        const char *type;
        int level, size, sharers;

        for (unsigned i = 0; bc_gb_cache(i, &type, &level, &size, &sharers); i++)
            caches.push_back({type, level, size, sharers});
    }
};

struct SystemInfo {
    enum class ASLR { UNKNOWN, ENABLED, DISABLED };

    static const SystemInfo &Get()
    {
        static const SystemInfo info = {"barecycle", ASLR::UNKNOWN};
        return info;
    }

    std::string name;
    ASLR ASLRStatus;
};

} // namespace benchmark

#endif
