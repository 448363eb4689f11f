// Plain loops, compiled once for each width of vector and chosen by what the processor has. A step
// gives the same bits in each, as no product is fused with a sum.
//
// A step stays scalar unless it captures by value, calls only what can be inlined, and combines no
// captured bool with another condition.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace opvet {

// std::clamp, in a form that vectorises. A NaN stays one.
inline double limited(double x, double low, double high) {
  return std::min(std::max(x, low), high);
}

enum class VectorWidth : uint8_t { baseline, avx2, avx512 };
// The widest that the processor has. Tests lower it.
extern VectorWidth vector_width;

#ifdef __x86_64__

template <class Work>
[[gnu::flatten, gnu::noinline]] auto on_baseline(Work work) {
  return work();
}

template <class Work>
[[gnu::flatten, gnu::noinline, gnu::target("avx2")]] auto on_avx2(Work work) {
  return work();
}

template <class Work>
[[gnu::flatten, gnu::noinline, gnu::target("avx512f,avx512vl,avx512dq,avx512bw")]] auto on_avx512(
    Work work) {
  return work();
}

// Calls `work`, whose `each_lane` loops then use the widest vectors.
template <class Work>
auto on_widest_vectors(const Work& work) {
  if (vector_width == VectorWidth::avx512) return on_avx512(work);
  return vector_width == VectorWidth::avx2 ? on_avx2(work) : on_baseline(work);
}

#else

template <class Work>
[[gnu::flatten]] auto on_widest_vectors(Work work) {
  return work();
}

#endif

// Calls step(i) for each i below `count`, several at once: none may read what another writes.
template <class Step>
void each_lane(size_t count, const Step& step) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) step(i);
}

template <class Step>
void vector_for(size_t count, const Step& step) {
  on_widest_vectors([count, step] { each_lane(count, step); });
}

// The terms are added in any order.
template <class Term>
double vector_sum(size_t count, const Term& term) {
  return on_widest_vectors([count, term] {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; ++i) sum += term(i);
    return sum;
  });
}

// Passes over NaNs.
template <class Term>
double vector_max(size_t count, const Term& term) {
  return on_widest_vectors([count, term] {
    double largest = -INFINITY;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; ++i) largest = std::max(largest, term(i));
    return largest;
  });
}

template <class Predicate>
bool vector_all(size_t count, const Predicate& holds) {
  return vector_sum(count, [holds](size_t i) { return holds(i) ? 0.0 : 1.0; }) == 0;
}

}  // namespace opvet
