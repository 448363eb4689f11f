#include <opvet/kit.h>

namespace {

opvet::StableDelegateEnvironment* environment = nullptr;

TEST(Delegate, Convolves) {
  opvet::Conv2DTester().InputHeight(9).InputWidth(9).KernelHeight(3).SamePadding().Test(
      environment->GetDelegate());
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  environment = new opvet::StableDelegateEnvironment;
  testing::AddGlobalTestEnvironment(environment);
  return environment->InitFromCommandLine(&argc, argv) ? RUN_ALL_TESTS() : 2;
}
