// Makes the delegate that a test program's command line names (C++17). See docs/kit.md.
#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "opvet/checking.h"

namespace opvet {

// The same type as tflite::Interpreter::TfLiteDelegatePtr.
using TfLiteDelegatePtr = std::unique_ptr<TfLiteDelegate, void (*)(TfLiteDelegate*)>;

class StableDelegateEnvironment : public ::testing::Environment {
 public:
  // Takes the subject and profile flags and leaves the rest, so it may come before or after
  // InitGoogleTest. For a bad flag or settings file it prints the cause and returns false.
  bool InitFromCommandLine(int* argc, char** argv) {
    std::string error;
    if (kit::take_flags(*argc, argv, flags_, error)) return true;
    std::fprintf(stderr, "opvet: %s\n", error.c_str());
    return false;
  }

  // A new delegate. If none can be made, it is null and the current test fails.
  TfLiteDelegatePtr CreateDelegate() const {
    TfLiteDelegatePtr delegate(nullptr, kit::destroy_delegate);
    create(delegate);
    return delegate;
  }

  // The environment's own delegate, made on first use. It lasts until TearDown.
  TfLiteDelegate* GetDelegate() {
    if (cached_ == nullptr) create(cached_);
    return cached_.get();
  }

  // Its failure is fatal, so no test runs without a delegate.
  void SetUp() override {
    if (cached_ == nullptr) CreateDelegate();
  }

  void TearDown() override { cached_.reset(); }

 private:
  void create(TfLiteDelegatePtr& delegate) const {
    std::string error;
    delegate.reset(kit::create_delegate(flags_, error));
    if (delegate == nullptr) GTEST_FAIL() << error;
  }

  std::vector<std::string> flags_;
  TfLiteDelegatePtr cached_{nullptr, kit::destroy_delegate};
};

}  // namespace opvet
