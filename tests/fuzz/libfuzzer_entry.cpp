// What libFuzzer calls. OPVET_FUZZ names the reader.
#include <cstdlib>

#include "targets.h"

namespace {

const opvet::fuzz::Target& chosen() {
  static const char* const name = std::getenv("OPVET_FUZZ");
  static const auto& target = opvet::fuzz::target_named(name != nullptr ? name : "");
  return target;
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen().run({data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  opvet::Random random(seed);
  if (random.one_in(2)) {
    const opvet::Bytes changed = chosen().mutate({data, data + size}, random);
    if (changed.size() <= room) return std::ranges::copy(changed, data).out - data;
  }
  return LLVMFuzzerMutate(data, size, room);
}
}
