#include "model/npy_reader.h"

#include <re2/re2.h>

#include <charconv>
#include <cstring>

#include "graph/error.h"
#include "graph/text.h"

namespace opvet {
namespace {

using enum ElementType;

constexpr std::string_view kMagic = "\x93NUMPY";

// What follows a key in the header, which is a Python dictionary.
std::string field(const std::string& header, std::string_view key, std::string_view value) {
  std::string text;
  const RE2 pattern(fmt::format(R"(['"]{}['"]\s*:\s*{})", key, value), RE2::Latin1);
  require(RE2::PartialMatch(header, pattern, &text), "its header has no valid '{}'", key);
  return text;
}

ElementType type_of(std::string_view code) {
  constexpr std::pair<std::string_view, ElementType> kCodes[] = {
      {"f2", f16}, {"f4", f32}, {"f8", f64}, {"i1", i8},  {"i2", i16}, {"i4", i32},
      {"i8", i64}, {"u1", u8},  {"u2", u16}, {"u4", u32}, {"u8", u64}, {"b1", boolean}};
  for (const auto& [known, type] : kCodes) {
    if (known == code) return type;
  }
  fail("its elements are not plain numbers, but of the type '{}'", code);
}

Shape shape_of(std::string_view text) {
  Shape shape;
  for (const std::string_view word : split(text, ", ")) {
    int32_t size = 0;
    require(std::from_chars(word.begin(), word.end(), size).ec == std::errc(),
            "its header gives an absurd size");
    shape.push_back(size);
  }
  require(element_count(shape) <= kMaxElements, "its shape {} has more than {} elements",
          to_string(shape), kMaxElements);
  return shape;
}

Bytes row_major(std::span<const uint8_t> columns, const Shape& shape, size_t width) {
  Bytes rows(columns.size());
  Dims index = Dims::filled(shape.size(), 0);
  for (size_t at = 0; at < rows.size(); at += width, advance(index, shape)) {
    size_t from = 0;
    for (int axis = shape.size() - 1; axis >= 0; --axis) from = from * shape[axis] + index[axis];
    std::memcpy(&rows[at], &columns[from * width], width);
  }
  return rows;
}

}  // namespace

NpyArray read_npy(std::span<const uint8_t> file) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  require(!text.starts_with("PK"), "it is a .npz archive; save the one array with numpy.save");
  require(text.starts_with(kMagic), "it is not a .npy file");
  require(file.size() >= 12, "it is cut short");
  const int version = file[kMagic.size()];
  require(version >= 1 && version <= 3, "its version, {}, is not 1, 2 or 3", version);
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &file[8], length_bytes);
  const size_t start = 8 + length_bytes;
  require(length <= file.size() - start, "it is cut short");

  const std::string header(text.substr(start, length));
  const std::string descr = field(header, "descr", R"(['"]([<>|=]\w{1,8})['"])");
  NpyArray array{type_of(std::string_view(descr).substr(1)),
                 shape_of(field(header, "shape", R"(\(([\d, ]*)\))"))};
  const std::span<const uint8_t> data = file.subspan(start + length);
  const size_t width = byte_size(array.type, 1);
  const size_t size = width * element_count(array.shape);
  require(data.size() == size, "it holds {} bytes of data, where its shape {} needs {}",
          data.size(), to_string(array.shape), size);

  array.bytes = field(header, "fortran_order", "(True|False)") == "True"
                    ? row_major(data, array.shape, width)
                    : Bytes(data.begin(), data.end());
  if (descr.front() == '>') {
    for (size_t at = 0; at < size; at += width)
      std::ranges::reverse(std::span(&array.bytes[at], width));
  }
  return array;
}

}  // namespace opvet
