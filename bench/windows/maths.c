/* The maths functions of Microsoft's C runtime. On Windows a long has 32 bits. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "windows/define.h"

/* Each defines the function for double and for float. */
#define UNARY(name) PASS_1(double, name, name, double) PASS_1(float, name##f, name##f, float)
#define BINARY(name) \
    PASS_2(double, name, name, double, double) PASS_2(float, name##f, name##f, float, float)
#define TO_INTEGER(type, name) \
    PASS_1(type, name, name, double) PASS_1(type, name##f, name##f, float)
#define WITH(name, type) \
    PASS_2(double, name, name, double, type) PASS_2(float, name##f, name##f, float, type)

/* The numbers that Microsoft's math.h has for NaN, infinite, normal, subnormal and zero. */
#define CLASSIFY(x) __builtin_fpclassify(2, 1, -1, -2, 0, x)

UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(ceil)
UNARY(cos)
UNARY(cosh)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp2)
UNARY(expm1)
UNARY(fabs)
UNARY(floor)
UNARY(lgamma)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(nearbyint)
UNARY(rint)
UNARY(round)
UNARY(sin)
UNARY(sinh)
UNARY(sqrt)
UNARY(tan)
UNARY(tanh)
UNARY(tgamma)
UNARY(trunc)
BINARY(atan2)
BINARY(copysign)
BINARY(fdim)
BINARY(fmax)
BINARY(fmin)
BINARY(fmod)
BINARY(hypot)
BINARY(nextafter)
BINARY(pow)
BINARY(remainder)
TO_INTEGER(int, ilogb)
TO_INTEGER(int32_t, lrint)
TO_INTEGER(int32_t, lround)
TO_INTEGER(int64_t, llrint)
TO_INTEGER(int64_t, llround)
WITH(frexp, int *)
WITH(ldexp, int)
WITH(scalbn, int)
WITH(modf, void *)
PASS_3(double, fma, fma, double, double, double)
PASS_3(float, fmaf, fmaf, float, float, float)
PASS_3(double, remquo, remquo, double, double, int *)
PASS_3(float, remquof, remquof, float, float, int *)
PASS_2(double, _hypot, hypot, double, double)
PASS_2(float, _hypotf, hypotf, float, float)
PASS_2(double, _copysign, copysign, double, double)
PASS_2(float, _copysignf, copysignf, float, float)
PASS_1(int, _isnan, isnan, double)
PASS_1(int, _finite, isfinite, double)
PASS_1(short, _dclass, CLASSIFY, double)
PASS_1(short, _ldclass, CLASSIFY, double)
PASS_1(short, _fdclass, CLASSIFY, float)
PASS_1(int, _dsign, signbit, double)
PASS_1(int, _fdsign, signbit, float)
PASS_1(int, abs, abs, int)
PASS_1(int32_t, labs, abs, int32_t)
PASS_1(int64_t, llabs, llabs, int64_t)

DEFINE(short, _dtest, const double *x)
{
    return CLASSIFY(*x);
}

DEFINE(short, _fdtest, const float *x)
{
    return CLASSIFY(*x);
}
