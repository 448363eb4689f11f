#include "check/model_dump.h"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <mutex>

#include "report/output_file.h"

namespace opvet {

std::string dump_model(const std::string& folder, std::string_view line, const Bytes& model) {
  constexpr size_t kStemLength = 48;
  std::string stem(line.substr(0, kStemLength));
  std::ranges::replace_if(stem, [](uint8_t byte) { return std::isalnum(byte) == 0; }, '_');
  const std::string_view bytes(reinterpret_cast<const char*>(model.data()), model.size());
  const uint64_t hash = XXH64(bytes.data(), bytes.size(), XXH64(line.data(), line.size(), 0));
  std::string name = fmt::format("{}-{:016x}.tflite", stem, hash);

  static std::mutex mutex;  // Two jobs may hold the same case, and would find the file locked.
  const std::lock_guard lock(mutex);
  OutputFile(folder + "/" + name, bytes, "--dump_model_dir").append(bytes);
  return name;
}

}  // namespace opvet
