/* Temporary: include the headers below directly. */
#include "pmu/base/hw.h"
