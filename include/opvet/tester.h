// The part of every tester that speaks to GoogleTest (C++17). See docs/kit.md.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "opvet/checking.h"

namespace opvet::kit {

// `Self` has `CheckResult Check(AnyDelegate) const`, which leaves the current test alone.
template <class Self>
class Tester {
 public:
  // The profile, in the words of --precision, --rounding and --trait.
  Self& Precision(std::string name) {
    declarations_.precision = std::move(name);
    return self();
  }
  Self& Rounding(std::string name) {
    declarations_.rounding = std::move(name);
    return self();
  }
  Self& Trait(std::string name) {
    declarations_.traits.push_back(std::move(name));
    return self();
  }
  Self& ExpectFp16Precision(bool fp16 = true) { return Precision(fp16 ? "fp16" : ""); }

  Self& RequireFullDelegation() {
    declarations_.require_full_delegation = true;
    return self();
  }

  // All of the above at once.
  Self& Declare(Declarations declarations) {
    declarations_ = std::move(declarations);
    return self();
  }

  // Fails the current test unless the delegate computes the case within its bounds. If it declines
  // the case, the test is marked as skipped and goes on.
  void Test(AnyDelegate delegate, const char* file = __builtin_FILE(),
            int line = __builtin_LINE()) const {
    const CheckResult result = static_cast<const Self&>(*this).Check(delegate);
    if (result.status == CheckResult::kFailed) ADD_FAILURE_AT(file, line) << result.message;
    if (result.status == CheckResult::kSkipped) GTEST_SKIP() << result.message;
  }

 private:
  friend Self;
  Tester() = default;

  const Declarations& declarations() const { return declarations_; }
  Self& self() { return static_cast<Self&>(*this); }

  Declarations declarations_;
};

}  // namespace opvet::kit
