#pragma once

#include "graph/vectorized.h"
#include "oracle/estimate.h"

// A function of estimates, applied to whole tiles without drift. Exact tiles get a loop of their
// own, from which the compiler drops all that handles errors.
namespace opvet {

// Counts the drift, if there is any, into the sigmas.
inline void fold_drift(Tile& tile) {
  if (tile.drift == nullptr) return;
  vector_for(tile.size, [=](size_t i) { tile.sigma[i] += tile.drift[i] / kConfidence; });
  tile.drift = nullptr;
}

// Sets y[i] = f(x[i]). The two may be one tile.
template <class Function>
void map_tile(const Tile& x, const Tile& y, const Function& f) {
  if (x.exact) return vector_for(y.size, [=](size_t i) { y.set(i, f(Estimate{x.value[i]})); });
  vector_for(y.size, [=](size_t i) { y.set(i, f(x.plain(i))); });
}

// Sets y[i] = f(a[i], b[i]).
template <class Function>
void map_tiles(const Tile& a, const Tile& b, const Tile& y, const Function& f) {
  if (a.exact && b.exact) {
    return vector_for(y.size,
                      [=](size_t i) { y.set(i, f(Estimate{a.value[i]}, Estimate{b.value[i]})); });
  }
  vector_for(y.size, [=](size_t i) { y.set(i, f(a.plain(i), b.plain(i))); });
}

}  // namespace opvet
