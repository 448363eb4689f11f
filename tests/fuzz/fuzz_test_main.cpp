// The fuzz targets without libFuzzer.
//
//   fuzz_test mutate READER COUNT [SEED]  runs that many changed seeds; a fault ends the program
//   fuzz_test seeds READER FOLDER         writes the seeds
//   fuzz_test run READER FILE             runs one input, such as libFuzzer's find
#include <fstream>
#include <iostream>
#include <iterator>

#include "graph/error.h"
#include "targets.h"

namespace opvet::fuzz {
namespace {

void save(const std::string& path, const Bytes& bytes) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()),
             static_cast<std::streamsize>(bytes.size()));
}

void mutate(const Target& target, size_t count, uint64_t seed) {
  const std::vector<Bytes> seeds = target.seeds();
  size_t taken = 0;
  for (size_t round = 0; round < count; ++round) {
    Random random = Random(seed).fork(round);
    const Bytes& original = seeds[round % seeds.size()];
    const Bytes input = (random.one_in(3) ? mutate_bytes : target.mutate)(original, random);
    try {
      taken += target.run(input) ? 1 : 0;
    } catch (const std::exception& error) {
      const std::string path = fmt::format("fault-{}-{}-{}", target.name, seed, round);
      save(path, input);
      fail("{}: {}", path, error.what());
    }
  }
  fmt::print("{} of {} inputs were taken\n", taken, count);
  require(taken > count / 50 && taken < count, "the changes must meet both outcomes");
}

void run(const std::vector<std::string>& arguments) {
  const Target& target = target_named(arguments.at(1));
  if (arguments[0] == "mutate") {
    mutate(target, std::stoul(arguments.at(2)),
           arguments.size() > 3 ? std::stoul(arguments[3]) : 1);
  } else if (arguments[0] == "seeds") {
    int number = 0;
    for (const Bytes& seed : target.seeds())
      save(fmt::format("{}/seed-{}", arguments.at(2), number++), seed);
  } else {
    std::ifstream file(arguments.at(2), std::ios::binary);
    require(file.is_open(), "cannot open {}", arguments[2]);
    fmt::print("{}\n",
               target.run(Bytes(std::istreambuf_iterator<char>(file), {})) ? "taken" : "refused");
  }
}

}  // namespace
}  // namespace opvet::fuzz

int main(int argc, char** argv) try {
  opvet::fuzz::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
