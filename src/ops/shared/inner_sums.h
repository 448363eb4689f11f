#pragma once

#include "ops/shared/products.h"
#include "oracle/store.h"

namespace opvet {

// Sums of products that a float operator goes on to work with, as a back end would hold them in
// `tensor`.
inline Operand inner_sums(const Tensor& tensor, const Evaluation& node, const Products& products,
                          AddTerms add_terms) {
  Store store(tensor, node.profile());
  Sink* const sink = &store;
  const Assumptions assumptions{node.profile(), node.independent_data()};
  put_products(Evaluation(node, {}, {&sink, 1}, assumptions), products, add_terms);
  store.finish();
  return store.take();
}

}  // namespace opvet
