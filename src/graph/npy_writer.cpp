#include "graph/npy_writer.h"

#include <fmt/core.h>

#include "graph/elements.h"

namespace opvet {
namespace {

std::string npy_file(char kind, int width, const Shape& shape, std::span<const std::byte> bytes) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr size_t kAlignment = 64;
  std::string sizes;
  for (const int32_t size : shape) sizes += fmt::format("{},", size);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({})}}",
                                   width == 1 ? '|' : '<', kind, width, sizes);
  const size_t used = kMagic.size() + sizeof(uint16_t) + header.size() + 1;
  header.append((kAlignment - used % kAlignment) % kAlignment, ' ') += '\n';

  std::string file(kMagic);
  file += static_cast<char>(header.size() & 0xFF);
  file += static_cast<char>(header.size() >> 8);
  file += header;
  return file.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

char kind_of(ElementType type) {
  if (is_float(type)) return 'f';
  if (type == ElementType::boolean) return 'b';
  return info(type).lowest < 0 ? 'i' : 'u';
}

}  // namespace

std::string to_npy(ElementType type, const Shape& shape, std::span<const uint8_t> stored) {
  if (type != ElementType::i4) {
    return npy_file(kind_of(type), info(type).bits / 8, shape, std::as_bytes(stored));
  }
  std::vector<double> values(element_count(shape));
  widen(type, stored.data(), 0, values);
  return to_npy(ElementType::i8, shape, to_bytes(ElementType::i8, values));
}

std::string to_npy(const Shape& shape, std::span<const double> values) {
  return npy_file('f', sizeof(double), shape, std::as_bytes(values));
}

}  // namespace opvet
