/* The library is always linked statically, so nothing is exported. */
#ifndef BENCHMARK_EXPORT_H
#define BENCHMARK_EXPORT_H

#define BENCHMARK_EXPORT
#define BENCHMARK_NO_EXPORT

#endif
