/* The curves that Complexity() can fit, and the types of ComputeStatistics(). */
#ifndef BENCHMARK_STATISTICS_H_
#define BENCHMARK_STATISTICS_H_
#pragma GCC system_header

#include <vector>

#include "benchmark/types.h"

namespace benchmark {

enum BigO { oNone, o1, oN, oNSquared, oNCubed, oLogN, oNLogN, oAuto, oLambda };
enum StatisticUnit { kTime, kPercentage };

using BigOFunc = double(ComplexityN);
using StatisticsFunc = double(const std::vector<double> &);

} // namespace benchmark

#endif
