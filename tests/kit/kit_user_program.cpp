// A test program as a delegate's author would write it, with no runtime of its own.
#include <cstdio>

#include "opvet/kit.h"

namespace {

opvet::StableDelegateEnvironment* environment = nullptr;

TEST(User, Add) {
  opvet::SingleOpModelBuilder()
      .AddInput("f32", {2, 3})
      .AddInput("f32", {2, 3})
      .AddOutput("f32", {2, 3})
      .AddOperator("ADD")
      .Test(environment->GetDelegate());
}

TEST(User, Conv) {
  opvet::Conv2DTester().InputHeight(5).KernelHeight(3).Test(environment->GetDelegate());
}

TEST(User, NewDelegate) {
  const opvet::TfLiteDelegatePtr delegate = environment->CreateDelegate();
  EXPECT_NE(delegate.get(), environment->GetDelegate());
  opvet::OpTester("MUL f32 a=2x3 b=2x3").Test(delegate.get());
}

}  // namespace

int main(int argc, char** argv) {
  environment = new opvet::StableDelegateEnvironment;
  testing::AddGlobalTestEnvironment(environment);
  if (!environment->InitFromCommandLine(&argc, argv)) return 2;
  testing::InitGoogleTest(&argc, argv);
  for (int i = 1; i < argc; ++i) std::printf("left over: %s\n", argv[i]);
  return RUN_ALL_TESTS();
}
