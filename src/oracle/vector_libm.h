#pragma once

#include <cmath>

// The C library's functions, under names for which a vectorised loop calls glibc's vector forms.
// Those are within 4 units of float64's last place, far inside any bound. They differ between
// processors, so they must not make a case's data, nor a result that has to be exact.
#if defined(__x86_64__) && !defined(__clang__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 35)
#define OPVET_FROM_LIBM(name) noexcept __asm__(#name) __attribute__((const, simd("notinbranch")))
#else
#define OPVET_FROM_LIBM(name) noexcept __asm__(#name) __attribute__((const))
#endif

namespace opvet {

extern "C" {
double vector_cbrt(double) OPVET_FROM_LIBM(cbrt);
double vector_cos(double) OPVET_FROM_LIBM(cos);
double vector_erfc(double) OPVET_FROM_LIBM(erfc);
double vector_exp(double) OPVET_FROM_LIBM(exp);
double vector_expm1(double) OPVET_FROM_LIBM(expm1);
double vector_log(double) OPVET_FROM_LIBM(log);
double vector_pow(double, double) OPVET_FROM_LIBM(pow);
double vector_sin(double) OPVET_FROM_LIBM(sin);
double vector_tanh(double) OPVET_FROM_LIBM(tanh);
}

}  // namespace opvet

#undef OPVET_FROM_LIBM
