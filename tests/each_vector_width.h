#pragma once

#include <gtest/gtest.h>

#include "graph/vectorized.h"

namespace opvet {

class AtEachVectorWidth : public testing::TestWithParam<int> {
 protected:
  void SetUp() override { vector_width = static_cast<VectorWidth>(GetParam()); }
  void TearDown() override { vector_width = widest_; }

 private:
  VectorWidth widest_ = vector_width;
};

inline auto supported_widths() { return testing::Range(0, static_cast<int>(vector_width) + 1); }

}  // namespace opvet
