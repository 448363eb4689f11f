// The smallest plug-in: opvet check --plugin build/librelu_plugin.so --op RELU
#include <algorithm>

#include "opvet/fixture.h"

struct Relu : opvet::plugin::Fixture {
  static Description describe() { return {.name = "relu", .version = "1.0"}; }

  void setup(const Call& call) {
    opvet::plugin::decline_unless(call.is("RELU") && call.input().type() == "f32",
                                  "it has only a float32 RELU");
    count = call.input().elements();
  }

  void run(const Call& call) const {
    const float* input = call.input().data<float>();
    float* output = call.output().data<float>();
    for (size_t i = 0; i < count; ++i) output[i] = std::max(input[i], 0.0F);
  }

  size_t count = 0;
};

OPVET_PLUGIN(Relu)
